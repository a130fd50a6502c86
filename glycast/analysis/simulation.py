"""Made-up glucose, meals and insulin for the demo. Plausible to look at; no model of the body."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glycast.domain.entries import Dose, DoseKind, Meal, Reading
from glycast.domain.time import DAY, HOUR, MINUTE, Instant, utc_midnight

STEP_SECONDS = 5 * MINUTE
_MEAL_HOURS_AND_CARBS_G = ((7.5, 40), (12.75, 55), (19, 65))
_GRAMS_PER_UNIT = 10
_MG_DL_PER_GRAM = 3.2
_SENSOR_RANGE_MG_DL = (40, 400)


@dataclass(frozen=True)
class Habit:
    usual_mg_dl: float
    # The spread of each bolus around the one that would match its meal, as a share of it.
    dosing_error: float
    seed: int


@dataclass(frozen=True)
class Simulated:
    readings: list[Reading]
    meals: list[Meal]
    doses: list[Dose]


def simulate(habit: Habit, start: Instant, end: Instant) -> Simulated:
    random = np.random.default_rng(habit.seed)
    times = np.arange(start, end, STEP_SECONDS)
    glucose = habit.usual_mg_dl + 12 * np.sin(2 * np.pi * (times % DAY) / DAY)
    meals, doses = [], []
    for day in range(utc_midnight(start), end, DAY):
        for hour, usual_g in _MEAL_HOURS_AND_CARBS_G:
            time = day + round((hour + random.normal(0, 0.5)) * 60) * MINUTE
            carbs_g = round(usual_g * random.lognormal(0, 0.25))
            units = (
                round(2 * carbs_g / _GRAMS_PER_UNIT * random.lognormal(0, habit.dosing_error)) / 2
            )
            meals.append(Meal(time, carbs_g))
            doses.append(Dose(time - 5 * MINUTE, DoseKind.BOLUS, units))
            rise = carbs_g * _share_acted(times - time, 0.5 * HOUR)
            fall = units * _GRAMS_PER_UNIT * _share_acted(times - time, 1.0 * HOUR)
            # Whatever a bolus missed by is put right over the following hours.
            fading = 1 - _share_acted(times - time, 3 * HOUR)
            glucose += _MG_DL_PER_GRAM * (rise - fall) * fading
    wander = np.convolve(random.normal(0, 4.5, times.size + 35), np.hanning(36), "valid")
    sensed = np.clip(glucose + wander + random.normal(0, 1.2, times.size), *_SENSOR_RANGE_MG_DL)
    return Simulated(list(map(Reading, times.tolist(), sensed.round().tolist())), meals, doses)


def _share_acted(elapsed_seconds: NDArray[np.int64], peak_seconds: float) -> NDArray[np.float64]:
    scaled = np.maximum(elapsed_seconds, 0) / peak_seconds
    return 1 - (1 + scaled) * np.exp(-scaled)
