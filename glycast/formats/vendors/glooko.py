"""Glooko's ZIP of CSVs, in any language: the tables are told apart by their shape."""

import re
from collections.abc import Callable
from typing import TypeAlias

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.glucose import Unit
from glycast.formats.vendors import cells
from glycast.formats.vendors.clock import Stamp
from glycast.formats.vendors.findings import Findings, storable
from glycast.formats.vendors.insulin_kinds import kind_named
from glycast.formats.vendors.tables import Header, Row, Table, TableFormat

_RowReader: TypeAlias = Callable[[Stamp, Row, Findings], None]

_DATE = r"\d{1,4}[-./]\d\d?[-./]\d{1,4}"
_TITLE = re.compile(rf":\s*{_DATE} - {_DATE}")
# How Glooko writes Low and High.
_PAST_RANGE: dict[Unit | None, dict[float, float]] = {
    Unit.MG_DL: {1: cells.LOW, 2001: cells.HIGH},
    Unit.MMOL_L: {0.1: cells.LOW, 111.1: cells.HIGH},
}


def _recognises(header: Header) -> bool:
    title = " ".join(header.above[-1])[:400] if header.above else ""
    # The title gives a name and a range of dates, each after a colon.
    has_title = title.count(":") == 2 and bool(_TITLE.search(title))
    is_table = header.width > 1 and not any(map(str.isdecimal, header[0]))
    return (has_title and is_table) or header.has("timestamp", "cgmglucosevalue")


def _read(table: Table, found: Findings) -> None:
    header = table.header
    found.clock.take_hints(cell for row in header.above for cell in row if _TITLE.search(cell))
    read_cells, time = _reader_for(header, found), max(header.find("timestamp"), 0)
    table.read(lambda row: read_cells(found.clock.stamp(row[time]), row, found), found)


def _reader_for(header: Header, found: Findings) -> _RowReader:
    if header.has("cgmglucosevalue"):
        return _sensor_reader(header, header.find("cgmglucosevalue"), found)
    if header.unit(1) and (header.width <= 3 or "cgm" in header.names[1]):
        return _sensor_reader(header, 1, found)
    if header.unit(1):
        return lambda stamp, row, found: found.meter(stamp, row[1], header.unit(1))
    if header.width >= 8 and header.unit(2):
        return _bolus
    if header.width >= 6 and "%" in header[3]:
        return _basal
    if header.width >= 8 and cells.is_in_grams(header[2]):
        return _food
    if header.width >= 4 and "insul" in header.names[3] and "(" not in header[3]:
        return _injection
    if cells.is_in_grams(header[1]):
        return lambda stamp, row, found: found.meal(stamp, row[1])
    if header.width == 2:
        return lambda stamp, row, found: found.note(stamp, row[1])
    return lambda stamp, row, found: found.leave_out("daily totals, alarms, exercise and medicines")


def _sensor_reader(header: Header, column: int, found: Findings) -> _RowReader:
    found.state_unit(header.unit(column))
    past_range = _PAST_RANGE.get(header.unit(column), {})

    def read_cells(stamp: Stamp, row: Row, found: Findings) -> None:
        value = cells.glucose(row[column])
        found.reading(stamp, past_range.get(value, value))

    return read_cells


def _bolus(stamp: Stamp, row: Row, found: Findings) -> None:
    # The delivered amount includes the initial and extended ones that follow it.
    found.dose(stamp, DoseKind.BOLUS, row[5])
    found.meal(stamp, row[3])


def _basal(stamp: Stamp, row: Row, found: Findings) -> None:
    minutes = cells.large_number(row[2], "duration") if row[2].strip() else None
    is_stopped = any(word in cells.word(row[1]) for word in ("suspen", "unterbr", "stop", "paus"))
    if minutes == 0 or not (row[4].strip() or is_stopped):
        found.leave_out("basal rows without a rate or a duration")
    else:
        found.basal_rate(stamp, cells.amount(row[4], "basal rate"), minutes)


def _food(stamp: Stamp, row: Row, found: Findings) -> None:
    carbs_g, fat_g, protein_g = (cells.amount(cell, "food") for cell in row[2:5])
    if cells.amount(row[7], "servings") not in (0, 1):
        raise ValueError("servings: the file does not say whether the carbs are for one or for all")
    if carbs_g or fat_g or protein_g:
        found.add(Meal(stamp, carbs_g, protein_g or None, fat_g or None, storable(row[1]) or None))


def _injection(stamp: Stamp, row: Row, found: Findings) -> None:
    if units := cells.amount(row[2], "insulin"):
        brand = storable(row[1])[:200] or None
        found.add(Dose(stamp, kind_named(row[3]), units, brand=brand))


FORMAT = TableFormat("Glooko export", _recognises, _read)
