"""A stretch of one person's history, as the forecaster reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from glycast.domain.entries import ActivityEpoch, Dose, Meal, Sleep


@dataclass(frozen=True)
class Record:
    """Every series is oldest first."""

    zone: ZoneInfo
    reading_times: NDArray[np.int64]
    reading_mg_dl: NDArray[np.float64]
    doses: Sequence[Dose] = ()
    meals: Sequence[Meal] = ()
    activity: Sequence[ActivityEpoch] = ()
    sleep: Sequence[Sleep] = ()


@dataclass(frozen=True)
class Person:
    """Someone in a research data set. What the set does not say of them is None."""

    dataset: str
    subject: str
    diabetes_type: str | None
    cadence_minutes: int | None
    record: Record

    @property
    def name(self) -> str:
        return f"{self.dataset}/{self.subject}"
