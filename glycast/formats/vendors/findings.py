"""What a reader finds in one file, collected row by row and settled at the end."""

import re
import unicodedata
from array import array
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from glycast.domain.entries import Dose, DoseKind, Entry, Event, EventKind, Meal
from glycast.domain.errors import InvalidInputError, TooLargeError
from glycast.domain.glucose import Unit, checked_mg_dl
from glycast.domain.time import DAY, MINUTE
from glycast.formats.vendors import cells
from glycast.formats.vendors.clock import Clock, Ints, Stamp
from glycast.formats.vendors.clock_changes import Floats, instants_of, place_readings
from glycast.formats.vendors.options import (
    MAX_ENTRIES,
    MAX_READINGS,
    MOST_REJECTIONS_LISTED,
    DateOrder,
)
from glycast.formats.vendors.units import only_highs_of_mmol_l, settle_unit

_LONGEST_NOTE = 2000
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")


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
class FileContents:
    name: str
    format: str
    # The readings, oldest first, with the row of each.
    times: Ints
    mg_dl: Floats
    rows: NDArray[np.int32]
    entries: list[FoundEntry]
    unit: Unit | None
    date_order: DateOrder | None
    has_local_times: bool
    rejected: list[RejectedRow]
    rejected_count: int
    left_out: Counter[str]
    notes: list[str]


@dataclass(slots=True)
class Room:
    """How much more an upload may hold, over all its files."""

    readings: int = MAX_READINGS
    entries: int = MAX_ENTRIES


