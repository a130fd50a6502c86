"""The patient's own confirmed meals, which come before the table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from glycast.domain.draft import DraftMeal, Item, MealType, PastMeal, Source
from glycast.domain.time import Instant
from glycast.nlp.foods.terms import CAMEL_HUMP, terms, word_set
from glycast.nlp.foods.vocabulary import GRAMMAR

_NUMBER_WORDS = word_set("""
    one two three four five six seven eight nine ten eleven twelve half quarter couple x
""")
_MEALS_FOR_USUAL = 20
_OWN = (Source.STATED, Source.SAVED, Source.MEMORY)
_LAST_HOURS = ((4, MealType.SNACK), (10, MealType.BREAKFAST), (14, MealType.LUNCH))
_LAST_HOURS_OF_DAY = (*_LAST_HOURS, (16, MealType.SNACK), (21, MealType.DINNER))


@lru_cache(maxsize=8192)
def _food_key(said: str) -> frozenset[str]:
    words = terms(CAMEL_HUMP.sub(" ", said))
    return frozenset(w for w in words if not w.isdigit()) - GRAMMAR - _NUMBER_WORDS


@lru_cache(maxsize=8192)
def meal_key(food_words: str) -> frozenset[tuple[frozenset[str], tuple[str, ...]]]:
    """Equal for two logs of the same foods and amounts, in whatever order or spelling."""
    return frozenset(
        (
            _food_key(said),
            tuple(
                w
                for w in re.findall(r"[\d.,/]*\d|[a-z]+", said.lower())
                if w in _NUMBER_WORDS or not w.isalpha()
            ),
        )
        for said in food_words.split("\n")
    )


def same_meals(food_words: str, past: Sequence[PastMeal]) -> list[DraftMeal]:
    key = meal_key(food_words)
    return [earlier.meal for earlier in past if food_words and meal_key(earlier.food_words) == key]


def remembered(meal: DraftMeal) -> list[Item]:
    """A confirmed meal's items, with a correction of its total shared out among them."""
    items = list(meal.items) or [Item("", "Carbohydrate")]
    total = meal.carbs_g
    if total is None:
        return []
    unknown = [i for i, item in enumerate(items) if item.carbs_g is None]
    guessed = [i for i, item in enumerate(items) if item.source not in _OWN and item.carbs_g]
    carbs = [item.carbs_g or 0 for item in items]
    # The correction falls on the least certain items that can bear it.
    for open_ in (unknown, guessed, [i for i, c in enumerate(carbs) if c], range(len(items))):
        share = total - sum(c for i, c in enumerate(carbs) if i not in open_)
        if open_ and share >= 0:
            before = sum(carbs[i] for i in open_)
            for i in open_:
                carbs[i] = share * (carbs[i] / before if before else 1 / len(open_))
            break
    return [
        replace(item, food=item.food or item.said, carbs_g=round(c, 1), source=Source.MEMORY)
        if meal.stated_carbs_g is not None or item.carbs_g is not None
        else item
        for item, c in zip(items, carbs, strict=True)
    ]


def recalled(item: Item, past: Sequence[PastMeal]) -> Item:
    """The item with the numbers that the patient last confirmed for the same words."""
    if item.source in (Source.STATED, Source.SAVED):
        return item
    key = _food_key(item.said)
    for earlier in reversed(past):
        for index, old in enumerate(earlier.meal.items):
            if _food_key(old.said) == key and (factor := _factor(item, old)):
                settled = remembered(earlier.meal)
                if settled and settled[index].carbs_g is not None:
                    return replace(
                        settled[index].scaled(factor),
                        said=item.said,
                        quantity=item.quantity,
                        amount_assumed=item.amount_assumed,
                    )
    return item


def _factor(item: Item, old: Item) -> float | None:
    if item.quantity and old.quantity:
        return item.quantity / old.quantity
    # "Toast" may have been any number of slices, so it says nothing of "one toast".
    return None if item.quantity else 1


def meal_type_at(instant: Instant, zone: ZoneInfo) -> MealType:
    hour = datetime.fromtimestamp(instant, zone).hour
    return next((kind for last, kind in _LAST_HOURS_OF_DAY if hour <= last), MealType.SNACK)


def of_type(past: Sequence[PastMeal], kind: MealType, zone: ZoneInfo) -> list[PastMeal]:
    return [p for p in past if (p.meal.type or meal_type_at(p.meal.time, zone)) is kind]


def usual_meal(past: Sequence[PastMeal]) -> PastMeal | None:
    """The meal confirmed most often of late, as it was last confirmed."""
    recent = list(reversed(past[-_MEALS_FOR_USUAL:]))
    counts = Counter(meal_key(earlier.food_words) for earlier in recent)
    return max(recent, key=lambda earlier: counts[meal_key(earlier.food_words)], default=None)
