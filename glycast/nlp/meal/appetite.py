"""Sizing an unstated serving of a main dish by how much this patient usually eats."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from glycast.domain.draft import Item, PastMeal, Source
from glycast.nlp.foods.food import Role
from glycast.nlp.meal.memory import meal_key

# A banana is the same size for everyone; a plate of pasta is not.
_SERVED = (Role.DISH, Role.SANDWICH, Role.STARCH)
_MAIN_MEAL_CARBS_G = 25
_FEWEST_MEALS, _MOST_MEALS = 5, 60
_SMALLEST_FACTOR, _LARGEST_FACTOR = 0.6, 2.5


def to_appetite(
    items: Sequence[Item], roles: Sequence[Role | None], past: Sequence[PastMeal]
) -> list[Item]:
    """Moves the meal halfway to the patient's median main meal, by resizing assumed servings."""
    assumed = [
        item
        for item, role in zip(items, roles, strict=False)
        if role in _SERVED and item.amount_assumed and item.source is Source.TABLE
    ]
    assumed_g = sum(item.carbs_g or 0 for item in assumed)
    mains = _main_meals_g(past) if assumed_g else []
    if len(mains) < _FEWEST_MEALS:
        return list(items)
    shortfall_g = median(mains) - sum(item.carbs_g or 0 for item in items)
    factor = min(max(1 + shortfall_g / 2 / assumed_g, _SMALLEST_FACTOR), _LARGEST_FACTOR)
    return [
        replace(item.scaled(factor), grams_source=Source.MEMORY) if item in assumed else item
        for item in items
    ]


def _main_meals_g(past: Sequence[PastMeal]) -> list[float]:
    """Each different meal counts once, so that a daily breakfast does not stand for them all."""
    distinct = {meal_key(earlier.food_words): earlier.meal.carbs_g or 0 for earlier in past}
    return [carbs_g for carbs_g in distinct.values() if carbs_g >= _MAIN_MEAL_CARBS_G][
        -_MOST_MEALS:
    ]
