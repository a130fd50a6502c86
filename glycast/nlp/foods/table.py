"""The foods that a log is matched against."""

from collections.abc import Sequence
from itertools import chain, pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from glycast.nlp.foods.everyday import everyday_names
from glycast.nlp.foods.food import Food
from glycast.nlp.foods.index import Match, NameIndex, Query
from glycast.nlp.foods.names import Name, names_of
from glycast.nlp.foods.terms import plain_words, synonyms, terms, terms_of
from glycast.nlp.foods.vocabulary import GRAMMAR, is_describing

# Staples are rows of ingredients without portions, so a food as eaten wins a tie.
_STAPLE_COST = 0.7


def query_for(said: Sequence[str], denied: Sequence[str] = ()) -> Query:
    nouns = [term for term in said if not is_describing(term)]
    return Query(tuple(said), (nouns or said or [""])[-1], tuple(denied))


class FoodTable:
    def __init__(self, name: str, foods: Sequence[Food], staples: Sequence[Food]) -> None:
        self.name = name
        names = [name for food in foods for name in names_of(food)]
        names += map(_staple_name, staples)
        by_name = {food.name: food for food in chain(staples, foods)}
        names += everyday_names(by_name.get)
        self._index = NameIndex(names)
        self._heads = frozenset(head for name in names for head in name.heads)
        self._pairs = frozenset(
            pair
            for food in foods
            for pair in pairwise(plain_words(food.name.split(",")[0]))
            if pair[1] not in GRAMMAR
        )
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

    def continues_name(self, words: Sequence[str], word: str) -> bool:
        """Whether a common word ends a fixed name here: the "free" of "sugar free"."""
        return bool(words) and ((words[-1], word) in synonyms() or (words[-1], word) in self._pairs)

    def match(self, query: Query) -> Match | None:
        return self._index.best(query)

    def respelled(self, word: str) -> list[str]:
        """A word that the table lacks, as the known words that it runs together or mistypes."""
        if self.knows(word) or len(word) < 5:
            return [word]
        for cut in range(len(word) - 3, 2, -1):
            parts = plain_words(f"{word[:cut]} {word[cut:]}")
            if all(map(self.knows, parts)) and self.is_food(terms_of(parts)[-1]):
                return parts
        near = process.extract(
            word, self._spellings, scorer=OSA.distance, score_cutoff=1 if len(word) < 8 else 2
        )
        return [next((known for known, _, _ in near if known[0] == word[0]), word)]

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

    def named(self, text: str) -> Food | None:
        match = self.match(query_for(terms(text)))
        return match.food if match else None


def _staple_name(food: Food) -> Name:
    name = next(names_of(food))
    name.cost += _STAPLE_COST
    return name
