"""mySugr's CSV: a diary of finger tests, insulin, meals and notes, in any language."""

import math
import re
from typing import NamedTuple

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.formats.vendors import cells
from glycast.formats.vendors.clock import Stamp
from glycast.formats.vendors.findings import Findings, storable
from glycast.formats.vendors.headers import ABSENT, DATE_NAMES, TIME_NAMES, Header, Row
from glycast.formats.vendors.tables import Table, TableFormat


class _Columns(NamedTuple):
    date: int
    time: int
    meter: int
    pen: int
    basal: int
    pump: int
    meal_insulin: int
    correction: int
    carbs: int
    food: int
    note: int
    ketones: int
    zone: int


# Translations keep the English order.
_LAYOUT = _Columns(0, 1, 3, 4, 5, 6, 7, 8, 11, 12, 17, 22, 25)
_NAMES = (
    *("measurement|messung", "(units|einheiten)pen", "^basalinje", "(units|einheiten)pump"),
    *("^(insulin|bolus)(meal|mahlzeit)", "^(insulin|bolus)(correction|korrektur)"),
    *("carbohydrates|kohlenhydrate", "mealdescription|mahlzeitbeschreibung", "^(note|notiz)$"),
    *("^keton", "^(timezone|zeitzone)$"),
)
# The carbs' heading ends with how many grams one of its units is: "(Exchanges, Factor 12)".
_FACTOR = re.compile(r"\([^()]*,[^()\d]*(\d+(?:[.,]\d+)?)\s*\)")
_OFFSET = re.compile(r"(GMT|UTC)([+-]\d\d?(:?\d\d)?)?")
# Of the columns that are not read, these say nothing that is missed.
_IMMATERIAL = re.compile("^(tags|location|ort|latitude|longitude|foodtype|nahrungsbestandteile)$")


def _columns(header: Header) -> _Columns | None:
    when = (header.find(*DATE_NAMES), header.find(*TIME_NAMES))
    named = _Columns(*when, *map(header.find_like, _NAMES))
    if ABSENT not in when and ABSENT not in (named.basal, named.meal_insulin):
        return named
    if header.unit(_LAYOUT.meter) and _FACTOR.search(header[_LAYOUT.carbs]):
        return _Columns(*(at if at < header.width else ABSENT for at in _LAYOUT))
    return None


class _Diary:
    def __init__(self, header: Header, at: _Columns, found: Findings) -> None:
        self._header, self._at, self._found = header, at, found
        others = set(range(header.width)) - set(at)
        self._unread = sorted(at for at in others if not _IMMATERIAL.match(header.names[at]))

    def read_row(self, row: Row) -> None:
        at, found = self._at, self._found
        offset = _OFFSET.fullmatch(row[at.zone].strip())
        stamp = found.clock.stamp(f"{row[at.date]} {row[at.time]} {offset[0] if offset else ''}")
        found.meter(stamp, row[at.meter], self._header.unit(at.meter))
        found.dose(stamp, DoseKind.LONG_ACTING, row[at.basal])
        found.ketones(stamp, row[at.ketones])
        found.note(stamp, row[at.note])
        for read in (self._read_meal, self._read_bolus):
            try:
                read(stamp, row)
            except ValueError as error:
                found.reject(str(error))
        for column in self._unread:
            if row[column].strip():
                found.leave_out(f"values in the column {cells.quoted(self._header[column])}")

    def _read_bolus(self, stamp: Stamp, row: Row) -> None:
        """The pen's and the pump's columns hold the sum of the meal's and the correction's."""
        at = self._at
        by_device, by_purpose = (
            sum(cells.amount(row[column], "insulin") for column in columns)
            for columns in ((at.pen, at.pump), (at.meal_insulin, at.correction))
        )
        if by_device and by_purpose and not math.isclose(by_device, by_purpose, abs_tol=0.01):
            raise ValueError(
                f"insulin: {by_device:g} units were injected, but the meal's and the correction's "
                f"come to {by_purpose:g}"
            )
        if units := round(by_device or by_purpose, 3):
            self._found.add(Dose(stamp, DoseKind.BOLUS, units))

    def _read_meal(self, stamp: Stamp, row: Row) -> None:
        food = storable(row[self._at.food])
        if amount := cells.amount(row[self._at.carbs], "carbs"):
            carbs_g = round(amount * _grams_each(self._header[self._at.carbs]), 1)
            self._found.add(Meal(stamp, carbs_g, description=food or None))
        else:
            self._found.note(stamp, food)


def _grams_each(heading: str) -> float:
    stated = _FACTOR.search(heading)
    factor = cells.number(stated[1], "carbs") if stated else 1
    if (factor == 1) != cells.is_in_grams(heading):
        raise ValueError(f"carbs: {cells.quoted(heading)} leaves open whether they are grams")
    return factor


def _read(table: Table, found: Findings) -> None:
    columns = _columns(table.header)
    assert columns
    found.device = "mySugr"
    table.read(_Diary(table.header, columns, found).read_row, found)


FORMAT = TableFormat("mySugr CSV", lambda header: bool(_columns(header)), _read)
