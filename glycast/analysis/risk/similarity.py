"""Active Sense's score: the mean cosine between a person and each of a cohort's patients."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from glycast.domain.motion import Activity
from glycast.domain.risk import DIMENSIONS, Answers, Sex, Traits

_BAND_EDGES_PERCENT = (35, 75)
_LOW_MMHG, _HIGH_MMHG = (90, 60), (140, 90)
_ACTIVITIES = {
    **{name: (Activity(name),) for name in DIMENSIONS if name in tuple(Activity)},
    "urination": (Activity.TOILET,),
    "stairs": (Activity.WALKING_UPSTAIRS, Activity.WALKING_DOWNSTAIRS),
}


class Band(StrEnum):
    LOW = "low"
    MODERATE = "moderate"
    HIGH = "high"


class Similarity(NamedTuple):
    percent: float
    band: Band
    # Those that both the person and the cohort have.
    dimensions: list[str]
    cohort_size: int


def band_of(percent: float) -> Band:
    """Both edges are moderate, whichever way the last bit of a float falls."""
    low, high = _BAND_EDGES_PERCENT
    percent = round(percent, 6)
    return Band.LOW if percent < low else Band.HIGH if percent > high else Band.MODERATE


def similarity(person: Traits, cohort: Sequence[Traits]) -> Similarity | None:
    """None if no cosine is defined, as when the person is at the cohort's minimum throughout."""
    shared = [d for d in DIMENSIONS if d in person and any(d in patient for patient in cohort)]
    if not shared:
        return None
    values = np.array([[each.get(d, np.nan) for d in shared] for each in (person, *cohort)], float)
    lowest, highest = np.nanmin(values[1:], axis=0), np.nanmax(values[1:], axis=0)
    scaled = np.clip((values - lowest) / np.where(highest > lowest, highest - lowest, np.inf), 0, 1)
    # What a patient lacks is left out of both vectors.
    theirs, own = np.nan_to_num(scaled[1:]), scaled[0] * ~np.isnan(scaled[1:])
    lengths = np.linalg.norm(own, axis=1) * np.linalg.norm(theirs, axis=1)
    if not lengths.any():
        return None
    percent = 100 * float(np.mean((own * theirs).sum(axis=1)[lengths > 0] / lengths[lengths > 0]))
    return Similarity(percent, band_of(percent), shared, len(cohort))


def traits_of(answers: Answers, minutes_a_day: Mapping[Activity, float] | None = None) -> Traits:
    """Measured minutes go before reported ones. They hold only what the recogniser can name."""
    share = answers.family_history if answers.relatives_share is None else answers.relatives_share
    reported = {
        "age": answers.age,
        "gender": answers.sex is Sex.MALE,
        "relatives_share": share,
        "blood_pressure": _blood_pressure(answers),
        "bmi": answers.bmi,
        "walking": _times(answers.walk_cycle_min_week, 1 / 7),
        "jogging": _times(answers.vigorous_leisure_min_week, 1 / 7),
        "sitting": answers.sedentary_min_day,
        "lying": _times(answers.sleep_hours, 60),
    }
    minutes = minutes_a_day or {}
    measured = {
        name: sum(minutes[part] for part in parts)
        for name, parts in _ACTIVITIES.items()
        if all(part in minutes for part in parts)
    }
    return {name: float(value) for name, value in reported.items() if value is not None} | measured


def _blood_pressure(answers: Answers) -> float | None:
    pressures = (answers.systolic_mmhg, answers.diastolic_mmhg)
    taken = [row for row in zip(pressures, _LOW_MMHG, _HIGH_MMHG, strict=True) if row[0]]
    if answers.hypertension or any((mmhg or 0) >= high for mmhg, _, high in taken):
        return 1.0
    if any((mmhg or 0) < low for mmhg, low, _ in taken):
        return 0.0
    return 0.5 if taken or answers.hypertension is not None else None


def _times(value: float | None, factor: float) -> float | None:
    return None if value is None else value * factor
