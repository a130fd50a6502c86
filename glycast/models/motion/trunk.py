"""Gaits as a belt or a jacket would feel them, made up from mechanics: the data has only legs.

The trunk bounces, surges and nods with each step, and sways, rolls and twists with each stride.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.domain.motion import GRAVITY_M_S2, Activity
from glycast.models.motion.inputs import HZ, WINDOW_SAMPLES, Samples

Series = NDArray[np.float64]


class Gait(NamedTuple):
    """Each pair is a range."""

    label: Activity
    steps_a_second: tuple[float, float]
    # The standard deviation of the vertical acceleration.
    bounce_m_s2: tuple[float, float]
    # How large each overtone is beside the one before. A heel that strikes hard has many.
    sharpness: tuple[float, float]
    turning_rad_s: tuple[float, float]
    # How much of it to make up, beside all the real motion.
    share: float


GAITS = (
    Gait(Activity.WALKING, (1.6, 2.1), (1.2, 2.9), (0.3, 0.8), (0.1, 0.6), 0.08),
    # Upstairs and downstairs. Some people walk just so on the level, and so neither is named.
    Gait(Activity.UNKNOWN, (1.4, 1.7), (2.0, 3.0), (0.1, 0.4), (0.2, 0.6), 0.012),
    Gait(Activity.UNKNOWN, (1.6, 2.1), (3.2, 4.4), (0.4, 0.7), (0.2, 0.7), 0.012),
    Gait(Activity.JOGGING, (2.4, 3.0), (5.5, 10.0), (0.1, 0.6), (0.3, 1.2), 0.04),
    # Hopping: the flight of a run, at the pace of a walk.
    Gait(Activity.UNKNOWN, (1.4, 2.1), (6.5, 12.0), (0.1, 0.6), (0.1, 1.0), 0.012),
)
SAMPLES = 2 * WINDOW_SAMPLES
_EACH_STEP, _EACH_STRIDE = np.array([1, 2, 3, 4]), np.array([0.5, 1.5, 2.5])


def made_up(gait: Gait, rng: np.random.Generator) -> Samples:
    """One made-up body's. Up is along the first axis."""
    pace = rng.uniform(*gait.steps_a_second) * (1 + _drift(rng) * rng.uniform(0.01, 0.08))
    phase, sharpness = 2 * np.pi * np.cumsum(pace) / HZ, rng.uniform(*gait.sharpness)

    def wave(main: Series, other: Series, spread: float = np.pi) -> Series:
        # A phone on a belt sits nearer one hip, and so feels one step more than the next.
        uneven = rng.uniform(0, 0.5) * _overtones(phase, other, 0.8, np.pi, rng)
        noise = rng.uniform(0.05, 0.4) * rng.normal(size=SAMPLES)
        series = _overtones(phase, main, sharpness, spread, rng) + uneven + noise
        return np.asarray(series / series.std() * (1 + rng.uniform(0, 0.25) * _drift(rng)))

    step, stride = (_EACH_STEP, _EACH_STRIDE), (_EACH_STRIDE, _EACH_STEP)
    bounce = rng.uniform(*gait.bounce_m_s2)
    # The ground can only push, and so overtones add up to sharp peaks and shallow troughs.
    up = np.maximum(GRAVITY_M_S2 + bounce * wave(*step, spread=1), -rng.uniform(0, 3))
    level = np.array([wave(*step), wave(*stride)]) * rng.uniform(0.3, 1.2, (2, 1)) * np.sqrt(bounce)
    turn = np.array([wave(*stride), wave(*stride), wave(*step)])
    turn *= rng.uniform(*gait.turning_rad_s, (3, 1))
    return np.vstack([up, level, turn], dtype=np.float32).T


def _overtones(
    phase: Series, multiples: Series, sharpness: float, spread: float, rng: np.random.Generator
) -> Series:
    sizes = sharpness ** np.arange(len(multiples)) * rng.uniform(0.6, 1.2, len(multiples))
    series = np.cos(np.outer(phase, multiples) + rng.normal(0, spread, len(multiples))) @ sizes
    return np.asarray(series / series.std())


def _drift(rng: np.random.Generator) -> Series:
    """Wanders about zero, from second to second."""
    knots = np.arange(0, SAMPLES + HZ, HZ)
    return np.interp(np.arange(SAMPLES), knots, rng.normal(size=len(knots)))
