"""How far recorded forecasts were from the readings that followed."""

from collections.abc import Sequence

import numpy as np

from glycast.domain.accuracy import HorizonErrors
from glycast.domain.entries import Reading
from glycast.domain.forecast import HORIZON_MINUTES, TARGET_TOLERANCE_SECONDS, Forecast
from glycast.domain.time import MINUTE

SCORED_MINUTES = (30, 60, 120)


def errors_by_horizon(
    forecasts: Sequence[Forecast], readings: Sequence[Reading]
) -> list[HorizonErrors]:
    """Each forecast against the measured reading nearest its horizon; never an interpolated one."""
    if not forecasts or not readings:
        return []
    times, measured = np.array(readings).T
    based_on = np.array([forecast.based_on for forecast in forecasts])
    predicted = np.array([forecast.value for forecast in forecasts])
    scores = []
    for minutes in SCORED_MINUTES:
        targets = based_on + minutes * MINUTE
        nearest = np.searchsorted((times[:-1] + times[1:]) / 2, targets)
        errors = predicted[:, HORIZON_MINUTES.index(minutes)] - measured[nearest]
        errors = errors[np.abs(times[nearest] - targets) <= TARGET_TOLERANCE_SECONDS]
        if errors.size:
            mae, mse = float(np.abs(errors).mean()), float(np.square(errors).mean())
            scores.append(HorizonErrors(minutes, errors.size, mae, mse))
    return scores
