"""Activities from the very file that phones download. Imports neither torch nor pandas."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.domain.forecast import ModelFile
from glycast.domain.motion import Activity, ActivitySpan, Motion
from glycast.domain.time import Instant
from glycast.models.forecast.forecaster import read_model
from glycast.models.forecast.inputs import Arrays
from glycast.models.motion import falls, inputs, smoothing
from glycast.models.motion.inputs import CLASSES, HZ, NO_UPRIGHT, Samples

GENERAL_MODEL_FOLDER = Path(__file__).parent / "general_model"
# The standard deviation of the acceleration's magnitude that parts a gait from fidgeting.
MOVING_M_S2 = 1.0
SURE_OF_WALKING = 0.8
_WALKING, _FALLING = CLASSES.index(Activity.WALKING), CLASSES.index(Activity.FALLING)


class Recognised(NamedTuple):
    # An index into `CLASSES` for each second.
    labels: NDArray[np.intp]
    # Which way was up at the latest walk, for motion that carries straight on from this.
    upright: Samples

    def spans(self, start: Instant) -> list[ActivitySpan]:
        edges = [0, *(np.flatnonzero(np.diff(self.labels)) + 1).tolist(), len(self.labels)]
        return [
            ActivitySpan(start + first, start + end, CLASSES[self.labels[first]])
            for first, end in pairwise(edges)
        ]


@cache
def general_model() -> ModelFile:
    return read_model(GENERAL_MODEL_FOLDER)


def is_moving(windows: Samples) -> NDArray[np.bool_]:
    return np.asarray(np.linalg.norm(windows[:, :, :3], axis=2).std(axis=1) > MOVING_M_S2)


def recognise(
    run: Callable[[Arrays], Arrays], motion: Motion, upright: Samples = NO_UPRIGHT
) -> Recognised:
    """`run` is a `Runtime`'s. Motion shorter than half a window is `unknown`."""
    samples = inputs.resampled(motion)
    labels = np.full(motion.seconds, smoothing.UNKNOWN)
    if motion.seconds >= inputs.HOP_SECONDS:
        starts = inputs.window_starts(len(samples))
        chances, upright = window_chances(run, inputs.cut(samples, starts), upright)
        labels = smoothing.by_second(smoothing.label_windows(chances), starts, motion.seconds)
    for impact in falls.impacts(samples):
        labels[max(impact // HZ - 1, 0) : impact // HZ + 2] = _FALLING
    return Recognised(labels, upright)


def window_chances(
    run: Callable[[Arrays], Arrays], windows: Samples, upright: Samples = NO_UPRIGHT
) -> tuple[smoothing.Chances, Samples]:
    """Moving windows go first: each walk tells the still ones after it which way is up."""
    moving, chances = is_moving(windows), np.zeros((len(windows), len(CLASSES)))

    def score(chosen: NDArray[np.bool_], uprights: Samples) -> None:
        if chosen.any():
            scores = run(inputs.build_inputs(windows[chosen], uprights[chosen]))["scores"]
            chances[chosen] = smoothing.probabilities(scores)

    score(moving, np.zeros((len(windows), 3), np.float32))
    walks = chances[:, _WALKING] >= SURE_OF_WALKING
    ups = np.vstack([upright, inputs.direction(windows[walks, :, :3].mean(axis=1))])
    score(~moving, ups[np.cumsum(walks)])
    return chances, ups[-1]
