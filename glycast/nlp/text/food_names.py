"""All that the parser knows of foods: which words are in their names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class FoodNames:
    # Whether a word is in any food's name, or says something of a food.
    has_word: Callable[[str], bool]
    # The start and end of each run of words that is a food's whole name.
    spans: Callable[[Sequence[str]], list[tuple[int, int]]]
    # Whether a word is all of a food's name just as it is spelled, and no slip for one.
    is_exact: Callable[[str], bool]
    is_alcoholic: Callable[[str], bool]
