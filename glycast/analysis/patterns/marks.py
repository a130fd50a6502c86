"""Where lows and highs lie on the patient's clock, in several ways of looking.

Nobody knows beforehand whether a pattern is punctual or loose, mild or deep, so each of these gets
its own row of marks: a level, a moment of the episode, and how near that moment must be.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.analysis.bands import VERY_HIGH, VERY_LOW, Band, cut_below
from glycast.analysis.episodes import Mask
from glycast.analysis.periods import Period
from glycast.analysis.trace import GAP_SECONDS, Times, Trace, Values
from glycast.domain.local_clock import clock_seconds
from glycast.domain.time import DAY, MINUTE

SLOT_SECONDS = 15 * MINUTE
SLOTS = DAY // SLOT_SECONDS
_SAMPLES_PER_SLOT = 3
# An episode begins only after this long on the other side, so that wavering is one episode.
_CLEAR_SLOTS = 2
# A peak or a trough is the most extreme value within this many slots on either side.
_TURN_SLOTS = 6
_WIDTHS_IN_SLOTS = (3, 5, 9)
# Each level after the first is deeper.
_MIDDLING_LOW_MG_DL, _MIDDLING_HIGH_MG_DL = 63, 216


class Direction(StrEnum):
    LOW = "low"
    HIGH = "high"


# The least that a peak or trough stands out by, for each view of them.
_SWINGS_MG_DL = {Direction.LOW: (0, 40), Direction.HIGH: (0, 70, 110)}
# A deeper low or high matters more, and so needs less evidence.
_WEIGHT_OF_A_LEVEL = {Direction.LOW: 2, Direction.HIGH: 3}


class View(NamedTuple):
    # In whole mg/dL: the first value that is not low, or the first that is high.
    level: int
    # The moment lies within this many slots, centred on the mark.
    width: int
    # Where each such moment is, by day and slot.
    moments: Mask
    # How much its evidence counts, against the other views'.
    weight: float


@dataclass(frozen=True)
class Marks:
    """`near` is by view, day and slot; `measured` by day and slot."""

    direction: Direction
    views: list[View]
    near: NDArray[np.bool_]
    measured: Mask


class DayGrid:
    """A period's glucose by day and quarter-hour of the patient's clock. NaN is not measured."""

    def __init__(self, trace: Trace, period: Period) -> None:
        self._zone, self.days = period.zone, period.day_count
        self._origin = int(clock_seconds(np.array([period.start]), period.zone)[0]) // DAY * DAY
        # The hour that repeats when the clocks go back is taken once.
        clock = np.maximum.accumulate(self.seconds_of(trace.times))
        at = np.arange(0, self.days * DAY, SLOT_SECONDS // _SAMPLES_PER_SLOT)
        padded = np.concatenate([[-np.inf], clock, [np.inf]])
        after = np.searchsorted(padded, at)
        is_measured = (padded[after] - padded[after - 1] <= GAP_SECONDS) | (padded[after] == at)
        sampled = np.where(is_measured, np.interp(at, clock, trace.mg_dl), np.nan)
        # The median is beyond a limit only if most of the quarter-hour is.
        by_slot = np.sort(sampled.reshape(self.days, SLOTS, _SAMPLES_PER_SLOT), axis=2)
        self.mg_dl: Values = by_slot[:, :, _SAMPLES_PER_SLOT // 2]

    def seconds_of(self, times: Times) -> Times:
        """On the patient's clock, since the period's first midnight."""
        return clock_seconds(times, self._zone) - self._origin


def marks_of(grid: DayGrid, target: Band, direction: Direction) -> Marks:
    if direction is Direction.LOW:
        sign, edges = -1, {target.start, min(_MIDDLING_LOW_MG_DL, target.start or 0), VERY_LOW.stop}
    else:
        middling = max(_MIDDLING_HIGH_MG_DL, target.stop or 0)
        sign, edges = 1, {target.stop, middling, VERY_HIGH.start}
    outward = sign * grid.mg_dl
    turns = outward >= _furthest(outward, -_TURN_SLOTS, _TURN_SLOTS)
    before = _furthest(outward, -_CLEAR_SLOTS, -1)
    # How far a peak or trough stands out from what came before it and after it.
    rise = outward + _furthest(-outward, -_TURN_SLOTS, -1)
    swing = (rise + outward + _furthest(-outward, 1, _TURN_SLOTS)) / 2
    views, levels = [], sorted(filter(None, edges), key=lambda edge: sign * edge)
    for depth, level in enumerate(levels):
        is_beyond, weight = (
            outward > sign * cut_below(level),
            _WEIGHT_OF_A_LEVEL[direction] ** depth,
        )
        onsets = is_beyond & (before <= sign * cut_below(level))
        extremes = [is_beyond & turns & (swing >= least) for least in _SWINGS_MG_DL[direction]]
        views.append(View(level, 1, is_beyond, weight))
        for moments in (onsets, *extremes):
            views += [View(level, width, moments, weight) for width in _WIDTHS_IN_SLOTS]
    near = np.array([_widened(view.moments, view.width) for view in views])
    return Marks(direction, views, near, ~np.isnan(grid.mg_dl))


def _furthest(outward: Values, first: int, last: int) -> Values:
    """The largest value from `first` to `last` slots away; NaN if none was measured.

    Near midnight it looks both into the neighbouring day and round to this day's other end. Two
    days that do not join up, as when a clock is put right, then make no episode at their seam.
    """
    steps = range(first, last + 1)
    margin = max(map(abs, steps))
    flat = np.pad(outward.ravel(), margin, constant_values=np.nan)
    along = [flat[margin + step :][: outward.size].reshape(outward.shape) for step in steps]
    around = [np.roll(outward, -step, axis=1) for step in steps]
    furthest: Values = np.fmax.reduce([*along, *around])
    return furthest


def _widened(moments: Mask, width: int) -> Mask:
    counts = np.pad(moments.ravel(), (width // 2 + 1, width // 2)).cumsum(dtype=np.int32)
    return (counts[width:] > counts[:-width]).reshape(moments.shape)
