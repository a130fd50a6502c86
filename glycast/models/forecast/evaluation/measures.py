"""One person's errors with one method, and how sure a figure over many people is."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glycast.domain.forecast import HORIZON_MINUTES
from glycast.domain.time import MINUTE
from glycast.models.forecast.evaluation.backtest import Backtest

_RESAMPLES = 2000


class Errors(NamedTuple):
    rmse: float
    mae: float
    mse: float
    # The mean absolute difference as a share of the measured value.
    mard: float
    # How far back the readings must be moved to match the forecasts best. For persistence it is
    # the whole horizon, and the horizon less it is the notice that a forecast really gives.
    lag_minutes: float


def errors_of(test: Backtest, method: str, minutes: int) -> Errors:
    column, record = HORIZON_MINUTES.index(minutes), test.person.record
    known = ~np.isnan(test.windows.future[:, column])
    measured = test.windows.future[known, column].astype(np.float64)
    forecast = test.outputs[method]["value"][known, column]
    misses = np.abs(forecast - measured)
    lags = np.arange(minutes + 1)
    times = test.windows.times[known] + (minutes - lags[:, None]) * MINUTE
    earlier = np.interp(times, record.reading_times, record.reading_mg_dl)
    # Variance and not squared error, so that a constant bias is not taken for a lag.
    lag = lags[np.argmin(np.var(earlier - forecast, axis=1))]
    mse = float(np.mean(misses**2))
    return Errors(
        mse**0.5, float(misses.mean()), mse, float(np.mean(misses / measured)), float(lag)
    )


def interval(
    by_person: ArrayLike, figure: Callable[..., NDArray[np.float64]] = np.asarray
) -> tuple[float, float] | None:
    """The central 95% of a figure when people are drawn again with replacement.

    `by_person` has a row for each person, and `figure` is given the mean of each column.
    """
    rows = np.asarray(by_person, np.float64).reshape(len(np.asarray(by_person)), -1)
    if len(rows) < 2:
        return None
    drawn = np.random.default_rng(0).integers(len(rows), size=(_RESAMPLES, len(rows)))
    with np.errstate(divide="ignore", invalid="ignore"):
        figures = figure(*rows[drawn].mean(axis=1).T)
    if not len(figures := figures[np.isfinite(figures)]):
        return None
    low, high = np.quantile(figures, (0.025, 0.975)).tolist()
    return low, high
