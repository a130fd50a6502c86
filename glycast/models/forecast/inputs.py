"""The model's inputs: plain series on a five-minute grid that ends at a reading.

Serving, training and backtests all build them here, and the manifest tells phones the same rules.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from glycast.domain.entries import DoseKind
from glycast.domain.local_clock import clock_seconds
from glycast.domain.record import Record
from glycast.domain.time import DAY, MINUTE

# Named tensors, with one row for each forecast.
Arrays: TypeAlias = dict[str, NDArray[np.float32]]
Instants: TypeAlias = NDArray[np.int64]
Indices: TypeAlias = NDArray[np.intp]

SLOTS = 72
SLOT_SECONDS = 5 * MINUTE
MEASURED_WITHIN_SECONDS = SLOT_SECONDS // 2
HISTORY_SECONDS = (SLOTS - 1) * SLOT_SECONDS + MEASURED_WITHIN_SECONDS
INPUT_WIDTHS = {
    "glucose": SLOTS,
    "measured": SLOTS,
    "carbs": SLOTS,
    "bolus": SLOTS,
    "basal": SLOTS,
    "minute_of_day": 1,
}

# A 15-minute sensor's reading must outlast the wait for the next one.
STALE_AFTER_SECONDS = 20 * MINUTE
# A trend needs this many recent readings, spread this far.
RECENT_SECONDS = 60 * MINUTE
FEWEST_RECENT_READINGS = 3
SHORTEST_RECENT_SPAN_SECONDS = 25 * MINUTE

# How much of a dose acts as fast as a bolus. Slow insulin is level over two hours, and a dose of
# unknown kind may be slow.
BOLUS_SHARE = {DoseKind.BOLUS: 1.0, DoseKind.PREMIXED: 0.3}

# A longer wait for the next reading is a gap, and no part of the time watched.
LONGEST_INTERVAL_SECONDS = 20 * MINUTE

_SLOT_OFFSETS = np.arange(1 - SLOTS, 1) * SLOT_SECONDS


def has_trend(times: Instants, origins: Indices) -> NDArray[np.bool_]:
    """Whether enough readings lead up to each origin, the index of a forecast's last reading."""
    newest = times[origins]
    first = times.searchsorted(newest - RECENT_SECONDS)
    numerous = origins - first >= FEWEST_RECENT_READINGS - 1
    return np.asarray(numerous & (newest - times[first] >= SHORTEST_RECENT_SPAN_SECONDS))


def watched_seconds(times: Instants) -> Instants:
    """The time since the reading before each, or 0 after a gap."""
    intervals = np.diff(times, prepend=times[:1])
    return np.where(intervals <= LONGEST_INTERVAL_SECONDS, intervals, 0)


def build_inputs(record: Record, origins: Indices, at: Instants | None = None) -> Arrays:
    """A meal or dose between an origin and its `at` counts at once, in the newest slot."""
    based_on = record.reading_times[origins]
    slots = based_on[:, None] + _SLOT_OFFSETS
    edges = np.concatenate([slots - SLOT_SECONDS, (based_on if at is None else at)[:, None]], 1)
    carbs = [(meal.time, meal.carbs_g) for meal in record.meals]
    boluses = [
        (dose.time, dose.units * BOLUS_SHARE[dose.kind])
        for dose in record.doses
        if dose.units and dose.kind in BOLUS_SHARE
    ]
    glucose, measured = _bridged_glucose(record, slots)
    series = {
        "glucose": glucose,
        "measured": measured,
        "carbs": totals_between(carbs, edges),
        "bolus": totals_between(boluses, edges),
        "basal": np.fmax(basal_rates(record, edges[:, 1:]), 0),
        "minute_of_day": clock_seconds(based_on, record.zone)[:, None] % DAY // MINUTE,
    }
    return {name: np.asarray(values, dtype=np.float32) for name, values in series.items()}


def take(arrays: Arrays, rows: Indices | slice | NDArray[np.bool_]) -> Arrays:
    return {name: values[rows] for name, values in arrays.items()}


def totals_between(amounts: list[tuple[int, float]], edges: Instants) -> NDArray[np.float64]:
    """The sum of the timed amounts after each edge, up to and including the next."""
    times, values = np.array([(-np.inf, 0.0), *amounts]).T
    so_far = values.cumsum()[times[1:].searchsorted(edges, "right")]
    return np.asarray(so_far[:, 1:] - so_far[:, :-1])


def _bridged_glucose(
    record: Record, slots: Instants
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    # No slot is later than its origin, so a bridge never rests on a reading from the future.
    times = record.reading_times
    oldest = times[times.searchsorted(slots[:, -1] - HISTORY_SECONDS)]
    held = np.maximum(slots, oldest[:, None])
    nearest = np.rint(np.interp(held, times, np.arange(len(times)))).astype(np.intp)
    measured = np.abs(times[nearest] - slots) <= MEASURED_WITHIN_SECONDS
    return np.interp(held, times, record.reading_mg_dl), measured


def basal_rates(record: Record, times: Instants) -> NDArray[np.float64]:
    """The pump's rate in U/h at each time, or NaN where none holds."""
    rates = [
        (dose.time, dose.holds_until, dose.units_per_hour or 0.0)
        for dose in record.doses
        if dose.kind is DoseKind.BASAL_RATE
    ]
    starts, ends, units_per_hour = np.array([(-np.inf, -np.inf, 0.0), *rates]).T
    latest = starts[1:].searchsorted(times, "right")
    return np.where(times < ends[latest], units_per_hour[latest], np.nan)
