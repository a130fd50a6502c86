"""Words reduced to the terms that foods are matched on, alike for the table and for a log."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from glycast.nlp.foods.data_files import data_rows

CAMEL_HUMP = re.compile(r"(?<=[\w'][a-z])(?<!Mc)(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{3})")
_WORD = re.compile(r"\d+%|[a-z]+|\d+")
_IRREGULAR = {"leaves": "leaf", "loaves": "loaf", "halves": "half"}
# In the singular these are not foods.
_IRREGULAR |= {word: word for word in ("pates", "fries", "crisps", "tenders", "greens", "sweets")}
_ENDS_IN_IE: tuple[str, ...] = (
    "cookies",
    "brownies",
    "smoothies",
    "veggies",
    "toasties",
    "blondies",
    "hoagies",
)
_ENDS_IN_IE += ("tatties", "roasties", "shorties", "sarnies")
_ENDS_IN_E = ("quiches", "brioches", "mousses", "sloes", "joes")
_LONGEST_SYNONYM = 4


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@lru_cache(maxsize=20_000)
def singular(word: str) -> str:
    if word in _IRREGULAR or len(word) < 4 or word.endswith(("ss", "us")):
        return _IRREGULAR.get(word, word)
    if word.endswith("ies") and len(word) > 4 and word not in _ENDS_IN_IE:
        return word[:-3] + "y"
    if word.endswith(("oes", "ches", "shes", "xes", "sses")) and word not in _ENDS_IN_E:
        return word[:-2]
    return word.removesuffix("s")


def plain_words(text: str) -> list[str]:
    """Lower case and singular, without accents or apostrophes."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return [singular(word) for word in _WORD.findall(letters.lower().replace("'", ""))]


@cache
def synonyms() -> dict[tuple[str, ...], list[str]]:
    return {
        tuple(plain_words(spelling)): [*map(singular, row["terms"].split())]
        for row in data_rows("synonyms.csv")
        for spelling in row["spellings"].split(";")
    }


@cache
def _synonym_starts() -> frozenset[str]:
    return frozenset(spelling[0] for spelling in synonyms())


def terms_of(words: Sequence[str]) -> list[str]:
    """One spelling for each meaning; a fixed compound such as "ice cream" becomes one term."""
    if _synonym_starts().isdisjoint(words):
        return list(words)
    found: list[str] = []
    start = 0
    while start < len(words):
        longest = _LONGEST_SYNONYM if words[start] in _synonym_starts() else 0
        runs = (tuple(words[start : start + length]) for length in range(longest, 0, -1))
        run = next((run for run in runs if run in synonyms()), None)
        found += synonyms()[run] if run else [words[start]]
        start += len(run) if run else 1
    return found


def terms(text: str) -> list[str]:
    return terms_of(plain_words(text))
