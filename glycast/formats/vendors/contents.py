"""What a file holds once it has been read. No time zone has been applied yet."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.domain.entries import Entry
from glycast.domain.glucose import Unit
from glycast.formats.vendors.clock import Ints
from glycast.formats.vendors.clock_changes import Floats
from glycast.formats.vendors.options import DateOrder


class RejectedRow(NamedTuple):
    # The line of a table, or the place in a JSON list, from 1.
    row: int
    reason: str


class FoundEntry(NamedTuple):
    row: int
    entry: Entry
    # The app's own id, which tells two equal entries apart.
    own_id: str | None


@dataclass(slots=True)
class DeviceRows:
    """What one device says in one file."""

    file: str
    format: str
    # Empty if the file does not name it.
    device: str
    # If so, each time is what the device's clock showed, as seconds since 1970.
    is_local: bool
    # The readings in the order in which they were taken, with the row of each.
    times: Ints
    mg_dl: Floats
    rows: NDArray[np.int32]
    entries: list[FoundEntry]

    def __len__(self) -> int:
        return len(self.times) + len(self.entries)

    @property
    def entry_times(self) -> Ints:
        return np.array([found.entry.time for found in self.entries], np.int64)

    def only(self, readings: Ints | slice, entries: list[FoundEntry]) -> "DeviceRows":
        times, mg_dl, rows = self.times[readings], self.mg_dl[readings], self.rows[readings]
        return replace(self, times=times, mg_dl=mg_dl, rows=rows, entries=entries)


@dataclass(slots=True)
class FileContents:
    """One table or list of a file."""

    name: str
    format: str
    devices: list[DeviceRows]
    unit: Unit | None
    date_order: DateOrder | None
    rejected: list[RejectedRow]
    rejected_count: int
    left_out: Counter[str]
    notes: list[str]
