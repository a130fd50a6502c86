"""Past moments of a record, each with the inputs known then and what really followed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glycast.domain.forecast import HORIZON_MINUTES, TARGET_TOLERANCE_SECONDS
from glycast.domain.glucose import LOW_MG_DL
from glycast.domain.record import Record
from glycast.domain.time import MINUTE, Instant
from glycast.models.forecast.inputs import Arrays, Indices, Instants, build_inputs, has_trend

LOW_WITHIN_SECONDS = 30 * MINUTE
_HORIZON_SECONDS = np.array(HORIZON_MINUTES) * MINUTE


@dataclass(frozen=True)
class Windows:
    """`future` is mg/dL at each horizon and `went_low` is 0 or 1; both are NaN where unmeasured."""

    times: Instants
    inputs: Arrays
    future: NDArray[np.float32]
    went_low: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.times)


def forecast_origins(record: Record, since: Instant | None = None) -> Indices:
    """The readings from which the server would have made a forecast."""
    times = record.reading_times
    origins = np.arange(0 if since is None else np.searchsorted(times, since), len(times))
    return origins[has_trend(times, origins)]


def cut_windows(record: Record, origins: Indices) -> Windows:
    return Windows(
        times=record.reading_times[origins],
        inputs=build_inputs(record, origins),
        future=_future(record, origins),
        went_low=_went_low(record, origins),
    )


def between(record: Record, start: Instant, end: Instant) -> Record:
    """The readings from `start` until before `end`, with no meal or dose from `end` on."""
    kept = slice(*np.searchsorted(record.reading_times, [start, end]))
    return Record(
        record.zone,
        record.reading_times[kept],
        record.reading_mg_dl[kept],
        [dose for dose in record.doses if dose.time < end],
        [meal for meal in record.meals if meal.time < end],
    )


def _future(record: Record, origins: Indices) -> NDArray[np.float32]:
    times = record.reading_times
    wanted = times[origins, None] + _HORIZON_SECONDS
    nearest = np.rint(np.interp(wanted, times, np.arange(len(times)))).astype(np.intp)
    measured = np.abs(times[nearest] - wanted) <= TARGET_TOLERANCE_SECONDS
    return np.where(measured, record.reading_mg_dl[nearest], np.nan).astype(np.float32)


def _went_low(record: Record, origins: Indices) -> NDArray[np.float32]:
    times = record.reading_times
    until = times[origins] + LOW_WITHIN_SECONDS
    last = np.searchsorted(times, until + TARGET_TOLERANCE_SECONDS, side="right") - 1
    lows_so_far = np.cumsum(record.reading_mg_dl < LOW_MG_DL)
    watched_to_the_end = times[last] >= until - TARGET_TOLERANCE_SECONDS
    went_low = lows_so_far[last] > lows_so_far[origins]
    return np.where(watched_to_the_end, went_low, np.nan).astype(np.float32)
