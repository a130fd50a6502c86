"""A short notation for patterns of tokens.

A pattern is a row of elements, each a set of norms joined by `|` and ending in `?` or `*` if it
is optional. A reader claims the tokens that it understands, so that no later reader takes a
glucose value for a dose or a dose for a portion.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from glycast.nlp.text.document import Doc, Span, Token

NUMBER = "#"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class _Element(NamedTuple):
    norms: frozenset[str]
    operator: str


def _element(notation: str) -> _Element:
    operator = notation[-1] if len(notation) > 1 and notation[-1] in "?*" else ""
    return _Element(frozenset(notation.removesuffix(operator).split("|")), operator)


class Patterns:
    def __init__(self, **patterns: str | list[str]) -> None:
        self._by_first_norm: dict[str, list[tuple[str, list[_Element]]]] = defaultdict(list)
        for label, notations in patterns.items():
            for notation in [notations] if isinstance(notations, str) else notations:
                row = list(map(_element, notation.split()))
                required = next(i for i, element in enumerate(row) if not element.operator)
                for norm in frozenset().union(*(e.norms for e in row[: required + 1])):
                    self._by_first_norm[norm].append((label, row))

    def every(self, doc: Doc) -> Iterator[Span]:
        """Matches among the unclaimed tokens, overlapping ones included."""
        free = ["" if token.claim else token.norm for token in doc] + [""]
        for start, norm in enumerate(free):
            for label, row in self._by_first_norm.get(norm, ()):
                yield from (Span(doc, start, end, label) for end in _ends(row, free, start))

    def longest(self, doc: Doc) -> list[Span]:
        return longest(self.every(doc))

    def leftmost(self, doc: Doc) -> list[Span]:
        return leftmost(self.every(doc))


def _ends(row: list[_Element], norms: list[str], start: int) -> set[int]:
    ends = {start}
    for allowed, operator in row:
        further = {end + 1 for end in ends if norms[end] in allowed}
        ends = ends | further if operator else further
        while operator == "*" and further:
            further = {end + 1 for end in further if norms[end] in allowed}
            ends |= further
        if not ends:
            break
    return ends


def longest(matches: Iterable[Span]) -> list[Span]:
    """Without overlaps: the longer wins, and of two as long the earlier."""
    spans, taken = [], set[int]()
    for span in sorted(matches, key=lambda span: (-len(span), span.start)):
        if taken.isdisjoint(positions := range(span.start, span.end)):
            spans.append(span)
            taken.update(positions)
    return sorted(spans, key=lambda span: span.start)


def leftmost(matches: Iterable[Span]) -> list[Span]:
    """Without overlaps: from the left, the longest at each place."""
    spans: list[Span] = []
    for span in sorted(matches, key=lambda span: (span.start, -span.end)):
        if not spans or span.start >= spans[-1].end:
            spans.append(span)
    return spans


def claim(tokens: Iterable[Token], label: str, kind: str = "") -> None:
    for token in tokens:
        token.claim, token.kind = label, kind


def norm_at(doc: Doc, position: int) -> str:
    return doc.tokens[position].norm if 0 <= position < len(doc) else ""


def norms(tokens: Iterable[Token]) -> list[str]:
    return [token.norm for token in tokens]


def value(token: Token) -> float:
    return float(token.meaning)


def numbers_in(tokens: Iterable[Token]) -> list[float]:
    return [value(token) for token in tokens if token.norm == NUMBER]


def follows_alternative(token: Token) -> bool:
    """Whether it is the second of two numbers that were both offered: "15 or 50"."""
    doc = token.doc
    is_number_before = norm_at(doc, token.i - 2) == NUMBER and not doc[token.i - 2].claim
    return is_number_before and norm_at(doc, token.i - 1) in ("or", "to", "-")
