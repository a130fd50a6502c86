"""An extended bolus, or extended carbs, as a portion every quarter of an hour."""

from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from glycast.domain.entries import Dose, Meal
from glycast.domain.limits import check_entry
from glycast.domain.time import DAY, END_OF_TIME, MINUTE

# As AAPS divides its extended carbs.
_PORTION_MINUTES = 15

Amount = TypeVar("Amount", Meal, Dose)


def portions(whole: Amount, minutes: float, at_once: float = 0) -> list[tuple[int, Amount]]:
    """Each with its seconds after the start. The first includes what was given `at_once`."""
    count = int(min(minutes, DAY / MINUTE) // _PORTION_MINUTES)
    total = whole.carbs_g if isinstance(whole, Meal) else whole.units or 0
    if count < 2 or not 0 <= at_once < total:
        return [(0, whole)]
    # An impossible amount must not pass as many possible ones.
    check_entry(replace(whole, time=END_OF_TIME), END_OF_TIME)
    so_far: list[float] = [
        round(at_once + (total - at_once) * n / count, 3) for n in range(1, count + 1)
    ]
    amounts = [round(after - before, 3) for before, after in pairwise([0.0, *so_far])]
    return [
        (n * _PORTION_MINUTES * MINUTE, _portion(whole, amount, is_first=n == 0))
        for n, amount in enumerate(amounts)
    ]


def _portion(whole: Amount, amount: float, is_first: bool) -> Amount:
    if isinstance(whole, Dose):
        return replace(whole, units=amount)
    meal = replace(whole, carbs_g=amount)
    return meal if is_first else replace(meal, protein_g=None, fat_g=None)
