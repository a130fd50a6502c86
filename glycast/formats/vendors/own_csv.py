"""Glycast's own CSV files of readings and of the timeline, as they were exported."""

import re
from collections import Counter

from glycast.domain.entries import (
    ActivityEpoch,
    Dose,
    DoseKind,
    Entry,
    Event,
    EventKind,
    IntervalStatus,
    Meal,
    Sleep,
)
from glycast.domain.glucose import Unit
from glycast.domain.time import MINUTE
from glycast.formats.vendors import cells
from glycast.formats.vendors.clock import Stamp
from glycast.formats.vendors.findings import Findings, storable
from glycast.formats.vendors.headers import Header, Row
from glycast.formats.vendors.tables import Table, TableFormat

# The export puts an apostrophe before text that a spreadsheet would run as a formula.
_FORMULA_GUARD = re.compile(r"^'(?=\s*[-=+@\uff1d\uff0b\uff0d\uff20])")
_THOUSANDS_OR_FRACTION = re.compile(r"[1-9]\d{0,2},\d{3}")
_DOSE_KINDS = {f"insulin_{kind}": kind for kind in DoseKind}


class _Cells:
    """One row's, by the names under which they were exported."""

    def __init__(self, row: Row, columns: dict[str, int]) -> None:
        self._row, self._columns = row, columns

    def text(self, name: str) -> str:
        column = self._columns.get(cells.word(name))
        return "" if column is None else self._row[column].strip()

    def words(self, name: str) -> str | None:
        return storable(_FORMULA_GUARD.sub("", self.text(name))) or None

    def number(self, name: str) -> float | None:
        return self.required(name) if self.text(name) else None

    def count(self, name: str) -> float | None:
        """A spreadsheet may have marked its thousands."""
        return cells.large_number(self.text(name), name) if self.text(name) else None

    def large_measure(self, name: str) -> float | None:
        """For a column that has both fractions and thousands, where a comma could mark either."""
        if _THOUSANDS_OR_FRACTION.fullmatch(text := self.text(name)):
            raise ValueError(f"{name}: the comma in {cells.quoted(text)} may mark thousands")
        return self.number(name)

    def required(self, name: str) -> float:
        return cells.number(self.text(name), name)

    def seconds(self) -> int:
        return round(self.required("duration_minutes") * MINUTE)


def _mg_dl(row: _Cells, found: Findings, name: str = "glucose") -> float:
    if not (unit := cells.unit_in(row.text("unit")) or found.given_unit):
        raise ValueError("unit: is not mg/dL or mmol/L")
    value = row.required(name)
    mg_dl = unit.to_mg_dl(value)
    # Two decimals of mmol/L are a whole number of mg/dL that was converted for the export.
    was_whole = value != round(value, 1) and unit.from_mg_dl(round(mg_dl)) == value
    return round(mg_dl) if was_whole else mg_dl


def _entry(kind: str, stamp: Stamp, row: _Cells, found: Findings) -> Entry:
    if kind in _DOSE_KINDS:
        units, rate = row.number("insulin_units"), row.number("units_per_hour")
        minutes = row.number("duration_minutes")
        return Dose(stamp, _DOSE_KINDS[kind], units, rate, minutes, row.words("brand"))
    if kind == "meal":
        protein_g, fat_g = row.number("protein_g"), row.number("fat_g")
        return Meal(stamp, row.required("carbs_g"), protein_g, fat_g, row.words("text"))
    if kind == "sleep":
        return Sleep(stamp, stamp + row.seconds())
    if kind == "activity":
        steps, status = row.count("steps"), row.text("status").lower()
        return ActivityEpoch(
            *(stamp, row.seconds(), None if steps is None else round(steps)),
            *(row.large_measure("counts"), row.number("heart_rate")),
            status=IntervalStatus(status) if status else None,
        )
    if kind not in set(EventKind):
        raise ValueError(f"kind: {cells.quoted(kind)} is not a kind of entry")
    mg_dl, low, high = (
        _mg_dl(row, found, name) if row.text(name) else None
        for name in ("glucose", "target_low", "target_high")
    )
    ketones, minutes = row.number("ketones_mmol_l"), row.number("duration_minutes")
    return Event(stamp, EventKind(kind), mg_dl, ketones, row.words("text"), minutes, low, high)


def _read(table: Table, found: Findings) -> None:
    columns = {cells.word(name): column for column, name in enumerate(table.header.cells)}
    # `local_time` is for the eye: it is in the zone that the account had on the day of the export.
    found.clock.unstated_offset = 0
    found.state_unit(Unit.MG_DL)
    seen: Counter[Entry] = Counter()

    def read_row(all_cells: Row) -> None:
        row = _Cells(all_cells, columns)
        stamp, kind = found.clock.stamp(row.text("time")), row.text("kind").lower() or "reading"
        if kind == "reading":
            return found.reading(stamp, _mg_dl(row, found))
        entry = _entry(kind, stamp, row, found)
        # The timeline has each event once, so two equal rows are two events.
        seen[entry] += 1
        found.add(entry, str(seen[entry]))

    table.read(read_row, found)


def _recognises(header: Header) -> bool:
    is_timeline = header.has("kind", "insulinunits", "unitsperhour")
    return header.has("time", "glucose") and (is_timeline or header.has("localtime", "unit"))


FORMAT = TableFormat("Glycast CSV", _recognises, _read)
