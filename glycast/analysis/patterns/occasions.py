"""What a low or a high may follow: a meal, a correction, exercise or a low."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from glycast.analysis.episodes import Episode, Mask
from glycast.analysis.meal_responses import Slot, slot_of
from glycast.analysis.trace import Times
from glycast.domain.activity import Spans
from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.local_clock import clock_seconds
from glycast.domain.time import DAY, HOUR, MINUTE

# Less is a nibble, or treats a low.
_LEAST_MEAL_G = 20
_SITTING_SECONDS = 45 * MINUTE
# A loop gives dozens of smaller boluses a day.
_LEAST_CORRECTION_UNITS = 0.5
_MEAL_BOLUS_SECONDS = HOUR
_LEAST_EXERCISE_SECONDS = 20 * MINUTE
_BREAK_IN_EXERCISE_SECONDS = 5 * MINUTE
# Of the exercise's span, how much must have been brisk.
_LEAST_ACTIVE_SHARE = 0.7
FEWEST_DAYS = 3
_MOST_NAMED_MEALS = 10


class Cause(StrEnum):
    """What a pattern goes with. It need not be what causes it."""

    TIME_OF_DAY = "time_of_day"
    MEAL = "after_meal"
    SAME_MEAL = "same_meal"
    CORRECTION = "after_correction"
    EXERCISE = "after_exercise"
    REBOUND = "rebound"


class Occasions(NamedTuple):
    cause: Cause
    # A meal's slot or its description.
    name: str | None
    # Oldest first.
    times: Times


def of_meals(meals: Sequence[Meal], zone: ZoneInfo) -> Iterator[Occasions]:
    """By the time of day, all together, and by what was eaten."""
    sittings: list[list[Meal]] = []
    for meal in meals:
        if not sittings or meal.time - sittings[-1][0].time > _SITTING_SECONDS:
            sittings.append([])
        sittings[-1].append(meal)
    eaten = [one for one in sittings if sum(meal.carbs_g for meal in one) >= _LEAST_MEAL_G]
    times = np.array([sitting[0].time for sitting in eaten], np.int64)
    slots = np.array(
        [slot_of(hour) for hour in (clock_seconds(times, zone) % DAY // HOUR).tolist()]
    )
    yield Occasions(Cause.MEAL, None, times)
    yield from (Occasions(Cause.MEAL, slot.value, times[slots == slot]) for slot in Slot if eaten)
    alike = defaultdict(list)
    for meal in (meal for sitting in eaten for meal in sitting if meal.description):
        alike[" ".join(str(meal.description).casefold().split())].append(meal)
    for same in sorted(alike.values(), key=len, reverse=True)[:_MOST_NAMED_MEALS]:
        yield Occasions(Cause.SAME_MEAL, same[-1].description, np.array([m.time for m in same]))


def of_corrections(doses: Sequence[Dose], meals: Sequence[Meal]) -> Occasions:
    """Boluses with no carbs near them. For someone who logs no meals, nobody can tell."""
    boluses = [dose for dose in doses if dose.kind is DoseKind.BOLUS and meals]
    times = np.array(
        [d.time for d in boluses if (d.units or 0) >= _LEAST_CORRECTION_UNITS], np.int64
    )
    eaten = np.array([meal.time for meal in meals if meal.carbs_g], np.int64)
    return Occasions(Cause.CORRECTION, None, times[~_has_near(times, eaten)])


def of_exercise(*active: Spans) -> Occasions:
    """The start of each bout that these stretches of brisk movement add up to."""
    starts, seconds = (np.concatenate(column) for column in zip(*active, strict=True))
    order = starts.argsort(kind="stable")
    starts, ends = starts[order], np.maximum.accumulate((starts + seconds)[order])
    ended = np.append(0, ends[:-1])[: len(starts)]
    firsts = np.flatnonzero(starts - ended > _BREAK_IN_EXERCISE_SECONDS)
    moving = np.add.reduceat(ends - np.maximum(starts, ended), firsts)
    lengths = np.maximum.reduceat(ends, firsts) - starts[firsts]
    is_bout = (lengths >= _LEAST_EXERCISE_SECONDS) & (moving >= _LEAST_ACTIVE_SHARE * lengths)
    return Occasions(Cause.EXERCISE, None, starts[firsts][is_bout])


def of_lows(lows: Sequence[Episode]) -> Occasions:
    return Occasions(Cause.REBOUND, None, np.array([low.end for low in lows], np.int64))


def _has_near(times: Times, others: Times) -> Mask:
    first = np.searchsorted(others, times - _MEAL_BOLUS_SECONDS)
    return np.searchsorted(others, times + _MEAL_BOLUS_SECONDS, "right") > first
