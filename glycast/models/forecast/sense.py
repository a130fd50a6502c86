"""Checks that a file's answers make sense and agree with each other. They need no torch."""

from functools import cache

import numpy as np

from glycast.domain.forecast import HORIZON_MINUTES, LOW_WARNING_THRESHOLD
from glycast.domain.glucose import LOW_MG_DL
from glycast.models.forecast.forecaster import warns_of_insulin, warns_of_low
from glycast.models.forecast.inputs import SLOTS, Arrays
from glycast.models.forecast.physiology.model import BLOCKS
from glycast.models.tflite.runtime import Runtime

TOLERANCE_MG_DL = 0.01
# The horizons that the chance of a low speaks of.
SOON = HORIZON_MINUTES.index(30) + 1
# If a quantile is under 70 that soon, a low is at least this likely.
LEAST_CHANCES = {"lower": 0.1, "value": 0.5, "upper": 0.9}

_ROUNDING = 1e-4
_HOSTILE_ROWS = 128
# What is added to an input, and the way in which that may move glucose.
_NUDGES = {"carbs": (30.0, 1), "bolus": (3.0, -1), "basal": (2.0, -1)}


class VerificationError(Exception):
    """The message names the failed check, and holds no health data."""


def require(holds: bool | np.bool_, failure: str) -> None:
    if not holds:
        raise VerificationError(failure)


def check_sense(tflite: bytes, real_inputs: Arrays | None = None) -> None:
    """On those inputs, and on made-up ones far beyond anything that a training sees."""
    runtime, inputs = Runtime(tflite), hostile_inputs()
    if real_inputs:
        inputs = {name: np.concatenate([x, real_inputs[name]]) for name, x in inputs.items()}
    before = runtime.run(inputs)
    check_agreement(before)
    rows = np.arange(len(inputs["glucose"]))
    for name, (amount, direction) in _NUDGES.items():
        more = inputs[name].copy()
        more[rows, -1 - rows % SLOTS] += amount
        after = runtime.run(inputs | {name: more})
        check_agreement(after)
        paths = ("lower", "value", "upper", "if_nothing_eaten")
        least = min(((after[path] - before[path]) * direction).min() for path in paths)
        require(least > -TOLERANCE_MG_DL, f"more {name} moves the forecast the wrong way")


def check_agreement(outputs: Arrays) -> None:
    """The band, the chance of a low, the path and both warnings must tell one story."""
    require(all(np.isfinite(x).all() for x in outputs.values()), "an output is not finite")
    lower, chance = outputs["lower"], outputs["low_probability"][:, 0]
    in_order = (lower <= outputs["value"]) & (outputs["value"] <= outputs["upper"])
    require(in_order.all(), "its quantiles cross")
    for name, least in LEAST_CHANCES.items():
        is_low = outputs[name][:, :SOON].min(1) < LOW_MG_DL
        require(
            (chance[is_low] >= least - _ROUNDING).all(), "its band is low and its chance is not"
        )
    warned = warns_of_low(outputs)
    is_likely = chance.astype(np.float64) >= LOW_WARNING_THRESHOLD
    require((warned == is_likely).all(), "its warning and its chance of a low disagree")
    require(
        (lower[warned, :SOON].min(1) < LOW_MG_DL).all(), "it warns of a low that its band denies"
    )
    path = outputs["if_nothing_eaten"][warns_of_insulin(outputs)]
    require((path.min(1) < LOW_MG_DL).all(), "it warns of insulin and its path stays up")
    above_path = lower[warns_of_insulin(outputs)] - path[:, : len(HORIZON_MINUTES)]
    require(
        (above_path <= TOLERANCE_MG_DL).all(), "it warns of insulin and its band leaves that out"
    )


@cache
def hostile_inputs(rows: int = _HOSTILE_ROWS, seed: int = 0) -> Arrays:
    """Steep falls and rises at every level, with gaps, overdoses and feasts."""
    random = np.random.default_rng(seed)

    def amounts(largest: float) -> np.typing.NDArray[np.float64]:
        given = random.random((rows, SLOTS)) < random.choice([0, 0.02, 0.1], (rows, 1))
        return np.asarray(given * largest * random.random((rows, SLOTS)) ** 4)

    steps = random.normal(random.normal(0, 5, (rows, 1)), 4, (rows, SLOTS))
    back = np.cumsum(steps[:, ::-1], 1)[:, ::-1] - steps[:, -1:]
    measured = np.arange(SLOTS - 1, -1, -1) % random.choice([1, 1, 3], (rows, 1)) == 0
    series = {
        "glucose": np.clip(40 * 10 ** random.random((rows, 1)) - back, 20, 600),
        "measured": measured,
        "carbs": amounts(200),
        "bolus": amounts(80),
        "basal": random.choice([0, 0.8, 4], (rows, BLOCKS)).repeat(SLOTS // BLOCKS, 1),
        "minute_of_day": random.integers(0, 1440, (rows, 1)),
    }
    return {name: np.asarray(values, np.float32) for name, values in series.items()}
