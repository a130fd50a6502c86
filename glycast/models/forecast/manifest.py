"""All that a phone needs to feed a model file and read its answer."""

from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from glycast.domain.basal import BASAL_RATE_HOLDS_SECONDS
from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.forecast import (
    HORIZON_MINUTES,
    INSULIN_WARNING_THRESHOLD,
    LOW_WARNING_THRESHOLD,
    PATH_MINUTES,
)
from glycast.domain.glucose import LOW_MG_DL
from glycast.domain.record import Record
from glycast.domain.time import MINUTE, format_time, parse_time
from glycast.models.forecast import inputs, insulin_notes
from glycast.models.forecast.forecaster import TREATMENTS_LOOKBACK_SECONDS
from glycast.models.tflite.runtime import OUTPUT_WIDTHS, SIGNATURE, Runtime

# Raised whenever a client written for the last one would feed or read a file wrongly.
CONTRACT_VERSION = 1

_INPUTS = {
    "glucose": (
        "mg/dL",
        "At each slot's time, the straight line between the readings either side, however far "
        "apart. Slots before the oldest reading in the history take that reading's value.",
    ),
    "measured": (
        "0 or 1",
        "1 if a reading in the history is at most measured_within_seconds from the slot's time.",
    ),
    "carbs": ("g", "The sum of carbs_g over the meals in each slot's span."),
    "bolus": (
        "U",
        "The sum of units times bolus_share_by_kind[kind] over the doses in each slot's span. "
        "Kinds not listed there count for nothing.",
    ),
    "basal": (
        "U/h",
        "Take the newest basal_rate dose at or before the end of the slot's span. Give its "
        "units_per_hour if its age then is under both its duration_minutes, where it has one, and "
        "basal_holds_seconds. Otherwise, or with no such dose, give 0.",
    ),
    "minute_of_day": ("minutes", "60 x hour + minute of based_on, on the patient's own clock."),
}
_OUTPUTS = {
    "value": ("mg/dL", "The expected glucose at each of horizon_minutes after based_on."),
    "lower": ("mg/dL", "The 10% quantile at each horizon."),
    "upper": ("mg/dL", "The 90% quantile at each horizon."),
    "low_probability": ("0 to 1", f"The chance of a reading under {LOW_MG_DL} within 30 minutes."),
    "low_warning_score": (
        "0 to 1",
        "For the low_warning rule. It equals low_probability.",
    ),
    "if_nothing_eaten": (
        "mg/dL",
        "Glucose at each of path_minutes after based_on, if no more is eaten or injected. Show it "
        "only within path_limits.",
    ),
    "insulin_warning_score": (
        "0 to 1",
        "Only for the insulin_warning rule: how far insulin on board exceeds the food logged.",
    ),
}


