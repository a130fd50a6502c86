"""How much someone moved, as the analyses of activity against glucose read it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.domain.time import HOUR, Instant

# A workout may last this long. A longer epoch, such as a day's total, does not say when it was.
LONGEST_EPOCH_SECONDS = 6 * HOUR


class ActivitySource(StrEnum):
    COUNTS = "counts"
    STEPS = "steps"
    # From a phone's motion.
    RECOGNISED = "recognised"


class Spans(NamedTuple):
    starts: NDArray[np.int64]
    seconds: NDArray[np.int64]

    @classmethod
    def of(cls, edges: list[tuple[Instant, Instant]]) -> "Spans":
        starts, ends = np.array(edges, np.int64).reshape(-1, 2).T
        return cls(starts, ends - starts)


@dataclass(frozen=True)
class Epochs:
    """In any order. They may overlap, as those of a phone and a watch do."""

    source: ActivitySource
    spans: Spans
    # Counts, steps or MET-minutes in each; NaN where the device recorded none.
    amounts: NDArray[np.float64]
    # Scored as rest by the device, though not as sleep.
    resting: NDArray[np.bool_]
    # Scored as sleep, or as not to be used.
    discarded: NDArray[np.bool_]
    # How many were left out as longer than `LONGEST_EPOCH_SECONDS`.
    too_long: int = 0
