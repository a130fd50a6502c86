"""What a reader finds in one file, collected row by row and settled at the end."""

import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from glycast.domain.entries import Dose, DoseKind, Entry, Event, EventKind, Meal
from glycast.domain.errors import InvalidInputError, TooLargeError
from glycast.domain.glucose import Unit, checked_mg_dl
from glycast.domain.time import DAY, MINUTE
from glycast.formats.vendors import cells
from glycast.formats.vendors.clock import Clock, Stamp
from glycast.formats.vendors.clock_changes import Floats, order_taken
from glycast.formats.vendors.contents import DeviceRows, FileContents, FoundEntry, RejectedRow
from glycast.formats.vendors.options import MAX_ENTRIES, MAX_READINGS, MOST_REJECTIONS_LISTED
from glycast.formats.vendors.placing import at_time
from glycast.formats.vendors.units import only_highs_of_mmol_l, settle_unit

_LONGEST_DEVICE = 100
# Five years of ten-day sensors are under 200. A column with more names holds something else.
_MOST_DEVICES = 1000
_LONGEST_NOTE = 2000
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(slots=True)
class Room:
    """How much more an upload may hold, over all its files."""

    readings: int = MAX_READINGS
    entries: int = MAX_ENTRIES
    devices: int = _MOST_DEVICES

    def take_readings(self, count: int) -> None:
        self.readings -= count
        if self.readings < 0:
            raise TooLargeError(f"An import takes at most {MAX_READINGS:,} readings.")


@dataclass
class Findings:
    """Until `settled`, the `time` of each entry is a `Stamp` of this clock."""

    name: str
    format: str
    clock: Clock
    given_unit: Unit | None
    # The unit that the patient reads.
    own_unit: Unit
    room: Room
    # The row being read, and the device that it names.
    row: int = 0
    device: str = ""
    sensor_range_mg_dl: tuple[float, float] = (40, 400)
    counters: "array[float]" = field(default_factory=lambda: array("d"))
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.stated_unit: Unit | None = None
        self._stamps, self._values, self._rows = array("q"), array("d"), array("i")
        self._device_numbers, self._device_of = {"": 0}, array("H")
        self._ranks: dict[int, str] = {}
        self._entries: list[tuple[int, FoundEntry]] = []
        self._rejected: list[RejectedRow] = []
        self._rejected_count = 0
        self._left_out: Counter[str] = Counter()

    def state_unit(self, unit: Unit | None) -> None:
        if self.stated_unit and unit and unit is not self.stated_unit:
            raise InvalidInputError(f"Row {self.row}: the unit changes within the file.")
        self.stated_unit = unit or self.stated_unit

    def reading(self, stamp: Stamp, value: float) -> None:
        self.room.take_readings(1)
        self._stamps.append(stamp)
        self._values.append(value)
        self._rows.append(self.row)
        self._device_of.append(
            self._device_numbers.get(self.device) or self._number_of(self.device)
        )

    def readings(
        self, rows: Sequence[int], stamps: list[Stamp], values: list[float], devices: list[str]
    ) -> None:
        self.room.take_readings(len(stamps))
        self._stamps.fromlist(stamps)
        self._values.fromlist(values)
        self._rows.extend(rows)
        for device, run in groupby(devices):
            self._device_of.fromlist([self._number_of(device)] * len(list(run)))

    def rank_device(self, rank: str) -> None:
        """Devices are stored, and so followed, in order of rank, or else as the file meets them."""
        self._ranks.setdefault(self._number_of(self.device), rank)

    def _number_of(self, device: str) -> int:
        if device not in self._device_numbers and self.room.devices:
            self.room.devices -= 1
            self._device_numbers[device] = len(self._device_numbers)
        return self._device_numbers.get(device, 0)

    def add(self, entry: Entry, own_id: str | None = None) -> None:
        self.room.entries -= 1
        if self.room.entries < 0:
            raise TooLargeError(f"An import takes at most {MAX_ENTRIES:,} other entries.")
        self._entries.append((self._number_of(self.device), FoundEntry(self.row, entry, own_id)))

    # One bad cell does not lose the others of its row, so these reject it themselves.

    def meal(self, stamp: Stamp, carbs: str, heading: str = "") -> None:
        if not (amount := self._amount(carbs, "carbs")):
            return
        if cells.is_in_exchanges(heading):
            self.leave_out("meals in exchanges, whose grams the file does not give")
        else:
            self.add(Meal(stamp, amount))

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
            return self.reject("unit: the meter's value has none; choose the unit and import again")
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

    def leave_out(self, what: str, count: int = 1) -> None:
        self._left_out[what] += count

    def reject(self, reason: str) -> None:
        self._rejected_count += 1
        if len(self._rejected) < MOST_REJECTIONS_LISTED:
            self._rejected.append(RejectedRow(self.row, reason))

    def settled(self) -> FileContents:
        """Raises if the date order or the unit is in doubt."""
        self.clock.settle()
        unit, mg_dl = self._in_mg_dl()
        return FileContents(
            *(self.name, self.format, list(self._devices(mg_dl))),
            unit=unit,
            date_order=self.clock.date_order,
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

    def _devices(self, mg_dl: Floats) -> Iterator[DeviceRows]:
        times, is_local = self.clock.walls(np.asarray(self._stamps, np.int64))
        del self._stamps
        # A device's local times and its instants are kept apart, each under a key of its own.
        keys = np.asarray(self._device_of, np.uint16) * 2 + is_local
        rows, counters = np.asarray(self._rows, np.int32), np.asarray(self.counters, np.float64)
        entries = self._entries_by_key()
        names = [" ".join(storable(name).split()) for name in self._device_numbers]
        used = sorted({*np.flatnonzero(np.bincount(keys)).tolist(), *entries})
        for key in sorted(used, key=lambda key: self._ranks.get(key // 2, "")):
            # A slice spares a copy of every array in the usual case.
            own = slice(None) if (is_own := keys == key).all() else np.flatnonzero(is_own)
            device = DeviceRows(
                *(self.name, self.format, names[key // 2][:_LONGEST_DEVICE], bool(key % 2)),
                *(times[own], mg_dl[own], rows[own], entries.get(key, [])),
            )
            has_counters = len(counters) and len(device.times)
            order = order_taken(device.times, counters[own] if has_counters else None)
            yield device.only(order, device.entries)

    def _entries_by_key(self) -> dict[int, list[FoundEntry]]:
        stamps = np.array([found.entry.time for _, found in self._entries], np.int64)
        times, is_local = self.clock.walls(stamps)
        by_key: dict[int, list[FoundEntry]] = {}
        for (device, found), time, local in zip(
            self._entries, times.tolist(), is_local.tolist(), strict=True
        ):
            settled = found._replace(entry=at_time(found.entry, time))
            by_key.setdefault(device * 2 + local, []).append(settled)
        return by_key


def storable(text: str) -> str:
    """Without NUL, which PostgreSQL refuses, and the escapes that take over a terminal."""
    text = unicodedata.normalize("NFC", _CONTROLS.sub("", text).strip()[:_LONGEST_NOTE])
    return text.encode(errors="replace").decode()
