"""How far forecasts were from what followed."""

import numpy as np
from numpy.typing import NDArray

from glycast.domain.forecast import HORIZON_MINUTES
from glycast.models.forecast.inputs import Arrays
from glycast.models.forecast.windows import Windows

BAND_QUANTILES = (0.1, 0.9)


def errors_at(minutes: int, value: NDArray[np.float32], windows: Windows) -> NDArray[np.float64]:
    """At that horizon only, and only where a reading was measured there."""
    column = HORIZON_MINUTES.index(minutes)
    measured = ~np.isnan(windows.future[:, column])
    return np.asarray(value[measured, column] - windows.future[measured, column], np.float64)


def rmse(minutes: int, value: NDArray[np.float32], windows: Windows) -> float | None:
    errors = errors_at(minutes, value, windows)
    return float(np.sqrt(np.mean(errors**2))) if len(errors) else None


def quantile_losses(outputs: Arrays, windows: Windows) -> NDArray[np.float32]:
    """The mean pinball loss of the band's bounds and the value, in mg/dL; NaN where unmeasured."""
    quantiles = {"lower": BAND_QUANTILES[0], "value": 0.5, "upper": BAND_QUANTILES[1]}
    misses = ((windows.future - outputs[name], quantile) for name, quantile in quantiles.items())
    return np.asarray(np.mean([miss * (quantile - (miss < 0)) for miss, quantile in misses], 0))


def low_brier_score(outputs: Arrays, windows: Windows) -> float:
    return float(np.nanmean((outputs["low_probability"][:, 0] - windows.went_low) ** 2))
