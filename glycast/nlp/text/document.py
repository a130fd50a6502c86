"""Tokens, runs of them, and the marks that readers leave on them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, overload

from glycast.nlp.tagger.tags import REMARK, Tag


@dataclass(slots=True, eq=False)
class Token:
    text: str
    # Where it starts in the log, and whether a space follows it.
    offset: int
    has_space: bool
    # In lower case, without accents.
    word: str
    # Its sense, as the one English word that all readers know it by.
    norm: str
    # What a merged token stands for: a number's value, a duration's seconds, an insulin.
    meaning: Any = None
    # The reader that understood it, and as what. No later reader may take it.
    claim: str = ""
    kind: str = ""
    # It is inside a food's name of several words, as the 7 of "7 up" is.
    in_name: bool = False
    tag: Tag = REMARK
    i: int = 0
    doc: "Doc" = field(init=False, repr=False)


class Span:
    def __init__(self, doc: "Doc", start: int, end: int, label: str = "") -> None:
        self.doc, self.start, self.end, self.label = doc, start, end, label

    def __len__(self) -> int:
        return self.end - self.start

    def __iter__(self) -> Iterator[Token]:
        return iter(self.doc.tokens[self.start : self.end])

    @overload
    def __getitem__(self, key: int) -> Token: ...
    @overload
    def __getitem__(self, key: slice) -> "Span": ...
    def __getitem__(self, key: int | slice) -> "Token | Span":
        positions = range(self.start, self.end)
        if isinstance(key, int):
            return self.doc.tokens[positions[key]]
        part = positions[key]
        return Span(self.doc, part.start, max(part.start, part.stop))

    @property
    def text(self) -> str:
        return text_of(self)


class Doc(Span):
    def __init__(self, tokens: list[Token], language: str) -> None:
        super().__init__(self, 0, 0)
        self.language = language
        self._hold(tokens)

    def merge(self, merges: Iterable[tuple[Span, str, Any]]) -> None:
        """Make each span one token, with the given norm and meaning."""
        tokens = list(self.tokens)
        for span, norm, meaning in sorted(merges, key=lambda merge: -merge[0].start):
            tokens[span.start : span.end] = [joined(list(span), norm, meaning)]
        self._hold(tokens)

    def _hold(self, tokens: list[Token]) -> None:
        self.tokens, self.end = tokens, len(tokens)
        for position, token in enumerate(tokens):
            token.i, token.doc = position, self


def joined(tokens: list[Token], norm: str, meaning: Any = None) -> Token:
    return replace(
        tokens[0],
        text=text_of(tokens),
        has_space=tokens[-1].has_space,
        word=" ".join(token.word for token in tokens if token.word),
        norm=norm,
        meaning=meaning,
    )


def text_of(tokens: Iterable[Token]) -> str:
    return "".join(token.text + " " * token.has_space for token in tokens).strip(" ")
