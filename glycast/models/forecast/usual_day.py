"""A person's usual day, as a small table by time of day.

The table is a constant in their model file, so a forecast draws on weeks without reading them. The
general model learns how far to trust it from the tables that other people had at the time.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from glycast.domain.local_clock import clock_seconds
from glycast.domain.record import Record
from glycast.domain.time import DAY
from glycast.models.forecast.inputs import SLOT_SECONDS, Instants, watched_seconds

KNOT_STEP_MINUTES = 30
KNOT_MINUTES = tuple(range(0, 1441, KNOT_STEP_MINUTES))
# Slots from now, to each of which the usual change is given.
_CHANGE_SLOTS = (-12, -4, 3, 6, 12, 18, 24)
WIDTH = len(_CHANGE_SLOTS) + 6

_SLOTS_A_DAY = DAY // SLOT_SECONDS
_KNOT_SLOTS = np.array(KNOT_MINUTES) * 60 // SLOT_SECONDS
_KEPT_EACH_DAY = 0.98
_SMOOTHING_SLOTS = 2.5
# As if this many flat days had been seen too, so that a few odd ones are no habit.
_PRIOR_DAYS = 4
_TYPICAL_MG_DL, _TYPICAL_STEP_MG_DL = 140, 4


class UsualDays:
    """The table as it stood at the start of each of a record's days, and at its end."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._days = np.unique(clock_seconds(record.reading_times, record.zone) // DAY)
        sums = self._daily_sums()
        so_far = np.zeros((len(sums), len(self._days) + 1, _SLOTS_A_DAY))
        for day in range(len(self._days)):
            so_far[:, day + 1] = so_far[:, day] * _KEPT_EACH_DAY + sums[:, day]
        self._tables = _tables(*gaussian_filter1d(so_far, _SMOOTHING_SLOTS, mode="wrap"))

    @property
    def latest(self) -> NDArray[np.float32]:
        return np.asarray(self._tables[-1])

    def known_at(self, times: Instants) -> NDArray[np.float32]:
        """A row for each reading's time, from earlier days only: its own would give it away."""
        day, seconds = np.divmod(clock_seconds(times, self._record.zone), DAY)
        knot, past = np.divmod(seconds // 60, KNOT_STEP_MINUTES)
        table, share = np.searchsorted(self._days, day), past[:, None] / KNOT_STEP_MINUTES
        before, after = self._tables[table, :, knot], self._tables[table, :, knot + 1]
        return np.asarray(before + share * (after - before), np.float32)

    def _daily_sums(self) -> NDArray[np.float64]:
        """Time watched, level, change and unrest, by day and slot."""
        times, mg_dl = self._record.reading_times, self._record.reading_mg_dl
        # Four slots reach back across the longest wait that is not a gap.
        slots = np.unique(times[:, None] // SLOT_SECONDS - np.arange(4)) * SLOT_SECONDS
        following = np.searchsorted(times, slots)
        slots = slots[watched_seconds(times)[following] > 0]
        level = np.interp(slots, times, mg_dl)
        change = level - np.interp(slots - SLOT_SECONDS, times, mg_dl)
        day, seconds = np.divmod(clock_seconds(slots, self._record.zone), DAY)
        row = np.minimum(np.searchsorted(self._days, day), len(self._days) - 1)
        cells, size = row * _SLOTS_A_DAY + seconds // SLOT_SECONDS, len(self._days) * _SLOTS_A_DAY
        series = (None, level - _TYPICAL_MG_DL, change, np.abs(change) - _TYPICAL_STEP_MG_DL)
        sums = np.array([np.bincount(cells, values, size) for values in series], np.float64)
        return sums.reshape(len(series), -1, _SLOTS_A_DAY)


def _tables(*sums: NDArray[np.float64]) -> NDArray[np.float32]:
    days, level, change, unrest = sums
    trust = 1 / (days + _PRIOR_DAYS)
    mean = level.sum(1, keepdims=True) / (days.sum(1, keepdims=True) + _SLOTS_A_DAY)
    profile = (level - mean * days) * trust / 20
    drift = np.cumsum(np.tile(change * trust, 3), axis=1)
    now = _KNOT_SLOTS + _SLOTS_A_DAY

    def ahead(series: NDArray[np.float64], slots: int) -> NDArray[np.float64]:
        return series[:, (now + slots) % _SLOTS_A_DAY]

    rows = [
        *(
            (drift[:, now + slots] - drift[:, now]) / (4 + abs(slots) / 2)
            for slots in _CHANGE_SLOTS
        ),
        ahead(profile, 0),
        ahead(profile, 12),
        ahead(unrest * trust / 1.5, 3),
        ahead(unrest * trust / 1.5, 12),
        ahead(days * trust, 0),
        np.repeat(mean / 25, len(now), axis=1),
    ]
    return np.stack(rows, axis=1).astype(np.float32)
