"""Insulin and carbs that are still to act."""

from collections import defaultdict

import numpy as np

from glycast.domain.insulin import HALF_HOURS, LONGEST_ACTION_SECONDS, OnBoard, Therapy
from glycast.domain.local_clock import clock_seconds
from glycast.domain.record import Record
from glycast.domain.time import DAY, MINUTE, Instant
from glycast.models.forecast.inputs import BOLUS_SHARE, basal_rates
from glycast.models.forecast.physiology.curves import INSULIN_CURVES, carbs_remaining, type_of_brand

# The middle of each minute in which a pump's insulin may still be acting.
_PUMP_AGES_SECONDS = np.arange(MINUTE // 2, LONGEST_ACTION_SECONDS, MINUTE)


def on_board(record: Record, therapy: Therapy, at: Instant) -> OnBoard:
    """Slow insulin is left out, as is a pump's scheduled rate: they hold glucose level."""
    eaten = [((at - meal.time) / MINUTE, meal.carbs_g) for meal in record.meals if meal.time <= at]
    ages, grams = np.reshape(eaten, (-1, 2)).T
    units = _from_injections(record, therapy, at) + _from_basal_rates(record, therapy, at)
    return OnBoard(round(units, 2), round(float(grams @ carbs_remaining(ages)), 1))


def _from_injections(record: Record, therapy: Therapy, at: Instant) -> float:
    by_type = defaultdict(list)
    for dose in record.doses:
        if dose.time <= at and dose.units and dose.kind in BOLUS_SHARE:
            given = (at - dose.time) / MINUTE, dose.units * BOLUS_SHARE[dose.kind]
            by_type[type_of_brand(dose.brand) or therapy.insulin_type].append(given)
    total = 0.0
    for insulin_type, doses in by_type.items():
        ages, units = np.transpose(doses)
        total += float(units @ INSULIN_CURVES[insulin_type].remaining(ages))
    return total


def _from_basal_rates(record: Record, therapy: Therapy, at: Instant) -> float:
    """Where no rate is known, the pump is taken to have kept to its schedule."""
    if therapy.basal_units_per_hour is None:
        return 0.0
    times = at - _PUMP_AGES_SECONDS
    half_hours = clock_seconds(times, record.zone) % DAY * HALF_HOURS // DAY
    extra = basal_rates(record, times) - np.take(therapy.basal_units_per_hour, half_hours)
    remaining = INSULIN_CURVES[therapy.insulin_type].remaining(_PUMP_AGES_SECONDS / MINUTE)
    return float(np.nansum(extra * remaining)) / 60
