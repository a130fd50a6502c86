"""Episodes of low and high glucose, after the 2023 consensus."""

from enum import StrEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glycast.analysis.bands import IN_RANGE, VERY_HIGH, VERY_LOW, Band, cut_below
from glycast.analysis.trace import Trace
from glycast.domain.time import MINUTE, Instant

Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

# Three five-minute readings are 15 minutes even when the sensor's clock drifts.
_DRIFT_SECONDS = 30
_SUSTAINED_SECONDS = 15 * MINUTE - _DRIFT_SECONDS
_EXTENDED_LOW_SECONDS = 120 * MINUTE + _DRIFT_SECONDS
_EXTENDED_HIGH_SECONDS = 90 * MINUTE - _DRIFT_SECONDS
_EXTENDED_HIGH_WITHIN_SECONDS = 120 * MINUTE - _DRIFT_SECONDS
# An episode is not taken to go on through a longer silence.
_LONGEST_SILENCE_SECONDS = 45 * MINUTE


class EpisodeKind(StrEnum):
    """The severer kinds count as `LOW` or `HIGH` too."""

    LOW = "low"
    VERY_LOW = "very_low"
    EXTENDED_LOW = "extended_low"
    HIGH = "high"
    VERY_HIGH = "very_high"
    EXTENDED_HIGH = "extended_high"


class Episode(NamedTuple):
    start: Instant
    end: Instant
    extreme_mg_dl: float

    @property
    def minutes(self) -> float:
        return (self.end - self.start) / MINUTE


def low_episodes(trace: Trace, target: Band = IN_RANGE) -> dict[EpisodeKind, list[Episode]]:
    low = _Runs(trace, is_under(trace, target.start), np.minimum)
    very_low = _Runs(trace, is_under(trace, VERY_LOW.stop), np.minimum)
    return {
        EpisodeKind.LOW: low.lasting(_SUSTAINED_SECONDS),
        EpisodeKind.VERY_LOW: very_low.lasting(_SUSTAINED_SECONDS),
        EpisodeKind.EXTENDED_LOW: low.lasting(_EXTENDED_LOW_SECONDS),
    }


def high_episodes(trace: Trace, target: Band = IN_RANGE) -> dict[EpisodeKind, list[Episode]]:
    is_very_high = ~is_under(trace, VERY_HIGH.start)
    high = _Runs(trace, ~is_under(trace, target.stop), np.maximum)
    return {
        EpisodeKind.HIGH: high.lasting(_SUSTAINED_SECONDS),
        EpisodeKind.VERY_HIGH: _Runs(trace, is_very_high, np.maximum).lasting(_SUSTAINED_SECONDS),
        EpisodeKind.EXTENDED_HIGH: high.starting_at(_extended_high_onsets(trace, is_very_high)),
    }


def is_under(trace: Trace, whole_mg_dl: int | None) -> Mask:
    assert whole_mg_dl
    return trace.mg_dl < cut_below(whole_mg_dl)


def _extended_high_onsets(trace: Trace, is_very_high: Mask) -> Indices:
    indices = np.flatnonzero(is_very_high)
    times, before = trace.times[indices], np.append(0, trace.seconds[indices].cumsum())
    window_ends = np.searchsorted(times, times + _EXTENDED_HIGH_WITHIN_SECONDS)
    is_onset: Mask = before[window_ends] - before[:-1] >= _EXTENDED_HIGH_SECONDS
    return indices[is_onset]


class _Runs:
    """A trace cut into runs of readings on one side of a threshold."""

    def __init__(self, trace: Trace, is_beyond: Mask, extreme: np.ufunc) -> None:
        self._trace, self._extreme = trace, extreme
        after_silence = np.diff(trace.times, prepend=0) > _LONGEST_SILENCE_SECONDS
        after_silence[:1] = True
        self._starts = np.flatnonzero(after_silence | np.diff(is_beyond, prepend=False))
        self._stops = np.append(self._starts[1:], len(trace))
        self._seconds = np.add.reduceat(trace.seconds, self._starts)
        self._is_beyond = is_beyond[self._starts]
        recovered = ~self._is_beyond & (self._seconds >= _SUSTAINED_SECONDS)
        # Runs with no recovery or silence between them are one excursion.
        self._excursions = (recovered | after_silence[self._starts]).cumsum()

    def lasting(self, seconds: int) -> list[Episode]:
        return self.starting_at(self._starts[self._is_beyond & (self._seconds >= seconds)])

    def starting_at(self, onsets: Indices) -> list[Episode]:
        """An excursion's episode runs from its first onset to its last reading beyond."""
        run_of_onset = np.searchsorted(self._starts, onsets, "right") - 1
        excursions, first = np.unique(self._excursions[run_of_onset], return_index=True)
        beyond = np.flatnonzero(self._is_beyond)
        last_runs = beyond[np.searchsorted(self._excursions[beyond], excursions, "right") - 1]
        starts, stops, trace = onsets[first], self._stops[last_runs], self._trace
        ends = trace.times[stops - 1] + trace.seconds[stops - 1]
        edges = np.column_stack([starts, stops]).ravel()
        extremes = self._extreme.reduceat(np.append(trace.mg_dl, 0), edges)[::2]
        return list(map(Episode, trace.times[starts].tolist(), ends.tolist(), extremes.tolist()))
