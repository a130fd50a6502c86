"""Tidepool's JSON, and the same data as a flat CSV."""

import ast
import json
from contextlib import suppress
from typing import Any

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.glucose import Unit
from glycast.formats.insulin_kinds import kind_named
from glycast.formats.vendors import cells
from glycast.formats.vendors.clock import Stamp
from glycast.formats.vendors.findings import Findings, storable
from glycast.formats.vendors.headers import Header, Row
from glycast.formats.vendors.json_lists import Document, JsonFormat
from glycast.formats.vendors.tables import Table, TableFormat

_OWN_FIELDS = ("uploadId", "deviceId", "deviceTime", "timezoneOffset")
_FIELDS = (
    *("type", "subType", "time", "localTime", "units", "value", "normal", "extended", "bolus"),
    *("deliveryType", "rate", "duration", "carbInput", "carbUnits", "name", "nutrition", "dose"),
    *("formulation", "nutrition.carbohydrate", "nutrition.carbohydrate.net", "dose.total"),
    "deviceId",
)
_LONGEST_NESTED_TEXT = 2000


def _text(datum: Document, path: str) -> str:
    """Exports give nested fields as objects, under dotted names, or as text in JSON or Python."""
    if (value := datum.get(path)) is not None:
        return str(value).strip()
    steps = path.split(".")
    for split in range(len(steps) - 1, 0, -1):
        if isinstance(inner := _as_object(datum.get(".".join(steps[:split]))), dict):
            return _text(inner, ".".join(steps[split:]))
    return ""


def _as_object(value: Any) -> Any:
    if isinstance(value, str) and value.startswith("{") and len(value) < _LONGEST_NESTED_TEXT:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(value)
    return value


def _unit(datum: Document, found: Findings) -> Unit:
    if unit := cells.unit_in(_text(datum, "units")) or found.given_unit:
        return unit
    raise ValueError("units: is not mg/dL or mmol/L; set the import's unit")


def _reading(stamp: Stamp, datum: Document, found: Findings) -> None:
    value, unit = cells.glucose(_text(datum, "value")), _unit(datum, found)
    if found.stated_unit is None:
        found.state_unit(unit)
    assert found.stated_unit
    found.reading(stamp, value * (unit.mg_dl_each / found.stated_unit.mg_dl_each))


def _meter(stamp: Stamp, datum: Document, found: Findings) -> None:
    if cells.word(_text(datum, "subType")) == "scanned":
        found.leave_out("scans, which the sensor's history covers")
    else:
        found.meter(stamp, _text(datum, "value"), _unit(datum, found))


def _bolus(stamp: Stamp, datum: Document, found: Findings, within: str = "") -> None:
    parts = (cells.amount(_text(datum, within + part), part) for part in ("normal", "extended"))
    if units := round(sum(parts), 4):
        found.add(Dose(stamp, DoseKind.BOLUS, units))
    else:
        found.leave_out("boluses of which nothing was delivered")


def _basal(stamp: Stamp, datum: Document, found: Findings) -> None:
    is_suspended = cells.word(_text(datum, "deliveryType")) == "suspend"
    rate = 0 if is_suspended else cells.number(_text(datum, "rate"), "rate")
    minutes = None
    if duration := _text(datum, "duration"):
        # The web export, which alone adds localTime, has turned milliseconds into minutes.
        if _text(datum, "localTime"):
            minutes = cells.number(duration, "duration")
        else:
            minutes = cells.large_number(duration, "duration") / 60_000
    if minutes != 0:
        found.basal_rate(stamp, rate, minutes)


def _wizard(stamp: Stamp, datum: Document, found: Findings) -> None:
    # Some exports embed the bolus in place of listing it.
    if bolus_time := _text(datum, "bolus.time"):
        _bolus(found.clock.stamp(bolus_time), datum, found, within="bolus.")
    found.meal(stamp, _text(datum, "carbInput"), _text(datum, "carbUnits"))


def _food(stamp: Stamp, datum: Document, found: Findings) -> None:
    paths = ("nutrition.carbohydrate.net", "nutrition.protein.total", "nutrition.fat.total")
    carbs_g, protein_g, fat_g = (cells.amount(_text(datum, path), path) for path in paths)
    if carbs_g or protein_g or fat_g:
        name = storable(_text(datum, "name")) or None
        found.add(Meal(stamp, carbs_g, protein_g or None, fat_g or None, name))


def _injection(stamp: Stamp, datum: Document, found: Findings) -> None:
    kind = kind_named(_text(datum, "formulation.simple.actingType"))
    found.dose(stamp, kind, _text(datum, "dose.total"))


def _ketones(stamp: Stamp, datum: Document, found: Findings) -> None:
    found.ketones(stamp, _text(datum, "value"))


_READERS = {
    "cbg": _reading,
    "smbg": _meter,
    "bolus": _bolus,
    "basal": _basal,
    "wizard": _wizard,
    "food": _food,
    "insulin": _injection,
    "bloodketone": _ketones,
}


def _read_datum(datum: Document, found: Findings) -> None:
    found.clock.unstated_offset = 0
    kind = cells.word(_text(datum, "type"))
    found.device = _text(datum, "deviceId")
    if read := _READERS.get(kind):
        read(found.clock.stamp(_text(datum, "time")), datum, found)
    elif "exportError" in datum:
        found.notes.append("Tidepool cut this export short. Export a shorter span for the rest.")
    elif not kind:
        raise ValueError("type: is missing")
    else:
        found.leave_out("settings, alarms and other records")


def _is_datum(datum: Document) -> bool:
    is_own = datum.get("type") == "cbg" or any(name in datum for name in _OWN_FIELDS)
    return is_own and "type" in datum and "time" in datum


def _recognises(header: Header) -> bool:
    return header.has("type", "time") and any(header.has(name.lower()) for name in _OWN_FIELDS)


def _read_table(table: Table, found: Findings) -> None:
    columns = [(name, table.header.find(cells.word(name))) for name in _FIELDS]
    present = [(name, column) for name, column in columns if table.header[column]]

    def read_row(row: Row) -> None:
        _read_datum({name: row[column] for name, column in present if row[column]}, found)

    table.read(read_row, found)


JSON = JsonFormat("Tidepool JSON", _is_datum, _read_datum)
CSV = TableFormat("Tidepool CSV", _recognises, _read_table)
