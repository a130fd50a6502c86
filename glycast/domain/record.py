"""A stretch of one person's history, as the forecaster reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from glycast.domain.entries import Dose, Meal


@dataclass(frozen=True)
class Record:
    """Every series is oldest first."""

    zone: ZoneInfo
    reading_times: NDArray[np.int64]
    reading_mg_dl: NDArray[np.float64]
    doses: Sequence[Dose] = ()
    meals: Sequence[Meal] = ()
