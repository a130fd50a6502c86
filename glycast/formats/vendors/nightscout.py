"""Nightscout's entries and treatments, as JSON or CSV. They mean what they do when uploaded."""

import re
from dataclasses import replace
from typing import Any

from glycast.domain.entries import Event, Reading
from glycast.domain.glucose import Unit
from glycast.formats.nightscout.entries import read_entry, sensor_mg_dl
from glycast.formats.nightscout.fields import OWN_ID_FIELDS, app_of, own_id
from glycast.formats.nightscout.times import milliseconds
from glycast.formats.nightscout.treatments import read_treatment
from glycast.formats.vendors import cells
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import Header, Row
from glycast.formats.vendors.json_lists import Document, JsonFormat
from glycast.formats.vendors.tables import Table, TableFormat

# What /api/v1/entries.csv answers, without a header.
_HEADERLESS = ("dateString", "date", "sgv", "direction", "device")
_EPOCH_MS = re.compile(r"\d{13}(\.\d+)?")
_TIME_FIELDS = ("date", "dateString", "sysTime", "created_at")
_NUMBERS = (
    *("sgv", "mbg", "carbs", "protein", "fat", "insulin", "enteredinsulin", "absolute", "rate"),
    *("duration", "durationInMilliseconds", "preBolus"),
)
_WORDS = (
    *("type", "device", "app", "enteredBy", "eventType", "notes", "foodType", "insulinType"),
    *("temp", "originalProfileName", "mode"),
)
_OTHERS = ("glucose", "glucoseType", "units", "isValid", "insulinInjections", "isBasalInsulin")
_FIELDS = (*_TIME_FIELDS, *_NUMBERS, *_WORDS, *_OTHERS, *OWN_ID_FIELDS)


def _is_treatment(document: Document) -> bool:
    return "eventType" in document or "carbs" in document or "insulin" in document


def _is_document(document: Document) -> bool:
    is_entry = "sgv" in document or "mbg" in document
    return (is_entry or _is_treatment(document)) and any(f in document for f in _TIME_FIELDS)


def _read_document(document: Document, found: Findings) -> None:
    found.device, date = str(document.get("device") or ""), document.get("date")
    # Nearly every document of a large file is a reading that needs no tidying.
    if type(date) is int and document.get("type") == "sgv" and "isValid" not in document:
        found.stated_unit, time = Unit.MG_DL, milliseconds(date) // 1000
        return found.reading(found.clock.at_instant(time), sensor_mg_dl(document))
    _tidy(document)
    if _is_treatment(document):
        return _read_treatment(document, found)
    read = read_entry(document)
    if type(read) is Reading:
        found.stated_unit = Unit.MG_DL
        found.reading(found.clock.at_instant(read.time), read.mg_dl)
    elif isinstance(read, Event):
        found.add(replace(read, time=found.clock.at_instant(read.time)))
    else:
        found.leave_out("calibrations, deleted entries and other records")


def _tidy(document: Document) -> None:
    for field in ("date", "sgv", "created_at"):
        if type(document.get(field)) is dict:
            document[field] = _unwrapped(document[field])
    if not _is_treatment(document) and type(kind := document.get("type")) is str:
        document["type"] = cells.word(kind)


def _unwrapped(value: Any) -> Any:
    """mongoexport writes {"$numberLong": "1775421029000"}."""
    while type(value) is dict and len(value) == 1:
        (value,) = value.values()
    return value


def _read_treatment(document: Document, found: Findings) -> None:
    entries, own = read_treatment(document, found.given_unit or found.own_unit), own_id(document)
    found.device = str(app_of(document) or "")
    for entry in entries:
        found.add(replace(entry, time=found.clock.at_instant(entry.time)), own and own[1])
    if not entries:
        found.leave_out("targets, overrides, carb equivalents and deleted treatments")


def _is_headerless(header: Header) -> bool:
    """A spreadsheet may have rounded the second cell, but the first is then still in UTC."""
    try:
        is_epoch_ms = 1e12 < cells.large_number(header[1], "date") < 1e13
    except ValueError:
        return False
    return is_epoch_ms and ":" in header[0] and len(header.cells) >= 3


def _recognises(header: Header) -> bool:
    has_own_time = any(header.has(name) for name in ("datestring", "systime", "createdat"))
    is_entries = header.has("sgv") and (has_own_time or header.has("date", "direction"))
    return is_entries or header.has("createdat", "eventtype") or _is_headerless(header)


def _read_table(table: Table, found: Findings) -> None:
    header, is_headerless = table.header, _is_headerless(table.header)
    if is_headerless:
        columns = [(name, at) for at, name in enumerate(_HEADERLESS[: len(header.cells)])]
    else:
        columns = [(name, header.find(cells.word(name))) for name in _FIELDS]
        columns = [(name, at) for name, at in columns if header[at]]

    def read_row(row: Row) -> None:
        document: Document = {name: cell for name, at in columns if (cell := row[at].strip())}
        if not _EPOCH_MS.fullmatch(document.get("date", "")) and "dateString" in document:
            document.pop("date", None)
        for name in document.keys() & _NUMBERS:
            document[name] = document[name].replace(",", ".")
        for name in document.keys() & ("isValid", "isBasalInsulin"):
            document[name] = cells.word(document[name]) not in ("false", "0")
        _read_document(document, found)

    table.read(read_row, found, with_header=is_headerless, any_width=is_headerless)


JSON = JsonFormat("Nightscout JSON", _is_document, _read_document)
CSV = TableFormat("Nightscout CSV", _recognises, _read_table)
