"""Glooko's ZIP of CSVs, in any language: the tables are told apart by their shape."""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.glucose import Unit
from glycast.formats.insulin_kinds import kind_named
from glycast.formats.vendors import cells
from glycast.formats.vendors.clock import Stamp
from glycast.formats.vendors.findings import Findings, storable
from glycast.formats.vendors.headers import ABSENT, Header, Row
from glycast.formats.vendors.tables import Table, TableFormat

_RowReader: TypeAlias = Callable[[Stamp, Row, Findings], None]

_DATE = r"\d{1,4}[-./]\d\d?[-./]\d{1,4}"
_TITLE = re.compile(rf":\s*{_DATE} - {_DATE}")
_BOLUS = ("insulintype", "bloodglucoseinput", "carbsinput", "carbsratio", "insulindelivered")
# After the timestamp, by a name that only that table has.
_ENGLISH = {
    "cgmglucosevalue": ("cgmglucosevalue",),
    "manualreading": ("glucosevalue", "manualreading", "serialnumber"),
    "carbsinput": _BOLUS,
    "bloodglucoseinput": _BOLUS,
    "rate": ("insulintype", "duration", "percentage", "rate", "insulindelivered"),
}
# How Glooko writes Low and High.
_PAST_RANGE: dict[Unit | None, dict[float, float]] = {
    Unit.MG_DL: {1: cells.LOW, 2001: cells.HIGH},
    Unit.MMOL_L: {0.1: cells.LOW, 111.1: cells.HIGH},
}


def _is_title(row: Row) -> bool:
    """It gives a name and a range of dates, each after a colon."""
    title = " ".join(row)[:400]
    return title.count(":") == 2 and bool(_TITLE.search(title))


def _has_english_names(header: Header) -> bool:
    is_own = header.has("cgmglucosevalue") or header.has("insulintype", "insulindelivered")
    has_title = any(map(_is_title, header.above))
    return header.has("timestamp") and header.width > 1 and (is_own or has_title)


def _follows_title(header: Header) -> bool:
    # Other lines may stand between the title and a header that plainly is one.
    has_title = any(map(_is_title, header.above[0 if header.heads_timed_rows else -1 :]))
    return has_title and header.width > 1 and not any(map(str.isdecimal, header[0]))


def _read(table: Table, found: Findings) -> None:
    header = table.header
    found.clock.take_hints(cell for row in header.above for cell in row if _TITLE.search(cell))
    order = _order_as_exported(header)
    read_cells = _reader_for(Header([header[column] for column in order]), found)
    serial = header.find_like("seri[ae]")

    def read_row(row: Row) -> None:
        found.device = row[serial]
        row = [row[column] for column in order]
        read_cells(found.clock.stamp(row[0]), row, found)

    table.read(read_row, found)


def _order_as_exported(header: Header) -> list[int]:
    """English names find their columns even where someone has moved them."""
    for own_name, names in _ENGLISH.items():
        if header.has("timestamp", own_name):
            return [header.find(name) for name in ("timestamp", *names)]
    return list(range(header.width))


def _reader_for(header: Header, found: Findings) -> _RowReader:
    width = len(header.cells)
    if "cgm" in cells.word(header[1]) or (header.unit(1) and width <= 3):
        return _sensor_reader(header, found)
    if header.unit(1) and width <= 5:
        return lambda stamp, row, found: found.meter(stamp, row[1], header.unit(1))
    if header.find("carbsinput", "bloodglucoseinput") != ABSENT or (header.unit(2) and width >= 9):
        return partial(_bolus, header[3])
    if header.has("rate") or ("%" in header[3] and width >= 7):
        return _basal
    if width >= 8 and cells.is_in_grams(header[2]):
        return _food
    if width == 4 and "insul" in header.names[3] and "(" not in header[3]:
        return _injection
    if width == 2 and (cells.is_in_grams(header[1]) or cells.is_in_exchanges(header[1])):
        return lambda stamp, row, found: found.meal(stamp, row[1], header[1])
    if width == 2:
        return lambda stamp, row, found: found.note(stamp, row[1])
    return lambda stamp, row, found: found.leave_out("daily totals, alarms, exercise and medicines")


def _sensor_reader(header: Header, found: Findings) -> _RowReader:
    found.state_unit(header.unit(1))
    past_range = _PAST_RANGE.get(header.unit(1), {})

    def read_cells(stamp: Stamp, row: Row, found: Findings) -> None:
        value = cells.glucose(row[1])
        found.reading(stamp, past_range.get(value, value))

    return read_cells


def _bolus(carbs_heading: str, stamp: Stamp, row: Row, found: Findings) -> None:
    # The delivered amount includes the initial and extended ones that follow it.
    found.dose(stamp, DoseKind.BOLUS, row[5])
    found.meal(stamp, row[3], carbs_heading)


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
        kind = kind_named(row[3])
        kind = kind_named(row[1]) if kind is DoseKind.UNKNOWN else kind
        found.add(Dose(stamp, kind, units, brand=brand))


FORMAT = TableFormat("Glooko export", _has_english_names, _read)
TRANSLATED = FORMAT._replace(recognises=_follows_title)
