"""Every name of a food in one language, found by its terms."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import log

import numpy as np
import Stemmer
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from glycast.nlp.foods.book import BookName, entries, names_of
from glycast.nlp.foods.food import Food
from glycast.nlp.foods.names import Name, Origin, book_name, segments_of, usda_name, usda_texts
from glycast.nlp.foods.vocabulary import GRAMMAR, vocabulary

# What a term of a name that was not said counts against it, where one that was counts about 6.
_UNSAID_COST = 0.9
_SHORTEST_STEM = 4
_DOUBLED = re.compile(r"(.)(?=\1)")


class Lexicon:
    """A name is read in full only once a log comes near it, which keeps the start quick."""

    def __init__(self, language: str, usda: Mapping[str, Food]) -> None:
        self.language = language
        self._usda = usda
        self._sources: list[tuple[str, Origin, str | BookName, bool]] = []
        self._names: dict[int, Name] = {}
        self._postings: dict[str, list[int]] = defaultdict(list)
        self._lengths: list[int] = []
        # The names that are said just as they are written, by their terms in order.
        self.whole: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._first: dict[str, int] = {}
        for entry in entries().values():
            self._first[entry.key] = len(self._sources)
            for position, name in enumerate(names_of(entry, language)):
                self.whole[name.terms].append(len(self._sources))
                self._add((entry.key, Origin.BOOK, name, position == 0), name.terms)
        self.book_terms = frozenset(self._postings)
        senses = vocabulary(language).senses
        for food in usda.values():
            for origin, text in usda_texts(food):
                segments = segments_of(text)
                terms = [t for terms in segments for t in terms if senses.get(t) not in GRAMMAR]
                is_spoken = origin is Origin.USDA or (origin is Origin.USDA_BRAND and terms[1:])
                if is_spoken and len(segments) == 1 and len(terms) == len(segments[0]):
                    self.whole[tuple(terms)].append(len(self._sources))
                self._add((food.name, origin, text, False), terms)
        self._postings, self.whole = dict(self._postings), dict(self.whole)
        self._costs = _UNSAID_COST * np.array(self._lengths)

    def _add(self, source: tuple[str, Origin, str | BookName, bool], terms: Sequence[str]) -> None:
        for term in set(terms):
            self._postings[term].append(len(self._sources))
        self._sources.append(source)
        self._lengths.append(len(terms))

    def __contains__(self, term: str) -> bool:
        return term in self._postings

    def __len__(self) -> int:
        return len(self._sources)

    def has_whole(self, terms: tuple[str, ...], is_joined: bool) -> bool:
        """People drop a name's "and", but do not add one."""
        return any(self.name(p).is_joined >= is_joined for p in self.whole.get(terms, ()))

    def frequency(self, term: str) -> int:
        return len(self._postings.get(term, ()))

    def name(self, position: int) -> Name:
        if position not in self._names:
            food, origin, text, is_first = self._sources[position]
            self._names[position] = (
                usda_name(self._usda[food], origin, text)
                if isinstance(text, str)
                else book_name(food, text, self.language, is_first)
            )
        return self._names[position]

    def first_name(self, key: str) -> Name:
        """Of an entry that has a name in this language."""
        return self.name(self._first[key])

    def nearest(self, wanted: Iterable[tuple[Iterable[str], float]], limit: int) -> list[Name]:
        """The names that share most with some terms, each given by its readings and a weight."""
        scores = np.zeros(len(self._sources))
        for readings, weight in wanted:
            if positions := [p for term in readings for p in self._postings.get(term, ())]:
                scores[positions] += weight * (4 + log(len(scores) / len(positions)) / 2)
        found = np.flatnonzero(scores)
        order = np.argsort(self._costs[found] - scores[found], kind="stable")
        return [self.name(position) for position in found[order[:limit]].tolist()]

    def inflections(self, word: str) -> dict[str, float]:
        """The known terms with its stem, each with how alike it is spelled."""
        stem = self._stemmer.stemWord(word)
        # Short stems run unlike words together: Spanish "pero" and "pera".
        alike = self._by_stem.get(stem, ()) if len(stem) >= _SHORTEST_STEM else ()
        return {term: ratio for term in alike if (ratio := fuzz.ratio(word, term) / 100) >= 0.72}

    def respelled(self, word: str) -> str | None:
        """The known term that it mistypes."""
        if len(word) < 5:
            return None
        # Doubled letters are the commonest slip: "triffle" is trifle, not truffle.
        if doubled := self._by_single_letters.get(_DOUBLED.sub("", word)):
            return doubled
        known = self._by_initial.get(word[0], [])
        slips = 1 if len(word) < 9 else 2
        near = process.extractOne(word, known, scorer=OSA.distance, score_cutoff=slips)
        # A short word is one slip from too many others, unless two of its letters are swapped.
        is_likely = near and (len(word) > 5 or sorted(word) == sorted(near[0]) or len(near[0]) > 5)
        return near[0] if near and is_likely else None

    def completions(self, start: str) -> list[str]:
        return [term for term in self._by_initial.get(start[:1], ()) if term.startswith(start)]

    @cached_property
    def _stemmer(self) -> Stemmer.Stemmer:
        # With no cache of its own it keeps no state between words.
        return Stemmer.Stemmer(self.language, 0)

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for term in sorted(self.book_terms):
            found[self._stemmer.stemWord(term)].append(term)
        return found

    @cached_property
    def _by_single_letters(self) -> dict[str, str]:
        words = (word for words in self._by_initial.values() for word in reversed(words))
        return {_DOUBLED.sub("", word): word for word in words}

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        """Commonest first."""
        found = defaultdict(list)
        words = self._postings.keys() | vocabulary(self.language).words
        for word in sorted(words, key=lambda word: (-self.frequency(word), word)):
            if len(word) > 2 and word.isalpha():
                found[word[0]].append(word)
        return found
