"""The Clarke error grid (Clarke and others, 1987)."""

import numpy as np
from numpy.typing import NDArray

ZONES = "ABCDE"
GRID_EDGE_MG_DL = 400
# The borders between zones, as (measured, forecast) corners in mg/dL.
BORDERS = (
    ((0, 70), (175 / 3, 70), (400 / 1.2, 400)),
    ((70, 0), (70, 56), (400, 320)),
    ((70, 84), (70, 400)),
    ((0, 180), (70, 180), (290, 400)),
    ((130, 0), (180, 70)),
    ((180, 0), (180, 70), (400, 70)),
    ((240, 70), (240, 180), (400, 180)),
)


def zones(measured: NDArray[np.float32], forecast: NDArray[np.float32]) -> NDArray[np.intp]:
    """An index into `ZONES` for each pair."""
    is_low, seems_low = measured < 70, forecast < 70
    seems_in_range = ~seems_low & (forecast <= 180)
    conditions = {
        "A": (is_low & seems_low) | (np.abs(forecast - measured) <= measured / 5),
        "E": (is_low & (forecast > 180)) | ((measured > 180) & seems_low),
        "D": (is_low | (measured > 240)) & seems_in_range,
        "C": (forecast > measured + 110) | (seems_low & (forecast < 1.4 * (measured - 130))),
    }
    choices = [ZONES.index(zone) for zone in conditions]
    return np.asarray(np.select(list(conditions.values()), choices, ZONES.index("B")), np.intp)
