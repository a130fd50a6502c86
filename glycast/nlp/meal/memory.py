"""The patient's own confirmed meals, which come before the table."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from itertools import islice, pairwise
from typing import TypeVar
from zoneinfo import ZoneInfo

from glycast.domain.draft import LOOKED_UP, DraftMeal, Item, MealType, PastMeal, Source
from glycast.domain.time import Instant
from glycast.nlp.foods.terms import CAMEL_HUMP, singular, word_set
from glycast.nlp.foods.vocabulary import vocabulary

MEALS_REMEMBERED = 500
_MEALS_FOR_USUAL = 20
_SAME_CARBS_G = 3
# A larger number that was said with a food is its weight.
_MOST_PIECES = 20
_MOST_CARBS_IN_MEAT_G, _LEAST_PROTEIN_IN_MEAT_G = 15, 4
# What a confirmation counts for beside the one after it.
_FADING = 0.85
_COUNTS = "one two three four five six seven eight nine ten eleven twelve"
_NUMERALS = {word: str(number) for number, word in enumerate(_COUNTS.split(), 1)}
_NUMBER_WORDS = word_set(f"""
    {_COUNTS} fifteen twenty thirty forty fifty sixty seventy eighty ninety hundred half third
    quarter point couple x
""")
_WORD_OR_NUMERAL = re.compile(r"[\d.,/]*\d|[^\W\d_]+")
_OWN = (Source.STATED, Source.SAVED, Source.MEMORY)
# A correction that moved several items further than this says little about any one of them.
_MOST_SHARED_CHANGE = 2.0
_HOURS = {
    MealType.BREAKFAST: range(5, 11),
    MealType.LUNCH: range(11, 15),
    MealType.DINNER: range(17, 22),
}

Confirmed = TypeVar("Confirmed", DraftMeal, Item)
FoodKey = frozenset[str]
MealKey = frozenset[tuple[FoodKey, tuple[str, ...], int]]


@lru_cache(maxsize=8192)
def _food_key(said: str) -> FoodKey:
    """The words without their numbers, in whatever order or spelling."""
    words = vocabulary("en").content_terms(CAMEL_HUMP.sub(" ", said)) or said.casefold().split()
    return frozenset(word for word in words if not word.isdigit()) - _NUMBER_WORDS


def _is_plural(said: str) -> bool:
    return any(singular(word) != word for word in _WORD_OR_NUMERAL.findall(said.lower())[-1:])


def _amount_key(said: str) -> tuple[str, ...]:
    words = _WORD_OR_NUMERAL.findall(said.lower())
    numbers = [_NUMERALS.get(w, w) for w in words if w in _NUMBER_WORDS - {"x"} or not w.isalpha()]
    return tuple(numbers or ["several"] * _is_plural(said))


@lru_cache(maxsize=8192)
def meal_key(food_words: str) -> MealKey:
    """Equal for two logs of the same foods in the same amounts."""
    counts = Counter((_food_key(said), _amount_key(said)) for said in food_words.split("\n"))
    return frozenset((*food, count) for food, count in counts.items())


def meal_digest(food_words: str) -> str:
    """`meal_key` as a short text that a database can index."""
    foods = sorted((sorted(food), amount, count) for food, amount, count in meal_key(food_words))
    return hashlib.blake2b(repr(foods).encode(), digest_size=12).hexdigest()


def same_meals(food_words: str, past: Sequence[PastMeal]) -> list[DraftMeal]:
    key = meal_key(food_words)
    same = [earlier.meal for earlier in past if food_words and meal_key(earlier.food_words) == key]
    return _without_lone_weighings(same, lambda meal: any(map(_was_reweighed, meal.items)))


def _was_reweighed(item: Item) -> bool:
    """The patient gave it a weight that its words did not."""
    is_said = item.quantity and item.grams and item.quantity > _MOST_PIECES
    return item.grams_source is Source.STATED and item.source in LOOKED_UP and not is_said


def _without_lone_weighings(
    confirmed: list[Confirmed], is_reweighed: Callable[[Confirmed], bool]
) -> list[Confirmed]:
    """One large banana says nothing of the next. A weight given twice is the patient's usual."""
    carbs = [one.carbs_g or 0 for one in confirmed]
    return [
        one
        for one in confirmed
        if not is_reweighed(one)
        or sum(abs(other - (one.carbs_g or 0)) <= _SAME_CARBS_G for other in carbs) > 1
    ]


def likeliest(confirmed: Sequence[Confirmed]) -> Confirmed:
    """The last, unless the patient's figure has changed before: then the commonest of late."""
    recent = confirmed[-_MEALS_FOR_USUAL:]
    carbs = [one.carbs_g or 0 for one in recent]
    if sum(abs(one - other) > _SAME_CARBS_G for one, other in pairwise(carbs)) <= 1:
        return confirmed[-1]

    def support(one: Confirmed) -> float:
        alike = (abs(other - (one.carbs_g or 0)) <= _SAME_CARBS_G for other in reversed(carbs))
        return sum(_FADING**age for age, is_alike in enumerate(alike) if is_alike)

    return max(reversed(recent), key=support)