def describe(tflite: bytes) -> dict[str, Any]:
    return {
        "contract": CONTRACT_VERSION,
        "signature": SIGNATURE,
        "notice": "Not a medical device. Never use a forecast to choose a dose.",
        "lookback_seconds": TREATMENTS_LOOKBACK_SECONDS,
        "staleness": {
            "rule": "Ignore everything timed after `at`, the moment of asking. Nothing more than "
            "lookback_seconds before it is needed. based_on is the time of the newest reading "
            "left. Give no forecast if there is none, or if it is more than stale_after_seconds "
            "before `at`.",
            "stale_after_seconds": inputs.STALE_AFTER_SECONDS,
        },
        "enough_data": {
            "rule": "Take the readings from recent_seconds before based_on to based_on, both "
            "included. Give no forecast unless there are at least fewest_readings, and the oldest "
            "is at least shortest_span_seconds before based_on.",
            "recent_seconds": inputs.RECENT_SECONDS,
            "fewest_readings": inputs.FEWEST_RECENT_READINGS,
            "shortest_span_seconds": inputs.SHORTEST_RECENT_SPAN_SECONDS,
        },
        "grid": {
            "rule": "Times are whole seconds. Slot i, from 0, is at based_on - (slots - 1 - i) x "
            "slot_seconds. Its span runs from just after slot_seconds before its time up to and "
            "including its time; the last slot's span runs on to `at`. The history is the readings "
            "from history_seconds before based_on to based_on, both included.",
            "slots": inputs.SLOTS,
            "slot_seconds": inputs.SLOT_SECONDS,
            "history_seconds": inputs.HISTORY_SECONDS,
            "measured_within_seconds": inputs.MEASURED_WITHIN_SECONDS,
            "bolus_share_by_kind": {kind.value: x for kind, x in inputs.BOLUS_SHARE.items()},
            "basal_holds_seconds": BASAL_RATE_HOLDS_SECONDS,
        },
        "inputs": _tensors(inputs.INPUT_WIDTHS, _INPUTS),
        "outputs": _tensors(OUTPUT_WIDTHS, _OUTPUTS),
        "horizon_minutes": list(HORIZON_MINUTES),
        "low_warning": {
            "rule": "Warn when the named output is at or above the threshold.",
            "output": "low_warning_score",
            "threshold": LOW_WARNING_THRESHOLD,
        },
        "path_minutes": list(PATH_MINUTES),
        "path_limits": {
            "rule": "Show no path unless a dose is at most newest_dose_seconds before `at`, no "
            "dose of unknown kind is under history_seconds before it, and the bolus and carbs "
            "inputs sum to at most most_units and most_carbs_g. Show none while the rate of a "
            "pump that usually reports it is unknown. The insulin_warning rule holds regardless.",
            "newest_dose_seconds": insulin_notes.DOSES_NEEDED_SECONDS,
            "most_units": insulin_notes.MOST_UNITS,
            "most_carbs_g": insulin_notes.MOST_CARBS_G,
        },
        "insulin_warning": {
            "rule": "Warn when the named output is at or above the threshold. Run the file when a "
            "dose or meal is logged, as well as at each reading.",
            "output": "insulin_warning_score",
            "threshold": INSULIN_WARNING_THRESHOLD,
        },
        "example": _worked_example(tflite),
    }


def _tensors(widths: dict[str, int], meanings: dict[str, tuple[str, str]]) -> dict[str, Any]:
    return {
        name: {"shape": [1, widths[name]], "type": "float32", "unit": unit, "rule": rule}
        for name, (unit, rule) in meanings.items()
    }


def _worked_example(tflite: bytes) -> dict[str, Any]:
    """Made-up data that meets each rule: a short history, a gap, a late meal, a rate that ends."""
    at = parse_time("2026-07-01T12:02:00Z")
    ages = np.array([88, 83, 78, 72, 67, 42, 37, 32, 27, 22, 17, 12, 7, 2])
    mg_dl = np.array([162.0, 165, 164, 160, 157, 136, 131, 127, 120, 115, 111, 104, 99, 95])
    meals = [Meal(at - 150 * MINUTE, 45.0), Meal(at - MINUTE, 10.0)]
    doses = [
        Dose(at - 600 * MINUTE, DoseKind.BASAL_RATE, units_per_hour=0.8),
        Dose(at - 155 * MINUTE, DoseKind.BOLUS, units=4.5),
        Dose(at - 100 * MINUTE, DoseKind.LONG_ACTING, units=12.0),
        Dose(at - 40 * MINUTE, DoseKind.BASAL_RATE, units_per_hour=0.4, duration_minutes=30.0),
    ]
    record = Record(ZoneInfo("Europe/London"), at - ages * MINUTE, mg_dl, doses, meals)
    fed = inputs.build_inputs(record, np.array([len(ages) - 1]), np.array([at]))
    return {
        "at": format_time(at),
        "timezone": record.zone.key,
        **as_api_lists(record),
        "inputs": _rounded(fed),
        "outputs": _rounded(Runtime(tflite).run(fed)),
        "tolerance": 0.01,
    }


def as_api_lists(record: Record) -> dict[str, list[dict[str, Any]]]:
    readings = zip(record.reading_times.tolist(), record.reading_mg_dl.tolist(), strict=True)
    return {
        "readings": [{"time": format_time(time), "value": value} for time, value in readings],
        "meals": [{"time": format_time(m.time), "carbs_g": m.carbs_g} for m in record.meals],
        "doses": [_dose_json(dose) for dose in record.doses],
    }


def _dose_json(dose: Dose) -> dict[str, Any]:
    amounts = {key: getattr(dose, key) for key in ("units", "units_per_hour", "duration_minutes")}
    given = {key: amount for key, amount in amounts.items() if amount is not None}
    return {"time": format_time(dose.time), "kind": dose.kind.value, **given}


def _rounded(arrays: inputs.Arrays) -> dict[str, Any]:
    return {name: x.astype(np.float64).round(4).tolist() for name, x in arrays.items()}
