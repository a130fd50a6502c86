"""The Parkes consensus error grid for type 1 diabetes, as Pfützner and others (2013) state it."""

import numpy as np
from numpy.typing import NDArray

ZONES = "ABCDE"
# Corners as (measured, forecast) in mg/dL. Each line is where zone B, C, D or E begins.
TOO_HIGH = (
    ((0, 50), (30, 50), (140, 170), (280, 380), (430, 550)),
    ((0, 60), (30, 60), (50, 80), (70, 110), (260, 550)),
    ((0, 100), (25, 100), (50, 125), (80, 215), (125, 550)),
    ((0, 150), (35, 155), (50, 550)),
)
TOO_LOW = (
    ((50, 0), (50, 30), (170, 145), (385, 300), (550, 450)),
    ((120, 0), (120, 30), (260, 130), (550, 250)),
    ((250, 0), (250, 40), (550, 150)),
)
GRID_EDGE_MG_DL = 550


def zones(measured: NDArray[np.float32], forecast: NDArray[np.float32]) -> NDArray[np.intp]:
    """An index into `ZONES` for each pair. Values past the grid's edge count as on it."""
    measured, forecast = (np.minimum(x, GRID_EDGE_MG_DL) for x in (measured, forecast))
    crossed = [forecast > np.interp(measured, *np.transpose(line)) for line in TOO_HIGH]
    crossed += [measured > np.interp(forecast, *np.transpose(line)[::-1]) for line in TOO_LOW]
    return np.asarray(np.sum(crossed, axis=0))
