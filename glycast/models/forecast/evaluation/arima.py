"""ARIMA as a baseline. Needs the `baselines` extra."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.signal import lfilter
from statsmodels.tsa.arima.model import ARIMA

from glycast.domain.time import DAY
from glycast.models.forecast.evaluation.baselines import HORIZONS, Predictor, Values, best_on
from glycast.models.forecast.inputs import SLOT_SECONDS, Arrays
from glycast.models.forecast.windows import Windows

# One follows the trend, and the other also returns to the person's mean.
_ORDERS = ((2, 1, 1), (3, 0, 1))
_FITTED_DAYS = 14


def arima(past: Windows) -> Predictor:
    start = max(past.times[0], past.times[-1] - _FITTED_DAYS * DAY)
    grid = np.arange(start, past.times[-1] + 1, SLOT_SECONDS)
    series = np.interp(grid, past.times, past.inputs["glucose"][:, -1])
    series[past.times[np.searchsorted(past.times, grid)] - grid > 3 * SLOT_SECONDS] = np.nan
    mean = float(np.nanmean(series))
    candidates = []
    for order in _ORDERS:
        with warnings.catch_warnings(action="ignore"):
            fitted = ARIMA(series - mean, order=order, trend="n", concentrate_scale=True).fit()
        integrated = np.convolve(fitted.polynomial_ar, [1, -1] if order[1] else [1])
        candidates.append(recursion(integrated.tolist(), fitted.polynomial_ma.tolist(), mean))
    return best_on(past, candidates)


def recursion(ar: Sequence[float], ma: Sequence[float], mean: float) -> Predictor:
    """Forecasts every window at once: recover its shocks, then play them on with none added."""

    def predict(inputs: Arrays) -> Values:
        shocks = lfilter(ar, ma, inputs["glucose"] - mean)
        path = lfilter(ma, ar, np.pad(shocks, ((0, 0), (0, HORIZONS))))
        return np.asarray(path[:, -HORIZONS:] + mean, np.float32)

    return predict
