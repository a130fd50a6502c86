"""A language's words that say something of a food without naming one."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from glycast.nlp.foods.data_files import DATA, listed_in, sectioned_lines
from glycast.nlp.foods.terms import plain_words, synonyms

_LONGEST_SPELLING = 4
# The one size that is as often part of a name: "mini eggs".
MINI = "miniature"
_CHAIN_DISH = "chain dish"


class Sense(StrEnum):
    """The sections of `words.txt`."""

    LINK = "link"
    JOIN = "join"
    DENIAL = "denial"
    USUAL = "usual"
    MARKED = "marked"
    UNUSUAL = "unusual"
    DESCRIBING = "describing"
    MAKER = "maker"


GRAMMAR = frozenset([Sense.LINK, Sense.JOIN, Sense.DENIAL])


class Term(NamedTuple):
    text: str
    # The words that spell it.
    start: int
    end: int


class Wording(NamedTuple):
    terms: tuple[str, ...]
    # It has "and" or "with", which is all that tells "coffee and cake" from "coffee cake".
    is_joined: bool


class Vocabulary:
    """English holds in every language too, since people borrow its names and brands."""

    def __init__(self, language: str) -> None:
        self.senses: dict[str, Sense] = {}
        # For a marked term that changes the carbs of some groups only, those groups.
        self.matters_in: dict[str, frozenset[str]] = {}
        self.labels: dict[str, str] = {}
        self._spellings = dict(synonyms())
        self._chains: dict[str, str] = {}
        for section, _, line in sectioned_lines(DATA / "words.txt"):
            sense, _, groups = section.partition(": ")
            term, _, lists = line.rpartition(" | ")
            if section == _CHAIN_DISH:
                self._chains |= dict.fromkeys(listed_in("en", lists), term)
                continue
            own = listed_in(language, lists)
            # "The" is tea in French, so a language's grammar is its own alone.
            spellings = own if sense in GRAMMAR else own + listed_in("en", lists)
            if term:
                self.labels[term] = spellings[0] if sense != Sense.MAKER else lists.split(";")[0]
                self._spellings |= {tuple(plain_words(text)): [term] for text in spellings}
            for text in [term] if term else ("".join(plain_words(text)) for text in spellings):
                self.senses.setdefault(text, Sense(sense))
                if groups:
                    self.matters_in[text] = frozenset(groups.split(", "))
        self.makers_in = lru_cache(maxsize=64)(self._makers_in)
        self._starts = frozenset(spelling[0] for spelling in self._spellings)
        self.words = frozenset(word for spelling in self._spellings for word in spelling)

    def matters(self, term: str, group: str) -> bool:
        """ "Dry" changes the carbs of rice, and not those of wine."""
        return group in self.matters_in.get(term, (group,))

    def _makers_in(self, text: str) -> frozenset[str]:
        """Those that it names, and the chains whose own dishes it names."""
        words = f" {' '.join(plain_words(text))} "
        dishes = (dish for dish in self._chains if f" {' '.join(plain_words(dish))} " in words)
        named = (term for term in self.terms(text) if self.senses.get(term) is Sense.MAKER)
        return frozenset([*named, *map(self._chains.__getitem__, dishes)])

    def located_terms(self, words: Sequence[str]) -> list[Term]:
        """One spelling for each meaning; a fixed compound such as "ice cream" becomes one term."""
        found: list[Term] = []
        start = 0
        while start < len(words):
            end, terms = start + 1, [words[start]]
            if words[start] in self._starts:
                for stop in range(min(start + _LONGEST_SPELLING, len(words)), start, -1):
                    if spelled := self._spellings.get(tuple(words[start:stop])):
                        end, terms = stop, spelled
                        break
            found += [Term(term, start, end) for term in terms]
            start = end
        return found

    def terms(self, text: str) -> list[str]:
        words = plain_words(text)
        if self._starts.isdisjoint(words):
            return words
        return [term.text for term in self.located_terms(words)]

    def content_terms(self, text: str) -> tuple[str, ...]:
        """Without the links, so that "café con leche" and "cafe leche" are one name."""
        return self.wording(text).terms

    def wording(self, text: str) -> Wording:
        terms = self.terms(text)
        senses = [*map(self.senses.get, terms)]
        content = (term for term, sense in zip(terms, senses, strict=True) if sense not in _SILENT)
        return Wording(tuple(content), Sense.JOIN in senses)


_SILENT = (Sense.LINK, Sense.JOIN)
vocabulary = cache(Vocabulary)
