"""Classical forecasts to beat. Each is fitted to one person's past windows."""

import itertools
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from glycast.domain.forecast import HORIZON_MINUTES
from glycast.models.forecast import scores
from glycast.models.forecast.inputs import SLOTS, Arrays, take
from glycast.models.forecast.windows import Windows

# mg/dL, with a row for each window and a column for each horizon.
Values: TypeAlias = NDArray[np.float32]
Predictor: TypeAlias = Callable[[Arrays], Values]
Baseline: TypeAlias = Callable[[Windows], Predictor]

HORIZONS = len(HORIZON_MINUTES)
_RECENT_SLOTS = 24


def persistence(_past: Windows) -> Predictor:
    return lambda inputs: inputs["glucose"][:, -1:].repeat(HORIZONS, axis=1)


def ar2(_past: Windows) -> Predictor:
    """Nightscout's forecast, with its coefficients and limits."""

    def predict(inputs: Arrays) -> Values:
        path = list(np.log(inputs["glucose"][:, -2:].T / 140))
        for _ in range(HORIZONS):
            path.append(-0.723 * path[-2] + 1.716 * path[-1])
        return np.asarray(np.clip(140 * np.exp(np.column_stack(path[2:])), 36, 400), np.float32)

    return predict


def exponential_smoothing(past: Windows) -> Predictor:
    """Holt's method with a damped trend."""
    grid = itertools.product((0.6, 0.8, 1.0), (0.2, 0.4, 0.6, 0.9), (0.5, 0.6, 0.7, 0.8, 0.9))
    return best_on(past, [damped_trend(*parameters) for parameters in grid])


def damped_trend(level_gain: float, trend_gain: float, damping: float) -> Predictor:
    def predict(inputs: Arrays) -> Values:
        level, *later = inputs["glucose"][:, -_RECENT_SLOTS:].T
        trend = np.zeros_like(level)
        for glucose in later:
            surprise = level_gain * (glucose - level - damping * trend)
            level, trend = (
                level + damping * trend + surprise,
                damping * trend + trend_gain * surprise,
            )
        reach = np.cumsum(damping ** np.arange(1, HORIZONS + 1))
        return np.asarray(level[:, None] + trend[:, None] * reach, np.float32)

    return predict


def ridge(past: Windows) -> Predictor:
    """The change at each horizon, from recent glucose, treatments and the time of day."""
    columns = _ridge_columns(past.inputs)
    change = past.future - past.inputs["glucose"][:, -1:]
    penalty = 10 * np.eye(columns.shape[1])
    weights = [
        np.linalg.solve(columns[known].T @ columns[known] + penalty, columns[known].T @ y[known])
        for y, known in zip(change.T, ~np.isnan(change.T), strict=True)
    ]
    return lambda inputs: np.asarray(
        inputs["glucose"][:, -1:] + _ridge_columns(inputs) @ np.column_stack(weights), np.float32
    )


def _ridge_columns(inputs: Arrays) -> NDArray[np.float64]:
    glucose = inputs["glucose"]
    angles = inputs["minute_of_day"] * np.arange(1, 5) * 2 * np.pi / 1440
    by_half_hour = [
        inputs[name].reshape(-1, SLOTS // 6, 6).sum(2) / scale
        for name, scale in (("carbs", 30), ("bolus", 4), ("basal", 12))
    ]
    trend = np.diff(glucose[:, -_RECENT_SLOTS:]) / 6
    level = (glucose[:, -1] - 140) / 60
    constant = np.ones(len(glucose))
    return np.column_stack([trend, level, np.sin(angles), np.cos(angles), *by_half_hour, constant])


def best_on(past: Windows, candidates: list[Predictor]) -> Predictor:
    rows = slice(None, None, 1 + len(past) // 3000)
    sample = Windows(
        past.times[rows], take(past.inputs, rows), past.future[rows], past.went_low[rows]
    )
    return min(candidates, key=lambda f: scores.rmse(30, f(sample.inputs), sample) or 0)


LIGHT_BASELINES: dict[str, Baseline] = {
    "persistence": persistence,
    "AR2": ar2,
    "exponential smoothing": exponential_smoothing,
    "ridge": ridge,
}