def remembered(meal: DraftMeal) -> list[Item]:
    """A confirmed meal's items, with a correction of its total shared out among them."""
    if meal.carbs_g is None:
        return []
    items = meal.items or (Item("", "Carbohydrate"),)
    carbs = [item.carbs_g for item in items]
    if meal.stated_carbs_g is not None:
        carbs = list(_shared_out(items, meal.stated_carbs_g))
    return [
        item
        if carbs_g is None
        else replace(
            item,
            food=item.food or item.said,
            carbs_g=carbs_g,
            source=Source.MEMORY,
            carbs_range_g=item.carbs_range_g if carbs_g == item.carbs_g else None,
        )
        for item, carbs_g in zip(items, carbs, strict=True)
    ]


def _shared_out(items: Sequence[Item], total_g: float) -> list[float]:
    """The correction falls on the least certain items that can bear it."""
    carbs = [item.carbs_g or 0 for item in items]
    unknown = [i for i, item in enumerate(items) if item.carbs_g is None]
    guessed = [i for i, item in enumerate(items) if item.carbs_g and item.source not in _OWN]
    for bearers in (unknown, guessed, range(len(items))):
        before_g = sum(carbs[i] for i in bearers)
        after_g = total_g - sum(carbs) + before_g
        if bearers and after_g >= -1e-9:
            for i in bearers:
                carbs[i] = max(after_g, 0) * (carbs[i] / before_g if before_g else 1 / len(bearers))
            break
    rounded = [round(carbs_g, 1) for carbs_g in carbs]
    largest = rounded.index(max(rounded))
    rounded[largest] = round(rounded[largest] + total_g - sum(rounded), 1)
    return rounded


def recalled(item: Item, past: Sequence[PastMeal]) -> Item:
    """The item with the numbers that the patient confirmed for the same words."""
    if item.source in (Source.STATED, Source.SAVED):
        return item
    found = list(islice(_confirmed_as(item, past), _MEALS_FOR_USUAL))[::-1]
    reweighed = [one for one, was_reweighed in found if was_reweighed]
    confirmed = _without_lone_weighings([one for one, _ in found], reweighed.__contains__)
    if not confirmed:
        return item
    return replace(
        likeliest(confirmed),
        said=item.said,
        quantity=item.quantity,
        amount_assumed=item.amount_assumed,
        portion=item.portion,
    )


def _confirmed_as(item: Item, past: Sequence[PastMeal]) -> Iterator[tuple[Item, bool]]:
    """Newest first and scaled to the item's amount, each with whether it was reweighed."""
    key = _food_key(item.said)
    for earlier in reversed(past):
        for index, old in enumerate(earlier.meal.items):
            factor = _factor(item, old) if _food_key(old.said) == key else None
            if factor and (settled := _settled(earlier.meal, index)):
                # "Haddock" was 58 g because of its chips, which a later log may name.
                excess_g = (settled.carbs_g or 0) * factor - (item.carbs_g or 0)
                if not (is_meaty(item) and excess_g > _MOST_CARBS_IN_MEAT_G):
                    yield settled.scaled(factor), _was_reweighed(old)


def is_meaty(item: Item) -> bool:
    return (item.protein_g or 0) > max(item.carbs_g or 0, _LEAST_PROTEIN_IN_MEAT_G)


def _settled(meal: DraftMeal, index: int) -> Item | None:
    items, drafted_g = remembered(meal), meal.items[index].carbs_g
    if not items or (carbs_g := items[index].carbs_g) is None:
        return None
    if len(items) == 1 or drafted_g is None:
        return items[index]
    is_near = drafted_g / _MOST_SHARED_CHANGE <= carbs_g <= drafted_g * _MOST_SHARED_CHANGE
    return items[index] if is_near else None


def _factor(item: Item, old: Item) -> float | None:
    if item.quantity and old.quantity:
        return item.quantity / old.quantity
    # "Biscuits" may have been any number of them, so they say nothing of "a biscuit".
    is_alike = _is_plural(item.said) == _is_plural(old.said)
    return 1 if is_alike and (item.quantity or 1) == (old.quantity or 1) else None


def meal_type_at(instant: Instant, zone: ZoneInfo) -> MealType:
    hour = datetime.fromtimestamp(instant, zone).hour
    return next((kind for kind, hours in _HOURS.items() if hour in hours), MealType.SNACK)


def of_type(past: Sequence[PastMeal], kind: MealType, zone: ZoneInfo) -> list[PastMeal]:
    return [p for p in past if (p.meal.type or meal_type_at(p.meal.time, zone)) is kind]


def usual_meal(past: Sequence[PastMeal]) -> PastMeal | None:
    """The meal confirmed most often of late, as it was last confirmed."""
    recent = list(reversed(past[-_MEALS_FOR_USUAL:]))
    counts = Counter(meal_key(earlier.food_words) for earlier in recent)
    return max(recent, key=lambda earlier: counts[meal_key(earlier.food_words)], default=None)
