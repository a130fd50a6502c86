"""How glucose moved after each meal. It describes what happened, and advises nothing."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from zoneinfo import ZoneInfo

import numpy as np

from glycast.analysis.trace import GAP_SECONDS, Trace, Values
from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.time import HOUR, MINUTE, Instant

MINUTES = np.arange(-30, 181, 15)
FOLLOWED_SECONDS = int(MINUTES[-1]) * MINUTE
_AT_MEAL, _AFTER_TWO_HOURS = np.searchsorted(MINUTES, (0, 120))
# Courses logged one by one are one meal.
_SITTING_SECONDS = 20 * MINUTE
_OVERLAP_SECONDS = 2 * HOUR
_BOLUS_SECONDS = 30 * MINUTE
# With less, the true peak may well lie in the gap.
_LEAST_MEASURED_SHARE = 0.7


class Slot(StrEnum):
    BREAKFAST = "breakfast"
    LUNCH = "lunch"
    DINNER = "dinner"
    NIGHT = "night"


_SLOT_HOURS = {Slot.BREAKFAST: range(5, 11), Slot.LUNCH: range(11, 16), Slot.DINNER: range(16, 22)}


@dataclass(frozen=True, slots=True)
class MealResponse:
    """Glucose is in mg/dL, and NaN where it was not measured."""

    id: str
    time: Instant
    slot: Slot
    carbs_g: float
    description: str | None
    bolus_units: float | None
    overlapped: bool
    curve: Values
    peak: float
    minutes_to_peak: int | None
    lowest: float

    @property
    def baseline(self) -> float:
        return float(self.curve[_AT_MEAL])

    @property
    def after_2h(self) -> float:
        return float(self.curve[_AFTER_TWO_HOURS])

    @property
    def rise(self) -> float:
        return self.peak - self.baseline


@dataclass(frozen=True, slots=True)
class UsualResponse:
    """Medians, and the quartiles of the change from baseline at each of `MINUTES`."""

    slot: Slot
    meals: int
    carbs_g: float
    rise: float
    quartiles: Values


def responses_to(
    meals: Sequence[tuple[str, Meal]], doses: Sequence[Dose], trace: Trace, zone: ZoneInfo
) -> Iterator[MealResponse]:
    sittings = _sittings(meals)
    starts = [sitting[0][1].time for sitting in sittings]
    boluses = [dose for dose in doses if dose.kind is DoseKind.BOLUS]
    for index, (sitting, time) in enumerate(zip(sittings, starts, strict=True)):
        neighbours = starts[max(index - 1, 0) : index] + starts[index + 1 : index + 2]
        yield MealResponse(
            sitting[0][0],
            time,
            slot_of(datetime.fromtimestamp(time, zone).hour),
            round(sum(meal.carbs_g for _, meal in sitting), 1),
            "; ".join(meal.description for _, meal in sitting if meal.description) or None,
            _bolus_units(boluses, time),
            any(abs(other - time) < _OVERLAP_SECONDS for other in neighbours),
            _curve(trace.between(time - HOUR, time + FOLLOWED_SECONDS + HOUR), time),
            *_extremes(trace.between(time, time + FOLLOWED_SECONDS + 1), time),
        )


def usual_responses(responses: Sequence[MealResponse]) -> Iterator[UsualResponse]:
    clear = [one for one in responses if not one.overlapped and not np.isnan(one.rise)]
    for slot in Slot:
        if alike := [one for one in clear if one.slot is slot]:
            changes = [one.curve - one.baseline for one in alike]
            carbs_g, rise = np.median([(one.carbs_g, one.rise) for one in alike], axis=0).tolist()
            yield UsualResponse(slot, len(alike), carbs_g, rise, _quartiles(np.array(changes)))


def _quartiles(changes: Values) -> Values:
    is_measured = ~np.isnan(changes).all(axis=0)
    quartiles = np.full((3, len(MINUTES)), np.nan)
    quartiles[:, is_measured] = np.nanpercentile(changes[:, is_measured], (25, 50, 75), axis=0)
    return quartiles


def _sittings(meals: Sequence[tuple[str, Meal]]) -> list[list[tuple[str, Meal]]]:
    sittings: list[list[tuple[str, Meal]]] = []
    for meal_id, meal in meals:
        if not sittings or meal.time - sittings[-1][0][1].time > _SITTING_SECONDS:
            sittings.append([])
        sittings[-1].append((meal_id, meal))
    return sittings


def slot_of(hour: int) -> Slot:
    return next((slot for slot, hours in _SLOT_HOURS.items() if hour in hours), Slot.NIGHT)


def _bolus_units(boluses: Sequence[Dose], time: Instant) -> float | None:
    edges = (time - _BOLUS_SECONDS, time + _BOLUS_SECONDS + 1)
    first, stop = (bisect_left(boluses, edge, key=lambda dose: dose.time) for edge in edges)
    return round(sum(dose.units or 0 for dose in boluses[first:stop]), 2) if stop > first else None


def _curve(trace: Trace, time: Instant) -> Values:
    """Nothing is interpolated across a gap."""
    if not len(trace):
        return np.full(len(MINUTES), np.nan)
    at = time + MINUTES * MINUTE
    padded = np.concatenate([[-np.inf], trace.times, [np.inf]])
    apart = padded[np.searchsorted(padded, at)] - padded[np.searchsorted(padded, at, "right") - 1]
    return np.where(apart <= GAP_SECONDS, np.interp(at, trace.times, trace.mg_dl), np.nan)


def _extremes(after: Trace, time: Instant) -> tuple[float, int | None, float]:
    lowest = float(after.mg_dl.min()) if len(after) else np.nan
    if after.seconds.sum() < _LEAST_MEASURED_SHARE * FOLLOWED_SECONDS:
        return np.nan, None, lowest
    peak = after.mg_dl.argmax()
    return float(after.mg_dl[peak]), round((int(after.times[peak]) - time) / MINUTE), lowest
