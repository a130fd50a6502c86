"""Medtronic CareLink's CSV: a section for each device, each with its own header."""

import re
from typing import NamedTuple

import numpy as np

from glycast.domain.entries import DoseKind
from glycast.domain.glucose import Unit
from glycast.domain.time import MINUTE
from glycast.formats.vendors import cells
from glycast.formats.vendors.carelink_pump import Pump
from glycast.formats.vendors.clock import Stamp
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import ABSENT, DATE_NAMES, TIME_NAMES, Header, Row
from glycast.formats.vendors.tables import Table, TableFormat

_PAST_RANGE = {"sensorreadinglow": cells.LOW, "sensorreadinghigh": cells.HIGH}
# The pump logs a finger test again when it is accepted, used for a bolus or sent to calibrate.
_SAME_TEST_SECONDS = 15 * MINUTE
_REPEATED_TEST = "further rows about one finger test"
_MARKER = re.compile(r"(insulin|meal)\s*:\s*([\d.,]+)\s*(.*)")


class _Columns(NamedTuple):
    date: int
    time: int
    sensor: int
    meter: int
    carbs: int
    exchanges: int
    marker: int
    exception: int
    meter_source: int
    wizard_status: int
    device: int


class _FingerTest(NamedTuple):
    stamp: Stamp
    row: int
    device: str
    value: str
    unit: Unit | None


def _columns(header: Header) -> _Columns:
    return _Columns(
        date=header.find(*DATE_NAMES),
        time=header.find(*TIME_NAMES),
        sensor=header.find("sensorglucose"),
        meter=header.find("bgreading"),
        carbs=header.find("bwzcarbinput", where=cells.is_in_grams),
        exchanges=header.find("bwzcarbinput", where=lambda name: not cells.is_in_grams(name)),
        marker=header.find("eventmarker"),
        exception=header.find("sensorexception"),
        meter_source=header.find("bgsource"),
        wizard_status=header.find("bwzstatus"),
        device=header.find("rawdevicetype"),
    )


def _recognises(header: Header) -> bool:
    has_time = ABSENT not in (header.find(*DATE_NAMES), header.find(*TIME_NAMES))
    is_sensor = header.has("sensorglucose") and header.find("index", "isigvalue") != ABSENT
    return has_time and (is_sensor or header.has("bolusvolumedelivered"))


class _Sections:
    def __init__(self, table: Table, found: Findings) -> None:
        self._table, self._found, self.pump = table, found, Pump(found)
        self._tests: list[_FingerTest] = []
        for row in table.header.above:
            self._name_device(row)
        self._begin(table.header)

    def _name_device(self, row: Row) -> bool:
        """Whether it is a section's title: dashes, the model, Pump or Sensor, and the serial."""
        is_title = any(cell.startswith("---") for cell in row)
        if is_title:
            self._found.device = " ".join(row[1:4:2])
        return is_title

    def _begin(self, header: Header) -> None:
        self._header, self._at = header, _columns(header)
        self._table.width = len(header.cells)
        self._found.state_unit(header.unit(self._at.sensor))
        self.pump.begin_section(header)

    def read_row(self, row: Row) -> None:
        at, found = self._at, self._found
        try:
            stamp = found.clock.stamp(f"{row[at.date]} {row[at.time]}")
        except ValueError:
            if self._name_device(row):
                return None
            if not _recognises(header := Header(row[:-1])):
                raise
            return self._begin(header)
        found.device = row[at.device] or found.device
        if row[at.sensor].strip():
            return found.reading(stamp, cells.glucose(row[at.sensor]))
        if (exception := cells.word(row[at.exception])) in _PAST_RANGE:
            return found.reading(stamp, _PAST_RANGE[exception])
        is_of_pump = self.pump.read_row(stamp, row)
        entered = (at.carbs, at.exchanges, at.marker, at.meter)
        if any(row[column].strip() for column in entered):
            self._read_entered(stamp, row)
        elif exception not in ("", "none"):
            found.leave_out("times at which the sensor gave no value")
        elif not is_of_pump:
            found.leave_out("alarms, settings, priming and other rows without an amount")

    def _read_entered(self, stamp: Stamp, row: Row) -> None:
        at, found = self._at, self._found
        if cells.word(row[at.wizard_status]).startswith(("not", "nicht", "cancel")):
            if cells.amount(row[at.carbs] or row[at.exchanges], "carbs"):
                found.leave_out("carbs entered for a bolus that was then cancelled")
        else:
            found.meal(stamp, row[at.carbs])
            found.meal(stamp, row[at.exchanges], "exchanges")
        self._read_marker(stamp, row[at.marker])
        if "rejectedremote" in cells.word(row[at.meter_source]):
            found.leave_out(_REPEATED_TEST)
        elif value := row[at.meter].strip():
            unit = self._header.unit(at.meter)
            self._tests.append(_FingerTest(stamp, found.row, found.device, value, unit))

    def add_finger_tests(self) -> None:
        """Once the dates are settled: each test at the first time that it was logged."""
        found = self._found
        walls, _ = found.clock.walls(np.array([test.stamp for test in self._tests], np.int64))
        taken_at: dict[str, int] = {}
        for wall, test in sorted(zip(walls.tolist(), self._tests, strict=True)):
            if wall - taken_at.get(test.value, wall - _SAME_TEST_SECONDS) < _SAME_TEST_SECONDS:
                found.leave_out(_REPEATED_TEST)
            else:
                taken_at[test.value], found.row, found.device = wall, test.row, test.device
                found.meter(test.stamp, test.value, test.unit)

    def _read_marker(self, stamp: Stamp, text: str) -> None:
        marker = _MARKER.fullmatch(text.strip().lower())
        if marker and marker[1] == "insulin":
            # The app does not ask which insulin, and people log both kinds.
            self._found.dose(stamp, DoseKind.UNKNOWN, marker[2])
        elif marker and marker[3].startswith("g"):
            self._found.meal(stamp, marker[2])
        elif text.strip():
            self._found.leave_out("event markers without grams or units")


def _read(table: Table, found: Findings) -> None:
    sections = _Sections(table, found)
    table.read(sections.read_row, found, any_width=True)
    found.clock.settle()
    sections.pump.finish()
    sections.add_finger_tests()


FORMAT = TableFormat("Medtronic CareLink CSV", _recognises, _read)
