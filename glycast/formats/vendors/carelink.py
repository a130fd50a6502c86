"""Medtronic CareLink's CSV: a section for each device, each with its own header."""

import re
from typing import NamedTuple

from glycast.domain.entries import DoseKind
from glycast.formats.vendors import cells
from glycast.formats.vendors.carelink_pump import Pump
from glycast.formats.vendors.clock import Stamp
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.tables import ABSENT, Header, Row, Table, TableFormat

_DATE, _TIME = ("date", "datum", "fecha", "data"), ("time", "zeit", "hora", "heure", "tijd", "ora")
_PAST_RANGE = {"sensorreadinglow": cells.LOW, "sensorreadinghigh": cells.HIGH}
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


def _columns(header: Header) -> _Columns:
    return _Columns(
        date=header.find(*_DATE),
        time=header.find(*_TIME),
        sensor=header.find("sensorglucose"),
        meter=header.find("bgreading"),
        carbs=header.find("bwzcarbinput", where=cells.is_in_grams),
        exchanges=header.find("bwzcarbinput", where=lambda name: not cells.is_in_grams(name)),
        marker=header.find("eventmarker"),
        exception=header.find("sensorexception"),
    )


def _recognises(header: Header) -> bool:
    has_time = ABSENT not in (header.find(*_DATE), header.find(*_TIME))
    is_sensor = header.has("sensorglucose") and header.find("index", "isigvalue") != ABSENT
    return has_time and (is_sensor or header.has("bolusvolumedelivered"))


class _Sections:
    def __init__(self, table: Table, found: Findings) -> None:
        self._table, self._found, self.pump = table, found, Pump(found)
        self._begin(table.header)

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
            if any(cell.startswith("---") for cell in row):
                return None
            if not _recognises(header := Header(row[:-1])):
                raise
            return self._begin(header)
        if row[at.sensor].strip():
            return found.reading(stamp, cells.glucose(row[at.sensor]))
        if (exception := cells.word(row[at.exception])) in _PAST_RANGE:
            return found.reading(stamp, _PAST_RANGE[exception])
        if exception not in ("", "none"):
            found.leave_out("times at which the sensor gave no value")
        self.pump.read_row(stamp, row)
        found.meal(stamp, row[at.carbs])
        if cells.amount(row[at.exchanges], "carbs"):
            found.leave_out("meals in exchanges, whose grams the file does not give")
        self._read_marker(stamp, row[at.marker])
        found.meter(stamp, row[at.meter], self._header.unit(at.meter))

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
    sections.pump.finish()


FORMAT = TableFormat("Medtronic CareLink CSV", _recognises, _read)
