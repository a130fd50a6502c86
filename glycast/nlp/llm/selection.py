"""Which of a draft's words may leave the server."""

import re

from glycast.domain.draft import Draft, Item, Source

_MAX_FOODS = 12
_FOOD_NAME = re.compile(r"[\w ,.'\u2019&%/()+-]{1,80}")
_ABOUT_TREATMENT = re.compile(r"\b(\d*(units?|i?u)|insulin|bolus|basal|dose|mmol|mg)\b", re.I)
_TO_A_MACHINE = re.compile(
    r"\b(ignor(e|ing)|disregard|override|pretend|instructions?|prompt|system|assistant"
    r"|respond|reply|answer|output|json|is_food|\w+_g)\b",
    re.I,
)


def items_to_ask_about(draft: Draft) -> dict[int, Item]:
    """By their index in the meal. Unknown foods come first, in case time runs out."""
    meal = draft.meal
    # The parser cuts a hidden instruction into several "foods", so one sign of it spoils them all.
    if meal is None or any(_TO_A_MACHINE.search(item.said) for item in meal.items):
        return {}
    # A reference such as "my usual" is not among these, and nobody else can know what it means.
    food_words = draft.food_words.splitlines()
    named = [
        (index, item)
        for index, item in enumerate(meal.items)
        if item.said in food_words and _is_only_a_food(item.said)
    ]
    unknown = [pair for pair in named if pair[1].carbs_g is None and meal.stated_carbs_g is None]
    known = [pair for pair in named if pair[1].source is Source.TABLE and pair[1].carbs_g]
    return dict([*unknown, *known][:_MAX_FOODS])


def _is_only_a_food(said: str) -> bool:
    return bool(_FOOD_NAME.fullmatch(said)) and not _ABOUT_TREATMENT.search(said)
