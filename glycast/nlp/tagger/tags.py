"""What the tagger says of each token."""

from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    """The kinds of phrase. The weights give one score for each, in this order."""

    # Anything that says nothing of what was eaten: "after the gym", "took 4 units".
    REMARK = 0
    # A food that the patient had, with its amount: "2 slices of toast".
    EAT = 1
    # One of the listed contents of the dish before it: "overnight oats (50 g oats, ...".
    PART = 2
    # What a dish came without: "no bun", "instead of rice".
    WITHOUT = 3
    # A food that somebody else had, or that was only bought, refused or planned.
    SKIP = 4
    # How much was left uneaten: "left half the chips".
    LEFT = 5
    # How much was eaten of something named elsewhere: "only ate 3", "I had 45 g".
    ATE = 6
    # An amount of a nutrient: "62 g carbs", "4 BE".
    FIGURE = 7
    # What a figure is given for: "per 100 g", "each".
    PER = 8
    # The weight of one piece or pack: "the bar is 35 g".
    EACH = 9
    # How many servings a recipe or pack makes: "serves 4".
    YIELD = 10


class Tag(NamedTuple):
    kind: Kind
    starts_phrase: bool = False
    # It is a word of the food's name, and not of its amount.
    is_name: bool = False
    # The chance that it belongs to something which the patient ate.
    eaten_chance: float = 0
    # The tagger met this word in training.
    is_familiar: bool = True


REMARK = Tag(Kind.REMARK)
