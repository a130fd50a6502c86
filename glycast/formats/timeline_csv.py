"""Readings and entries as CSV, a line each. `vendors.own_csv` reads it back.

Years of them are millions of lines, but few differ in anything except their time. So times are
written as whole arrays, and the rest of a line once for each value.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from glycast.domain.entries import ActivityEpoch, Dose, Entry, Meal, Reading, Sleep
from glycast.domain.glucose import Unit
from glycast.domain.local_clock import clock_seconds
from glycast.domain.series import Series
from glycast.domain.time import DAY, MINUTE
from glycast.formats import csv_rows

READING_COLUMNS = ("glucose", "unit")
TIMELINE_COLUMNS = (
    *("kind", "glucose", "unit", "carbs_g", "protein_g", "fat_g", "insulin_units"),
    *("units_per_hour", "duration_minutes", "brand", "ketones_mmol_l"),
    *("steps", "counts", "heart_rate", "text", "status", "target_low", "target_high"),
)


def csv_chunks(
    columns: Sequence[str], stretches: Iterable[Sequence[Series]], zone: ZoneInfo, unit: Unit
) -> Iterator[bytes]:
    """Oldest first; at one time, in the order of a stretch's series."""

    def line_ends(series: Series) -> NDArray[np.object_]:
        lines = csv_rows.lines(columns, (_cells(item, unit) for item in series.items))
        return np.array(lines, object)[series.which]

    yield csv_rows.heading(("time", "local_time", *columns))
    for stretch in stretches:
        times = np.concatenate([series.times for series in stretch])
        order = times.argsort(kind="stable")
        pieces = np.empty((len(times), 2), object)
        pieces[:, 0] = _line_starts(times[order], zone)
        pieces[:, 1] = np.concatenate([line_ends(series) for series in stretch])[order]
        yield b"".join(pieces.ravel().tolist())


def _line_starts(times: NDArray[np.int64], zone: ZoneInfo) -> NDArray[np.bytes_]:
    in_utc = _dates_and_times(times, b'"%sT', b'Z",')
    starts: NDArray[np.bytes_] = in_utc + _dates_and_times(
        clock_seconds(times, zone), b'"%s ', b'",'
    )
    return starts


def _dates_and_times(seconds: NDArray[np.int64], date: bytes, end: bytes) -> NDArray[np.bytes_]:
    days, day_of = np.unique(seconds // DAY, return_inverse=True)
    dates = np.array([date % day for day in days.astype("datetime64[D]").astype("S10")], "S12")
    texts: NDArray[np.bytes_] = dates[day_of] + _times_of_day()[seconds % DAY] + end
    return texts


@cache
def _times_of_day() -> NDArray[np.bytes_]:
    minutes = np.array([b"%02d:%02d:" % divmod(minute, 60) for minute in range(DAY // MINUTE)])
    return np.ravel(minutes[:, None] + np.array([b"%02d" % second for second in range(MINUTE)]))


def _cells(item: Reading | Entry, unit: Unit) -> dict[str, Any]:
    if isinstance(item, Reading):
        return {"kind": "reading", "glucose": unit.from_mg_dl(item.mg_dl), "unit": unit}
    cells = {name: getattr(item, name) for name in item.__slots__}
    match item:
        case Meal():
            return cells | {"kind": "meal", "text": item.description}
        case Dose():
            return cells | {"kind": f"insulin_{item.kind}", "insulin_units": item.units}
        case ActivityEpoch():
            return cells | {"kind": "activity", "duration_minutes": round(item.seconds / MINUTE, 2)}
        case Sleep():
            minutes = round((item.end - item.time) / MINUTE, 2)
            return {"kind": "sleep", "duration_minutes": minutes}
    in_mg_dl = {"glucose": item.mg_dl, "target_low": item.target_low_mg_dl}
    in_mg_dl["target_high"] = item.target_high_mg_dl
    glucose = {name: unit.from_mg_dl(mg_dl) for name, mg_dl in in_mg_dl.items() if mg_dl}
    return cells | glucose | {"unit": unit} if glucose else cells
