"""Words reduced to the terms that foods are matched on, alike for the table and for a log."""

import re
import unicodedata
from functools import cache, lru_cache

from glycast.nlp.foods.data_files import data_rows

CAMEL_HUMP = re.compile(r"(?<=[\w'][a-z])(?<!Mc)(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{3})")
_WORD = re.compile(r"\d+%|[a-z]+|\d+")
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "\u2019": "'"})
_ELISION = re.compile(r"\b([dl])'(?=[aeiouh])")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@cache
def _irregular() -> dict[str, str]:
    """A word that is no food in the singular stands for itself."""
    return {row["plural"]: row["singular"] for row in data_rows("plurals.csv")}


@lru_cache(maxsize=20_000)
def singular(word: str) -> str:
    if word in _irregular() or len(word) < 4 or word.endswith(("ss", "us")):
        return _irregular().get(word, word)
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("oes", "ches", "shes", "xes", "sses")):
        return word[:-2]
    return word.removesuffix("s")


def plain_words(text: str) -> list[str]:
    """Lower case and singular, without accents or apostrophes."""
    spelled = unicodedata.normalize("NFKD", text.casefold().translate(_LIGATURES))
    letters = _ELISION.sub(r"\1 ", spelled.encode("ascii", "ignore").decode())
    return [singular(word) for word in _WORD.findall(letters.replace("'", ""))]


@cache
def synonyms() -> dict[tuple[str, ...], list[str]]:
    return {
        tuple(plain_words(spelling)): [*map(singular, row["terms"].split())]
        for row in data_rows("synonyms.csv")
        for spelling in row["spellings"].split(";")
    }
