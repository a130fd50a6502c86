"""The foods that a log is matched against."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from glycast.nlp.foods.everyday import everyday_names
from glycast.nlp.foods.fixed import FixedNames
from glycast.nlp.foods.food import Food
from glycast.nlp.foods.index import Match, NameIndex, Query
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.measures import Unit
from glycast.nlp.foods.packaged import STAPLES, SURVEY, read_packaged
from glycast.nlp.foods.rule_names import Name, names_of
from glycast.nlp.foods.rule_vocabulary import GRAMMAR, is_describing
from glycast.nlp.foods.terms import plain_words, synonyms, terms, terms_of

# Staples are rows of ingredients without portions, so a food as eaten wins a tie.
_STAPLE_COST = 1.2
_MOST_COMPLETIONS = 25
_COMMON_TERM_NAMES = 10


class Candidate(NamedTuple):
    food: Food
    # The chance that the food meant has about this one's carbs.
    confidence: float
    # The words, as they were given, that it does not explain and that could change the carbs.
    unmatched: tuple[str, ...]


def query_for(said: Sequence[str], denied: Sequence[str] = ()) -> Query:
    nouns = [term for term in said if not is_describing(term)]
    return Query(tuple(said), (nouns or said or [""])[-1], tuple(denied))


class RuleTable:
    """The rules that the old meal reader still calls, built when it first does."""

    def __getattr__(self, name: str) -> Any:
        if name not in ("_index", "_by_name", "_heads", "_fixed", "_words", "_spellings"):
            raise AttributeError(name)
        self._build(list(self._usda.values()) or read_packaged(SURVEY), read_packaged(STAPLES))
        return getattr(self, name)

    def _build(self, foods: Sequence[Food], staples: Sequence[Food]) -> None:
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

    def candidates(
        self, text: str, locale: Locale, *, unit: Unit | None = None, limit: int = 5
    ) -> list[Candidate]:
        """What the words of one food may mean, best first. None if no word names a food."""
        words = {
            word: terms_of([part for plain in plain_words(word) for part in self.respelled(plain)])
            for word in text.split()
        }
        whole = terms_of([part for plain in plain_words(text) for part in self.respelled(plain)])
        query = query_for([t for t in whole if self.knows(t) and t not in GRAMMAR])
        found = []
        for rank, match in enumerate(self.ranked(query._replace(measure=unit), limit)):
            unmatched = tuple(
                word
                for word, own in words.items()
                if any(t in whole and t not in GRAMMAR and not match.name.mentions(t) for t in own)
            )
            found.append(Candidate(match.food, (0.5 if unmatched else 0.9) / (1 + rank), unmatched))
        return found

    def name_spans(self, words: Sequence[str], locale: Locale) -> list[tuple[int, int]]:
        """Each run of words that is a food's whole name, such as "fish and chips" or "7 up"."""
        plain = ["".join(plain_words(word)) for word in words]
        single = [(i, i + 1) for i, word in enumerate(words) if any(map(self.is_food, terms(word)))]
        return sorted({*single, *self._fixed.spans(plain)})

    def has_word(self, word: str, locale: Locale) -> bool:
        """Whether it is in any food's name, or says something of a food."""
        return any(map(self.knows, plain_words(word)))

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

    def ranked(self, query: Query, limit: int) -> list[Match]:
        return self._index.ranked(query, limit)

    def respelled(self, word: str) -> list[str]:
        """A word that the table lacks, as the known words that it runs together or mistypes."""
        if self.knows(word) or len(word) < 4:
            return [word]
        for cut in range(len(word) - 3, 2, -1):
            parts = plain_words(f"{word[:cut]} {word[cut:]}")
            if all(map(self.is_food_word, terms_of(parts))):
                return parts
        near = process.extract(
            word, self._spellings, scorer=OSA.distance, score_cutoff=1 if len(word) < 8 else 2
        )
        foods = [
            known
            for known, _, _ in near
            if known[0] == word[0]
            and max(len(known), len(word)) > 4
            and all(map(self.is_food_word, terms(known)))
        ]
        # Doubled letters are the commonest slip: "triffle" is trifle, not truffle.
        return [min(foods, key=lambda known: set(known) != set(word), default=word)]

    def search(self, text: str, limit: int) -> list[Food]:
        """The best foods for what has been typed so far; the last word may be unfinished."""
        *finished, last = plain_words(text) or [""]
        words = [part for word in finished for part in self.respelled(word)]
        ranked = []
        for ending in self._endings(last):
            said = [t for t in terms_of(words + ending) if self.knows(t) and t not in GRAMMAR]
            for head in dict.fromkeys((query_for(said).head, *said[:1])):
                for match in self._index.ranked(Query(tuple(said), head), 2 * limit):
                    ranked.append((self._misfit(match, said, [*words, last]), match.food))
        best: dict[str, Food] = {}
        for _, food in sorted(ranked, key=lambda pair: pair[0]):
            best.setdefault(food.name, food)
        return list(best.values())[:limit]

    def _endings(self, word: str) -> list[list[str]]:
        if self.is_food(word):
            return [[word]]
        completions = [[known] for known in self._spellings if word and known.startswith(word)]
        return [self.respelled(word), *completions[:_MOST_COMPLETIONS]]

    def _misfit(self, match: Match, said: list[str], typed: list[str]) -> float:
        """Unlike a match's score, it can be compared between the completions of a word."""
        missing = sum(term not in match.name.refunds for term in said)
        shown = plain_words(match.food.name)
        unseen = sum(not any(word.startswith(start) for word in shown) for start in typed)
        is_rare = min(self._index.frequency.get(term, 0) for term in said) < _COMMON_TERM_NAMES
        return 2 * missing + match.unsaid + 0.6 * unseen + 0.6 * is_rare

    def named(self, name: str) -> Food | None:
        """By its exact name, as drafts and searches give it."""
        return self._by_name.get(name)


def _staple_names(food: Food) -> Iterator[Name]:
    own, *brands = names_of(food)
    own.is_brand = any(word.isupper() for word in food.name.split())
    own.cost += _STAPLE_COST * (2 if own.is_brand else 1)
    yield own
    yield from brands