@dataclass
class Findings:
    """Until `settled`, the `time` of each entry is a `Stamp` of this clock."""

    name: str
    format: str
    clock: Clock
    given_unit: Unit | None
    room: Room
    row: int = 0
    sensor_range_mg_dl: tuple[float, float] = (40, 400)
    counters: "array[float]" = field(default_factory=lambda: array("d"))
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.stated_unit: Unit | None = None
        self._stamps, self._values, self._rows = array("q"), array("d"), array("i")
        self._entries: list[FoundEntry] = []
        self._rejected: list[RejectedRow] = []
        self._rejected_count = 0
        self._left_out: Counter[str] = Counter()

    def state_unit(self, unit: Unit | None) -> None:
        if self.stated_unit and unit and unit is not self.stated_unit:
            raise InvalidInputError(f"Row {self.row}: the unit changes within the file.")
        self.stated_unit = unit or self.stated_unit

    def reading(self, stamp: Stamp, value: float) -> None:
        self.room.readings -= 1
        if self.room.readings < 0:
            raise TooLargeError(f"An import takes at most {MAX_READINGS:,} readings.")
        self._stamps.append(stamp)
        self._values.append(value)
        self._rows.append(self.row)

    def add(self, entry: Entry, own_id: str | None = None) -> None:
        self.room.entries -= 1
        if self.room.entries < 0:
            raise TooLargeError(f"An import takes at most {MAX_ENTRIES:,} other entries.")
        self._entries.append(FoundEntry(self.row, entry, own_id))

    # One bad cell does not lose the others of its row, so these reject it themselves.

    def meal(self, stamp: Stamp, carbs_g: str) -> None:
        if grams := self._amount(carbs_g, "carbs"):
            self.add(Meal(stamp, grams))

    def dose(self, stamp: Stamp, kind: DoseKind, units: str) -> None:
        if amount := self._amount(units, "insulin"):
            self.add(Dose(stamp, kind, amount))

    def ketones(self, stamp: Stamp, mmol_l: str) -> None:
        if (value := self._amount(mmol_l, "ketones")) is not None:
            self.add(Event(stamp, EventKind.KETONES, ketones_mmol_l=value))

    def meter(self, stamp: Stamp, text: str, unit: Unit | None) -> None:
        if (value := self._amount(text, "meter glucose")) is None:
            return None
        if not (unit := unit or self.given_unit):
            return self.reject("unit: the meter's value has none; set the import's unit")
        try:
            self.add(Event(stamp, EventKind.METER_GLUCOSE, checked_mg_dl(value, unit)))
        except ValueError as error:
            self.reject(str(error))

    def _amount(self, text: str, field: str) -> float | None:
        try:
            return cells.amount(text, field) if text.strip() else None
        except ValueError as error:
            self.reject(str(error))
            return None

    def basal_rate(self, stamp: Stamp, units_per_hour: float, minutes: float | None) -> None:
        minutes = minutes and round(min(minutes, DAY / MINUTE), 2)
        self.add(Dose(stamp, DoseKind.BASAL_RATE, None, round(units_per_hour, 4), minutes))

    def note(self, stamp: Stamp, text: str) -> None:
        if text := storable(text):
            self.add(Event(stamp, EventKind.NOTE, text=text))

    def leave_out(self, what: str) -> None:
        self._left_out[what] += 1

    def reject(self, reason: str) -> None:
        self._rejected_count += 1
        if len(self._rejected) < MOST_REJECTIONS_LISTED:
            self._rejected.append(RejectedRow(self.row, reason))

    def settled(self, zone: ZoneInfo) -> FileContents:
        """Raises if the date order or the unit is in doubt."""
        self.clock.settle()
        unit, mg_dl = self._in_mg_dl()
        times, has_local_readings = self._reading_times(mg_dl, zone)
        has_local_entries = self._settle_entries(zone)
        order = np.argsort(times, kind="stable")
        rows = np.asarray(self._rows, np.int32)
        return FileContents(
            *(self.name, self.format, times[order], mg_dl[order], rows[order], self._entries),
            unit=unit,
            date_order=self.clock.date_order,
            has_local_times=has_local_readings or has_local_entries,
            rejected=self._rejected,
            rejected_count=self._rejected_count,
            left_out=self._left_out,
            notes=self.notes,
        )

    def _in_mg_dl(self) -> tuple[Unit | None, Floats]:
        values = np.asarray(self._values, np.float64)
        if not len(values):
            return None, values
        unit = settle_unit(values, self.stated_unit, self.given_unit)
        if unit is Unit.MG_DL and self._rejected_count and only_highs_of_mmol_l(values):
            raise InvalidInputError(
                "The values look like mmol/L, but this format holds mg/dL. "
                f"Row {self._rejected[0].row}: {self._rejected[0].reason}"
            )
        lowest, highest = self.sensor_range_mg_dl
        is_low, is_high = values == cells.LOW, values == cells.HIGH
        # In place, as below: five years of readings are 21 MB for each array.
        np.clip(values, -1e6, 1e6, out=values)
        values *= unit.mg_dl_each
        values[is_low], values[is_high] = lowest, highest
        return unit, values.round(2, out=values)

    def _reading_times(self, mg_dl: Floats, zone: ZoneInfo) -> tuple[Ints, bool]:
        times, is_local = self.clock.walls(np.asarray(self._stamps, np.int64))
        del self._stamps
        if not is_local.any():
            return times, False
        # A slice spares two copies of every array in the usual case.
        local = slice(None) if is_local.all() else is_local
        counters = np.asarray(self.counters, np.float64)[local] if self.counters else None
        faces = times[local]
        disagreements = place_readings(faces, mg_dl[local], counters, zone)
        times[local] = faces
        if disagreements:
            self.notes.append(
                f"The device's clock does not follow {zone.key} time at "
                f"{disagreements[0]:%Y-%m-%d %H:%M} ({len(disagreements)} such in all), so two "
                "runs of readings overlap there. If the device was in another zone, undo this "
                "import and repeat it with timezone set."
            )
        return times, True

    def _settle_entries(self, zone: ZoneInfo) -> bool:
        stamps = np.array([found.entry.time for found in self._entries], np.int64)
        times, is_local = self.clock.walls(stamps)
        times[is_local] = instants_of(times[is_local], zone)
        for index, time in enumerate(times.tolist()):
            row, entry, own_id = self._entries[index]
            self._entries[index] = FoundEntry(row, replace(entry, time=time), own_id)
        return bool(is_local.any())


def storable(text: str) -> str:
    """Without NUL, which PostgreSQL refuses, and the escapes that take over a terminal."""
    text = unicodedata.normalize("NFC", _CONTROLS.sub("", text).strip()[:_LONGEST_NOTE])
    return text.encode(errors="replace").decode()
