"""What a person's recent doses and meals show of their routine."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from glycast.domain.insulin import HALF_HOURS, SLOW_KINDS, TYPICAL_THERAPY, ByHalfHour, InsulinType
from glycast.domain.local_clock import clock_seconds
from glycast.domain.record import Record
from glycast.domain.time import DAY, HOUR, MINUTE, Instant
from glycast.models.forecast.inputs import BOLUS_SHARE, Instants, basal_rates, totals_between
from glycast.models.forecast.physiology.curves import Floats, type_of_brand

# A dose this near its usual time is that day's.
NEAR_USUAL_SECONDS = 4 * HOUR

_SAME_MEAL_SECONDS = 45 * MINUTE
_SMALLEST_MEAL_G = 15
_FEWEST_MEALS = 3
_MEAL_WAIT_MINUTES = (5, 45)
_NEARLY_ALWAYS = 0.8
_PUMP_DAYS = 7
_ROUTINE_DAYS, _ROUTINE_KEPT_ON = 7, 5


@dataclass(frozen=True)
class Habits:
    """Medians over days, so that one accident or one unlogged day changes nothing."""

    days_with_boluses: int
    # The first dose is less than a day old.
    is_first_day: bool
    daily_bolus_units: float
    daily_basal_units: float
    largest_daily_bolus_units: float
    carb_ratio_g_per_unit: float | None
    meal_wait_minutes: int
    insulin_type: InsulinType | None
    basal_units_per_hour: ByHalfHour | None
    reports_basal: bool
    logs_carbs: bool
    long_acting_minutes: tuple[int, ...]


def habits_of(history: Record, end: Instant) -> Habits:
    """`history` holds nothing from `end` on, and days are counted back from then."""
    injected = [dose for dose in history.doses if dose.units and dose.kind in BOLUS_SHARE]
    boluses = [(dose.time, (dose.units or 0) * BOLUS_SHARE[dose.kind]) for dose in injected]
    slow = [(d.time, d.units) for d in history.doses if d.units and d.kind in SLOW_KINDS]
    by_day, slow_by_day = _by_day(boluses, end), _by_day(slow, end)
    schedule, reports_basal = _pump(history, end)
    daily_basal = sum(schedule) / 2 if schedule else _median([sum(day) for day in slow_by_day])
    is_first_day = all(dose.time > end - DAY for dose in history.doses[:1])
    carb_ratio, meal_wait = _at_meals(history, boluses, is_first_day)
    types = Counter(filter(None, (type_of_brand(dose.brand) for dose in injected[-50:])))
    return Habits(
        days_with_boluses=len(by_day),
        is_first_day=is_first_day,
        daily_bolus_units=_median([sum(day) for day in by_day]),
        daily_basal_units=daily_basal,
        largest_daily_bolus_units=_median([max(day) for day in by_day]),
        carb_ratio_g_per_unit=carb_ratio,
        meal_wait_minutes=meal_wait,
        insulin_type=types.most_common(1)[0][0] if types else None,
        basal_units_per_hour=schedule,
        reports_basal=reports_basal,
        logs_carbs=sum(meal.carbs_g > 0 for meal in history.meals) >= len(by_day),
        long_acting_minutes=_usual_times(np.array([t for t, _ in slow], np.int64), history, end),
    )


def _median(values: list[float]) -> float:
    return float(np.median(values)) if values else 0.0


def _by_day(doses: list[tuple[Instant, float]], end: Instant) -> list[list[float]]:
    days: dict[int, list[float]] = {}
    for time, units in doses:
        days.setdefault((end - 1 - time) // DAY, []).append(units)
    # The oldest day is often a part of one.
    return list(days.values())[len(days) > 1 :]


def _at_meals(
    history: Record, boluses: list[tuple[Instant, float]], is_first_day: bool
) -> tuple[float | None, int]:
    """From meals that were logged with a bolus, since many boluses have no meal beside them."""
    meals = [(meal.time, meal.carbs_g) for meal in history.meals]
    times = np.array([time for time, grams in meals if grams >= _SMALLEST_MEAL_G], np.int64)
    around = np.column_stack([times - _SAME_MEAL_SECONDS, times + _SAME_MEAL_SECONDS])
    grams, units = totals_between(meals, around)[:, 0], totals_between(boluses, around)[:, 0]
    bolused = units > 0.01
    if bolused.sum() < (1 if is_first_day else _FEWEST_MEALS):
        return None, TYPICAL_THERAPY.meal_wait_minutes
    shortest = TYPICAL_THERAPY.meal_wait_minutes if is_first_day else _MEAL_WAIT_MINUTES[0]
    waits = np.arange(shortest, _MEAL_WAIT_MINUTES[1] + 1, 5, dtype=np.int64)
    starts = np.broadcast_to(around[:, :1], (len(times), len(waits)))
    spans = np.stack([starts, times[:, None] - waits * MINUTE], axis=2).reshape(-1, 2)
    earlier = totals_between(boluses, spans.astype(np.int64)).reshape(len(times), -1)
    # The shortest wait that nine meals in ten keep to, for most of their insulin.
    kept = np.mean((earlier < units[:, None] / 2)[bolused], axis=0) >= 0.9
    return float(np.median(grams[bolused] / units[bolused])), int(waits[np.argmax(kept)])


def _pump(history: Record, end: Instant) -> tuple[ByHalfHour | None, bool]:
    """The median rate of each half hour stands in for a schedule that nobody has sent."""
    times = np.arange(end - _PUMP_DAYS * DAY, end, 10 * MINUTE) + 5 * MINUTE
    rates = basal_rates(history, times)
    known = ~np.isnan(rates)
    if not known[-2 * DAY // (10 * MINUTE) :].any():
        return None, False
    if known[np.argmax(known) :].mean() < _NEARLY_ALWAYS:
        return None, False
    half_hours = clock_seconds(times[known], history.zone) % DAY * HALF_HOURS // DAY
    return _medians(rates[known], half_hours), True


def _medians(rates: Floats, half_hours: Instants) -> ByHalfHour:
    in_order = rates[np.lexsort((rates, half_hours))]
    counts = np.bincount(half_hours, minlength=HALF_HOURS)
    middles = np.minimum(np.cumsum(counts) - (counts + 1) // 2, len(rates) - 1)
    return tuple(np.where(counts, in_order[middles], np.median(rates)).tolist())


def _usual_times(times: Instants, history: Record, end: Instant) -> tuple[int, ...]:
    recent = times[times >= end - _ROUTINE_DAYS * DAY]
    left, usual = clock_seconds(recent, history.zone) % DAY, []
    while len(left) >= _ROUTINE_KEPT_ON:
        apart = (left - left[:, None] + DAY // 2) % DAY - DAY // 2
        near = np.abs(apart) <= NEAR_USUAL_SECONDS // 2
        best = np.argmax(near.sum(1))
        if near[best].sum() < _ROUTINE_KEPT_ON:
            break
        usual.append(int((left[best] + np.median(apart[best, near[best]])) % DAY // MINUTE))
        left = left[np.abs(apart[best]) > NEAR_USUAL_SECONDS]
    return tuple(sorted(usual))
