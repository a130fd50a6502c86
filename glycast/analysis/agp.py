"""The ambulatory glucose profile: percentiles of glucose by the patient's time of day."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np

from glycast.analysis.trace import Times, Trace, Values
from glycast.domain.glucose import VALID_MG_DL
from glycast.domain.local_clock import clock_seconds
from glycast.domain.time import DAY, MINUTE

_SLOT_SECONDS = 15 * MINUTE
_SLOTS = DAY // _SLOT_SECONDS
MINUTES = np.arange(_SLOTS) * _SLOT_SECONDS // MINUTE
# The days that a percentile needs. With fewer it would only retrace the most extreme of them.
PERCENTILE_NEEDS_DAYS = {5: 5, 25: 3, 50: 1, 75: 3, 95: 5}
# A slot draws on its neighbours, the nearer the more.
_NEIGHBOUR_WEIGHTS = {-2: 1, -1: 2, 0: 3, 1: 2, 2: 1}
_LEVELS = VALID_MG_DL[1] + 2


@dataclass(frozen=True, slots=True)
class Profile:
    """A value for each of `MINUTES`; NaN where the days are too few."""

    days: Times
    percentiles_mg_dl: dict[int, Values]


def profile_of(trace: Trace, zone: ZoneInfo) -> Profile:
    dated_slots = (clock_seconds(trace.times, zone) + _SLOT_SECONDS // 2) // _SLOT_SECONDS
    # Half a slot's drift must not make a 15-minute sensor miss one.
    days = np.bincount(np.unique(dated_slots) % _SLOTS, minlength=_SLOTS)
    days = np.maximum(days, np.minimum(np.roll(days, 1), np.roll(days, -1)))
    cells = dated_slots % _SLOTS * _LEVELS + trace.mg_dl.round().astype(np.int64)
    seconds = np.bincount(cells, trace.seconds, _SLOTS * _LEVELS).reshape(_SLOTS, _LEVELS)
    at_or_under = _with_neighbours(seconds.astype(np.float64)).cumsum(axis=1)
    curves = {}
    for percentile, needed_days in PERCENTILE_NEEDS_DAYS.items():
        levels = (at_or_under >= at_or_under[:, -1:] * percentile / 100).argmax(axis=1)
        curves[percentile] = np.where(days >= needed_days, levels, np.nan)
    return Profile(days, _smoothed(curves))


def _with_neighbours(by_slot: Values) -> Values:
    rolled = [weight * np.roll(by_slot, by, axis=0) for by, weight in _NEIGHBOUR_WEIGHTS.items()]
    summed: Values = np.sum(rolled, axis=0)
    return summed


def _smoothed(curves: dict[int, Values]) -> dict[int, Values]:
    """Only where every curve has all its neighbours alike, so that no two curves cross."""
    stacked = np.column_stack(list(curves.values()))
    averaged = _with_neighbours(stacked) / sum(_NEIGHBOUR_WEIGHTS.values())
    is_whole = (np.isnan(averaged) == np.isnan(stacked)).all(axis=1, keepdims=True)
    return dict(zip(curves, np.where(is_whole, averaged, stacked).T, strict=True))
