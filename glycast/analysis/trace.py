"""Readings with the time that each stands for, so that no figure depends on a sensor's pace."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from glycast.domain.time import HOUR, MINUTE, Instant

Times: TypeAlias = NDArray[np.int64]
Values: TypeAlias = NDArray[np.float64]

USUAL_STEP_SECONDS = 5 * MINUTE
_SLOWEST_STEP_SECONDS = 15 * MINUTE
# A step half as long again as the sensor's own is a late reading; a longer one has lost a reading.
_LATENESS = 1.5
_NEIGHBOURING_STEPS = 12
# Readings this far outside a span settle the weights inside it.
CONTEXT_SECONDS = 4 * HOUR
# No line is drawn between readings further apart.
GAP_SECONDS = _LATENESS * _SLOWEST_STEP_SECONDS


@dataclass(frozen=True, slots=True)
class Trace:
    """Oldest first."""

    times: Times
    mg_dl: Values
    seconds: Times

    def __len__(self) -> int:
        return len(self.times)

    def between(self, start: Instant, end: Instant) -> "Trace":
        part = slice(*np.searchsorted(self.times, (start, end)))
        return Trace(self.times[part], self.mg_dl[part], self.seconds[part])


def weighted(times: Times, mg_dl: Values) -> Trace:
    """A reading holds until the next; before a gap, for one step of the sensor worn then."""
    if len(times) < 2:
        return Trace(times, mg_dl, np.full(len(times), USUAL_STEP_SECONDS))
    steps = np.diff(times)
    seconds = np.append(steps, np.iinfo(np.int32).max)
    doubtful = np.flatnonzero(seconds > _LATENESS * USUAL_STEP_SECONDS)
    pace = _sensor_step_seconds(steps, doubtful)
    seconds[doubtful] = np.where(seconds[doubtful] <= _LATENESS * pace, seconds[doubtful], pace)
    return Trace(times, mg_dl, seconds)


def gap_ends(times: Times) -> NDArray[np.intp]:
    """The index of each reading that follows a gap."""
    return np.flatnonzero(np.diff(times) > GAP_SECONDS) + 1


def _sensor_step_seconds(steps: Times, at: NDArray[np.intp]) -> Times:
    """The median step nearby, in whole minutes."""
    reach = min(_NEIGHBOURING_STEPS, (len(steps) - 1) // 2)
    first = np.clip(at - reach, 0, len(steps) - 2 * reach - 1)
    in_minutes = (steps + MINUTE // 2) // MINUTE * MINUTE
    nearby = in_minutes[first[:, None] + np.arange(2 * reach + 1)]
    median: Times = np.partition(nearby, reach, axis=1)[:, reach]
    # Scans cut a 15-minute sensor's steps into pieces of every length, and drag the median down.
    slow_steps = (abs(nearby - _SLOWEST_STEP_SECONDS) <= MINUTE).sum(axis=1)
    is_scanned = slow_steps > (nearby == median[:, None]).sum(axis=1)
    return np.where(is_scanned, _SLOWEST_STEP_SECONDS, median.clip(MINUTE, _SLOWEST_STEP_SECONDS))
