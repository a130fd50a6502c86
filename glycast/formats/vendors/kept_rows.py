"""A file's rows, a week at a time, in the form in which they are kept after the file has gone."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np
import orjson
from pydantic import TypeAdapter

from glycast.domain.entries import ENTRY_TYPES
from glycast.domain.time import DAY
from glycast.formats.vendors.contents import DeviceRows, FoundEntry

WEEK = 7 * DAY
_identity = attrgetter("file", "format", "device", "is_local")
_TYPE_NAMES = {kind: name for name, kind in ENTRY_TYPES.items()}


def by_week(device: DeviceRows) -> Iterator[tuple[int, DeviceRows]]:
    """Each with the number of its week since 1970."""
    weeks = device.times // WEEK
    order = np.argsort(weeks, kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(weeks[order])) + 1)
    readings = {int(weeks[run[0]]): run for run in runs if len(run)}
    entries = defaultdict(list)
    for found in device.entries:
        entries[found.entry.time // WEEK].append(found)
    for week in sorted({*readings, *entries}):
        yield week, device.only(readings.get(week, slice(0)), entries[week])


def packed(device: DeviceRows) -> bytes:
    """Deflated JSON. Times and rows are each the step from the one before, which repeats."""
    entries = [(row, _TYPE_NAMES[type(e)], e, own_id) for row, e, own_id in device.entries]
    columns = {
        "identity": _identity(device),
        "times": np.diff(device.times, prepend=0),
        "rows": np.diff(device.rows, prepend=0),
        "mg_dl_hundredths": (device.mg_dl * 100).round().astype(np.int64),
        "entries": entries,
    }
    return zlib.compress(orjson.dumps(columns, option=orjson.OPT_SERIALIZE_NUMPY), level=1)


def unpacked(kept: bytes) -> DeviceRows:
    columns = orjson.loads(zlib.decompress(kept))
    file, file_format, device, is_local = columns["identity"]
    return DeviceRows(
        *(file, file_format, device, is_local),
        times=np.cumsum(columns["times"], dtype=np.int64),
        mg_dl=np.array(columns["mg_dl_hundredths"], np.float64) / 100,
        rows=np.cumsum(columns["rows"], dtype=np.int32),
        entries=[
            FoundEntry(row, _adapter(name).validate_python(entry), own_id)
            for row, name, entry, own_id in columns["entries"]
        ],
    )


def joined(weeks: Iterable[DeviceRows]) -> Iterator[DeviceRows]:
    """The devices that `by_week` cut up."""
    for _, run in groupby(weeks, _identity):
        parts = list(run)
        yield replace(
            parts[0],
            times=np.concatenate([part.times for part in parts]),
            mg_dl=np.concatenate([part.mg_dl for part in parts]),
            rows=np.concatenate([part.rows for part in parts]),
            entries=[found for part in parts for found in part.entries],
        )


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(ENTRY_TYPES[name])
