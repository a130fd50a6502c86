"""Temporal gradient analysis: does glucose turn down after non-standard activity?"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from glycast.analysis.activity.confusion import Confusion, Scores, mean_scores
from glycast.analysis.activity.windows import Statistic, Windows
from glycast.analysis.trace import Values

Flags = NDArray[np.bool_]

FEWEST_CONSECUTIVE_DAYS = 5
SHUFFLES = 199
_ZERO = 1e-9


class Hypothesis(StrEnum):
    # A fall continues or steepens.
    H1 = "h1"
    # A rise slows or reverses.
    H2 = "h2"


class Threshold(StrEnum):
    """What must be above the person's own mean for activity to be non-standard."""

    GRADIENT = "gradient"
    LEVEL = "level"


@dataclass(frozen=True, slots=True)
class Method:
    activity: Statistic = Statistic.SD
    glucose: Statistic = Statistic.MEAN
    threshold: Threshold = Threshold.GRADIENT


@dataclass(frozen=True, slots=True)
class Outcome:
    confusion: Confusion
    # The mean scores when each day's glucose is set against another day's activity.
    shuffled: Scores
    # The share of shuffles whose MCC is at least the real one.
    p_value: float | None


@dataclass(frozen=True, slots=True)
class Gradients:
    minutes: int
    # Activity above this is non-standard.
    threshold: float | None
    non_standard: int
    outcomes: dict[Hypothesis, Outcome]


def gradient(values: Values, minutes: int) -> Values:
    """Per minute, from the window before. NaN after a gap and at the start of a day."""
    return _rounded_to_zero(np.diff(values, axis=-1, prepend=np.nan) / minutes)


def analyse(windows: Windows, method: Method, shuffles: int = SHUFFLES) -> Gradients:
    activity, glucose = windows.activity[method.activity], windows.glucose[method.glucose]
    joined = ~np.isnan(activity + glucose)
    days = joined.any(axis=1)
    activity, glucose = (np.where(joined, values, np.nan)[days] for values in (activity, glucose))
    is_gradient = method.threshold is Threshold.GRADIENT
    measure = gradient(activity, windows.minutes) if is_gradient else activity
    known = ~np.isnan(measure)
    threshold = float(measure[known].mean()) if known.any() else None
    unusual = measure - (threshold or 0) >= _ZERO
    slope = gradient(glucose, windows.minutes)
    turn = _rounded_to_zero(np.diff(slope, axis=1, append=np.nan))
    cases = {
        Hypothesis.H1: ((slope < 0) & (turn <= 0), (slope < 0) & (turn > 0)),
        Hypothesis.H2: ((slope > 0) & (turn < 0), (slope > 0) & (turn >= 0)),
    }
    # Seeded, so that asking again gives the same answer.
    orders = np.random.default_rng(0).random((shuffles, len(activity))).argsort(axis=1)
    outcomes = {
        hypothesis: _outcome((unusual, known & ~unusual), responses, orders)
        for hypothesis, responses in cases.items()
    }
    return Gradients(windows.minutes, threshold, int(unusual.sum()), outcomes)


def _outcome(
    activities: tuple[Flags, Flags], responses: tuple[Flags, Flags], orders: NDArray[np.intp]
) -> Outcome:
    # For each cell of the matrix, its count for every pairing of two days.
    pairings = np.array([a.astype(float) @ r.T for a in activities for r in responses], int)
    confusion = Confusion(*pairings.trace(axis1=1, axis2=2).tolist())
    counts = pairings[:, orders, np.arange(orders.shape[1])].sum(axis=2)
    by_chance = [Confusion(*cells).scores for cells in counts.T.tolist()]
    p_value = None
    if (mcc := confusion.scores.mcc) is not None:
        rivals = [scores.mcc for scores in by_chance if scores.mcc is not None]
        p_value = (1 + sum(rival >= mcc for rival in rivals)) / (1 + len(rivals))
    return Outcome(confusion, mean_scores(by_chance), p_value)


def _rounded_to_zero(values: Values) -> Values:
    return np.where(np.abs(values) < _ZERO, 0.0, values)
