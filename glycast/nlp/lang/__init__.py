"""The words of each language: a glossary into the terms that the readers know, and questions."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import product
from typing import TypeAlias

LANGUAGES = ("en", "de", "es", "fr", "ro")
# The code of a row of `messages.csv`, and the values for its gaps.
Message: TypeAlias = tuple[str, *tuple[object, ...]]
_CHOICES = re.compile(r"\(([^()]*)\)")
# German is typed both ways on a keyboard that lacks umlauts.
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


def folded(word: str) -> str:
    """In lower case, without accents, and without apostrophes but for those of "I'll" and "I'd"."""
    letters = unicodedata.normalize("NFKD", re.sub("'(?!ll$|d$)", "", word.casefold()))
    return "".join(c for c in letters if not unicodedata.combining(c)) or word


def rows(*path: str) -> list[dict[str, str]]:
    text = files("glycast.nlp.lang").joinpath(*path).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def say(code: str, language: str, *values: object) -> str:
    return _messages()[code][language].format(*values)


@cache
def _messages() -> dict[str, dict[str, str]]:
    return {row["code"]: row for row in rows("messages.csv")}


@cache
def glossary(language: str) -> dict[tuple[str, ...], tuple[str, ...]]:
    """Runs of folded words, and the norms that each is read as.

    A row's spellings are parted by ";", and "(a|b)" stands for either. One that starts with "#"
    holds only after a number. The words of `any.csv` hold in every language, so that insulin is
    noticed in a log that mixes two.
    """
    return {
        tuple(map(folded, spelling.split())): tuple(row["meaning"].split())
        for row in rows("any.csv") + rows(language, "words.csv")
        for written in row["spellings"].split(";")
        for spelling in _spellings(written)
    }


def _spellings(written: str) -> Iterator[str]:
    parts = [part.split("|") for part in _CHOICES.split(written)]
    for spelling in map("".join, product(*parts)):
        yield from {spelling.translate(_UMLAUTS), *(spelling.replace("-", s) for s in (" ", " - "))}
