"""A short notation for spaCy's token patterns, and the marks that readers leave on tokens.

A pattern is a row of elements, each a set of norms joined by `|` and ending in `?` or `*` if it
is optional. A reader claims the tokens that it understands, so that no later reader takes a
glucose value for a dose or a dose for a portion.
"""

from collections.abc import Iterable, Iterator

from spacy.matcher import Matcher
from spacy.tokens import Doc, Span, Token
from spacy.util import filter_spans
from spacy.vocab import Vocab

NUMBER = "#"
# The tag of a word that is part of a food's name.
IN_NAME = "NAME"


def _element(notation: str) -> dict[str, object]:
    has_operator = len(notation) > 1 and notation[-1] in "?*"
    norms = (notation[:-1] if has_operator else notation).split("|")
    return {"NORM": {"IN": norms}, **({"OP": notation[-1]} if has_operator else {})}


class Patterns:
    def __init__(self, **patterns: str | list[str]) -> None:
        self._vocab = Vocab()
        self._matcher = Matcher(self._vocab, validate=False)
        for label, notations in patterns.items():
            rows = [notations] if isinstance(notations, str) else notations
            self._matcher.add(label, [list(map(_element, row.split())) for row in rows])

    def every(self, doc: Doc) -> Iterator[Span]:
        """Matches among the unclaimed tokens, overlapping ones included."""
        for key, start, end in self._matcher(doc):
            if not any(token.ent_type for token in doc[start:end]):
                yield Span(doc, start, end, label=self._vocab.strings[key])

    def longest(self, doc: Doc) -> list[Span]:
        return filter_spans(self.every(doc))

    def leftmost(self, doc: Doc) -> list[Span]:
        return leftmost(self.every(doc))


def leftmost(matches: Iterable[Span]) -> list[Span]:
    """Without overlaps: from the left, the longest at each place."""
    spans: list[Span] = []
    for span in sorted(matches, key=lambda span: (span.start, -span.end)):
        if not spans or span.start >= spans[-1].end:
            spans.append(span)
    return spans


def claim(tokens: Iterable[Token], label: str, kind: str = "") -> None:
    for token in tokens:
        token.ent_type_, token.ent_kb_id_ = label, kind


def merge(doc: Doc, merges: Iterable[tuple[Span, str, str]]) -> None:
    """Make each span one token, with the given norm and with its meaning as the lemma."""
    with doc.retokenize() as retokenizer:
        for span, norm, meaning in merges:
            retokenizer.merge(span, attrs={"NORM": norm, "LEMMA": meaning})


def is_in_name(token: Token) -> bool:
    return token.tag_ == IN_NAME


def norm_at(doc: Doc, position: int) -> str:
    return doc[position].norm_ if 0 <= position < len(doc) else ""


def norms(tokens: Iterable[Token]) -> list[str]:
    return [token.norm_ for token in tokens]


def value(token: Token) -> float:
    return float(token.lemma_)


def numbers_in(tokens: Iterable[Token]) -> list[float]:
    return [value(token) for token in tokens if token.norm_ == NUMBER]


def follows_alternative(token: Token) -> bool:
    """Whether it is the second of two numbers that were both offered: "15 or 50"."""
    doc = token.doc
    is_number_before = norm_at(doc, token.i - 2) == NUMBER and not doc[token.i - 2].ent_type
    return is_number_before and norm_at(doc, token.i - 1) in ("or", "to", "-")
