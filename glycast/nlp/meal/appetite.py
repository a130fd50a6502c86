"""Sizing a meal with no stated amounts by what this patient confirmed for meals like it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glycast.domain.draft import LOOKED_UP, Item, PastMeal, Source
from glycast.domain.time import DAY, HOUR, Instant
from glycast.nlp.foods.food import Role
from glycast.nlp.meal.memory import is_meaty, meal_key
from glycast.nlp.meal.pantry import Pantry

SIDES = "Usual sides"
_MAINS = (Role.DISH, Role.SANDWICH, Role.STARCH)
_FEWEST_MEALS, _MOST_MEALS = 5, 200
# The share of the table's difference between two meals that the patient's own figures bear out.
_TABLE_TRUST = 0.7
# The draft as it stands counts as much as this many meals that share only their size and hour.
_DRAFT_WEIGHT = 1.5
_SMALLEST_FACTOR, _LARGEST_FACTOR = 0.5, 2.5
_SMALLEST_SIDES_G = 20
_FRUIT_CARBS_PER_100_G = 8


class _Outline(NamedTuple):
    """What two meals are compared on."""

    words: frozenset[str]
    table_g: float
    largest: str | None
    roles: frozenset[Role]
    time: Instant


def to_appetite(
    items: Sequence[Item], time: Instant, past: Sequence[PastMeal], pantry: Pantry
) -> list[Item]:
    """Resizes the assumed servings, or adds the sides that go unsaid with meat or fish."""
    flexible = [item for item in items if _is_flexible(item, pantry)]
    # Each different meal counts once, so that a daily breakfast does not stand for them all.
    distinct = list(
        {meal_key(p.food_words): p for p in past if p.meal.carbs_g is not None}.values()
    )
    if not flexible or len(distinct) < _FEWEST_MEALS:
        return list(items)
    drafted_g = sum(item.carbs_g or 0 for item in items)
    outline = _outline("\n".join(item.said for item in items), items, time, pantry)
    shortfall_g = _likely_g(outline, drafted_g, distinct[-_MOST_MEALS:], pantry) - drafted_g
    if _lacks_sides(items, outline):
        sides = Item(
            SIDES.lower(),
            SIDES,
            carbs_g=round(shortfall_g),
            amount_assumed=True,
            source=Source.MEMORY,
        )
        return [*items, sides] if shortfall_g >= _SMALLEST_SIDES_G else list(items)
    flexible = [item for item in flexible if item.carbs_g]
    if not (flexible and shortfall_g):
        return list(items)
    factor = 1 + shortfall_g / sum(item.carbs_g or 0 for item in flexible)
    factor = min(max(factor, _SMALLEST_FACTOR), _LARGEST_FACTOR)
    return [
        replace(item.scaled(factor), grams_source=Source.MEMORY) if item in flexible else item
        for item in items
    ]


def _is_flexible(item: Item, pantry: Pantry) -> bool:
    food = pantry.table.named(item.food or "", pantry.locale)
    if not (food and item.amount_assumed and item.source in LOOKED_UP) or food.is_fixed:
        return False
    # A banana or a can of cola is the same size for everyone; a plate of pasta is not.
    is_fixed = food.group.role is Role.PLAIN and food.per_100_g.carbs_g > _FRUIT_CARBS_PER_100_G
    return not is_fixed and food.group.role is not Role.DRINK


def _lacks_sides(items: Sequence[Item], outline: _Outline) -> bool:
    is_bare = outline.roles <= {Role.PLAIN, Role.TOPPING, Role.DRINK, Role.DISH}
    is_known = all(item.carbs_g is not None for item in items)
    return (
        is_bare and is_known and outline.table_g < _SMALLEST_SIDES_G and any(map(is_meaty, items))
    )


def _likely_g(meal: _Outline, drafted_g: float, past: Sequence[PastMeal], pantry: Pantry) -> float:
    """The weighted median of what each earlier meal suggests."""
    suggested_g, weights = [drafted_g], [_DRAFT_WEIGHT]
    for earlier in past:
        old = _outline(earlier.food_words, earlier.meal.items, earlier.meal.time, pantry)
        own_g = (earlier.meal.carbs_g or 0) + _TABLE_TRUST * (meal.table_g - old.table_g)
        suggested_g.append(max(own_g, 0) if _was_changed(earlier) else drafted_g)
        weights.append(_likeness(meal, old))
    return float(np.quantile(suggested_g, 0.5, weights=weights, method="inverted_cdf"))


def _was_changed(earlier: PastMeal) -> bool:
    """A table's figure that was confirmed as it stood speaks for the table."""
    meal = earlier.meal
    return meal.stated_carbs_g is not None or any(
        item.source not in (*LOOKED_UP, None) or item.grams_source is Source.MEMORY
        for item in meal.items
    )


def _outline(food_words: str, items: Sequence[Item], time: Instant, pantry: Pantry) -> _Outline:
    foods = [
        (food, item)
        for item in items
        if (food := pantry.table.named(item.food or "", pantry.locale))
    ]
    # By the table's own serving, since memory may have resized an assumed one.
    carbs_g = {
        food.name: pantry.carbs_g(food, food.serving_g if item.amount_assumed else item.grams or 0)
        for food, item in foods
    }
    return _Outline(
        frozenset(word for words, _, _ in meal_key(food_words) for word in words),
        sum(carbs_g.values()),
        max(carbs_g, key=carbs_g.__getitem__, default=None),
        frozenset(food.group.role for food, _ in foods),
        time,
    )


def _likeness(meal: _Outline, old: _Outline) -> float:
    shared = len(meal.words & old.words) / (len(meal.words | old.words) or 1)
    size_gap = abs(math.log((meal.table_g + 10) / (old.table_g + 10)))
    hours_apart = abs((meal.time - old.time + DAY / 2) % DAY - DAY / 2) / HOUR
    is_other_course = meal.roles.isdisjoint(_MAINS) != old.roles.isdisjoint(_MAINS)
    is_same_food = meal.largest == old.largest
    return math.exp(
        4 * shared + is_same_food - 2 * size_gap - min(hours_apart / 4, 1) - is_other_course
    )
