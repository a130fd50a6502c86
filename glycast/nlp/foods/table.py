"""The foods that a log is matched against."""

from collections.abc import Iterator, Sequence
from itertools import chain

from rapidfuzz import process
from rapidfuzz.distance import OSA

from glycast.nlp.foods.everyday import everyday_names
from glycast.nlp.foods.fixed import FixedNames
from glycast.nlp.foods.food import Food
from glycast.nlp.foods.index import Match, NameIndex, Query
from glycast.nlp.foods.names import Name, names_of
from glycast.nlp.foods.terms import plain_words, synonyms, terms, terms_of
from glycast.nlp.foods.vocabulary import GRAMMAR, is_describing

# Staples are rows of ingredients without portions, so a food as eaten wins a tie.
_STAPLE_COST = 1.2


def query_for(said: Sequence[str], denied: Sequence[str] = ()) -> Query:
    nouns = [term for term in said if not is_describing(term)]
    return Query(tuple(said), (nouns or said or [""])[-1], tuple(denied))


class FoodTable:
    def __init__(self, name: str, foods: Sequence[Food], staples: Sequence[Food]) -> None:
        self.name = name
        names = [name for food in foods for name in names_of(food)]
        names += (name for food in staples for name in _staple_names(food))
        by_name = {food.name: food for food in chain(staples, foods)}
        names += everyday_names(by_name.get)
        self._index = NameIndex(names)
        self._by_name = {name.food.name: name.food for name in names} | by_name
        self._heads = frozenset(
            h for name in names if not name.is_brand or len(name.refunds) == 1 for h in name.heads
        )
        self._fixed = FixedNames(foods, staples)
        spellings = {word for spelling in synonyms() for word in spelling}
        self._words = frozenset(self._index.frequency) | spellings
        by_frequency = sorted(self._words, key=lambda w: (-self._index.frequency.get(w, 1), w))
        self._spellings = [word for word in by_frequency if len(word) > 3 and word.isalpha()]

    def knows(self, word: str) -> bool:
        return word in self._words

    def is_food(self, term: str) -> bool:
        """Whether the term can stand for a food, and not only tell one kind from another."""
        return term in self._heads

    def is_food_word(self, term: str) -> bool:
        return self.is_food(term) or (self.knows(term) and is_describing(term))

    def fixed_names(self, words: Sequence[str]) -> Iterator[tuple[int, int]]:
        return self._fixed.spans(words)

    def match(self, query: Query) -> Match | None:
        return self._index.best(query)

    def respelled(self, word: str) -> list[str]:
        """A word that the table lacks, as the known words that it runs together or mistypes."""
        if self.knows(word) or len(word) < 5:
            return [word]
        for cut in range(len(word) - 3, 2, -1):
            parts = plain_words(f"{word[:cut]} {word[cut:]}")
            if all(map(self.is_food_word, terms_of(parts))):
                return parts
        near = process.extract(
            word, self._spellings, scorer=OSA.distance, score_cutoff=1 if len(word) < 8 else 2
        )
        foods = (known for known, _, _ in near if all(map(self.is_food_word, terms(known))))
        return [next((known for known in foods if known[0] == word[0]), word)]

    def search(self, text: str, limit: int) -> list[Food]:
        """The best foods for what has been typed so far; the last word may be unfinished."""
        *finished, last = plain_words(text) or [""]
        words = [part for word in finished for part in self.respelled(word)]
        endings = [[word] for word in self._spellings if last and word.startswith(last)][:8]
        if self.knows(last) or not endings:
            endings = [self.respelled(last), *([] if self.is_food(last) else endings)]
        matches: list[Match] = []
        for ending in endings:
            said = [t for t in terms_of(words + ending) if self.knows(t) and t not in GRAMMAR]
            for head in dict.fromkeys((query_for(said).head, *said[:1])):
                matches += self._index.ranked(Query(tuple(said), head), 3 * limit)
        best: dict[str, Food] = {}
        for match in sorted(matches, key=lambda match: -match.score):
            best.setdefault(match.food.name, match.food)
        return list(best.values())[:limit]

    def named(self, name: str) -> Food | None:
        """By its exact name, as drafts and searches give it."""
        return self._by_name.get(name)


def _staple_names(food: Food) -> Iterator[Name]:
    own, *brands = names_of(food)
    own.is_brand = any(word.isupper() for word in food.name.split())
    own.cost += _STAPLE_COST * (2 if own.is_brand else 1)
    yield own
    yield from brands
