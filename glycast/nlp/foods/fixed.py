"""Runs of words that are the name of a food or a brand, whatever they mean one by one."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from glycast.nlp.foods.food import Food, data_rows
from glycast.nlp.foods.portions import MEASURES, SIZES
from glycast.nlp.foods.rule_names import brands_in
from glycast.nlp.foods.rule_vocabulary import GRAMMAR
from glycast.nlp.foods.terms import plain_words, synonyms

_LONGEST = 4


class FixedNames:
    def __init__(self, foods: Sequence[Food], staples: Sequence[Food]) -> None:
        rows = data_rows("everyday_names.csv") + data_rows("extra_foods.csv")
        everyday = [name for row in rows for name in row["names"].split(";") if "(" not in name]
        leading = [re.split(r"[,(]", food.name)[0] for food in foods]
        # "Cookie, fortune" is said the other way round.
        segments = (food.name.split(", ") for food in foods)
        leading += (
            f"{kind} {sort}"
            for sort, kind, *_ in (s for s in segments if s[1:])
            if " " not in kind + sort
        )
        brands = [brand for food in foods for brand in brands_in(food.name)]
        brands += (
            name
            for food in foods
            for name in food.other_names
            if name.replace(" of ", " ").split(",")[0].istitle()
        )
        pairs = {pair for name in leading + brands for pair in pairwise(plain_words(name))}
        whole = [tuple(plain_words(name)) for name in everyday]
        whole += (tuple(plain_words(brand)) for food in staples for brand in brands_in(food.name))
        names = (*filter(_is_fixed, pairs), *(n for n in whole if "and" not in n), *synonyms())
        self._names = set(map(_in_one_spelling, names))

    def spans(self, words: Sequence[str]) -> Iterator[tuple[int, int]]:
        words = _in_one_spelling(words)
        for start in range(len(words)):
            for end in range(start + 2, min(start + _LONGEST, len(words)) + 1):
                if tuple(words[start:end]) in self._names:
                    yield start, end


def _in_one_spelling(words: Sequence[str]) -> tuple[str, ...]:
    spellings = (" ".join(synonyms().get((word,), [word])) for word in words)
    # A "mini egg" is a sweet, and a "miniature egg sandwich" a small one.
    return tuple(word if new in SIZES else new for word, new in zip(words, spellings, strict=True))


def _is_fixed(pair: tuple[str, ...]) -> bool:
    """Not if it may be an amount of something: "2 eggs", "large fries", "cookie bar"."""
    opens_amount = pair[0].isdigit() or pair[0] in MEASURES or pair[0] in SIZES
    ends_amount = pair[1].isdigit() or pair[1] in MEASURES - {"cup", "box"}
    return not (
        (GRAMMAR | {"than", "other", "without", "no"}) & set(pair) or opens_amount or ends_amount
    )
