"""Dexcom Clarity's CSV, in any language."""

import math
from typing import NamedTuple

from glycast.formats.insulin_kinds import kind_named
from glycast.formats.vendors import cells
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import ABSENT, Header, Row
from glycast.formats.vendors.tables import Table, TableFormat

_METER_WORDS = ("calib", "kalib", "etalon", "finger", "blood", "blut")


class _Columns(NamedTuple):
    time: int
    event: int
    subtype: int
    glucose: int
    insulin: int
    carbs: int
    # Seconds since the transmitter was started; only readings have it.
    counter: int
    app: int
    transmitter: int


_TRANSLATED = _Columns(
    time=1, event=2, subtype=3, glucose=7, insulin=8, carbs=9, counter=12, app=6, transmitter=13
)
# Enough of the headings in German, Swedish, Dutch, French, Spanish and Italian to find each column.
_TRANSLATED_NAMES = (
    "(jjjj|aaaa|yyyy)mm",
    "^(ereignis(art|typ)|handelsetyp|type|tipo|soort|gebeurtenistype)",
    "unter(art|typ)|undertyp|subt[iy]p|soustype|sottotipo",
    "^(?!.*min).*(mgdl|mmoll)",
    "insul",
    "kohlenhydr|kolhydr|koolhydr|glucides|carbo",
    "ganzzahl|heltal|entier|entero|intero|geheel|integer|senderzeit",
    "quell|kall|source|origen|origine|bron",
    "^(sandarid|senderid|sender|transmitterid|zenderid|id.*(metteur|transmisor|trasmettitore))$",
)
_ENGLISH = (
    *("timestamp", "eventtype", "eventsubtype", "glucosevalue"),
    *("insulinvalue", "carbvalue", "transmittertime", "sourcedeviceid", "transmitterid"),
)


def _is_english(header: Header) -> bool:
    is_clarity = header.has("eventtype") or header.has("transmittertime")
    return is_clarity and header.has("timestamp", "glucosevalue")


def _columns(header: Header) -> _Columns | None:
    if _is_english(header):
        return _Columns(*map(header.find, _ENGLISH))
    if not any("hhmmss" in cells.word(cell) for cell in header.cells):
        return None
    named = _Columns(*map(header.find_like, _TRANSLATED_NAMES))
    is_in_order = all(at in (ABSENT, usual) for at, usual in zip(named, _TRANSLATED, strict=True))
    if is_in_order and header.unit(_TRANSLATED.glucose) and header.width > _TRANSLATED.counter:
        return _TRANSLATED._replace(transmitter=ABSENT) if header.width == 13 else _TRANSLATED
    return None if ABSENT in named[:6] else named


def _read(table: Table, found: Findings) -> None:
    header, at = table.header, _columns(table.header)
    assert at
    found.state_unit(header.unit(at.glucose))

    def read_row(row: Row) -> None:
        if not row[at.time].strip() and cells.word(row[at.event]) != "egv":
            return  # The patient's details and alert settings.
        stamp, event = found.clock.stamp(row[at.time]), cells.word(row[at.event])
        # A phone and a receiver that read one transmitter give one series.
        found.device = f"Dexcom {row[at.transmitter].strip() or row[at.app]}"
        if any(name in event for name in _METER_WORDS):
            found.meter(stamp, row[at.glucose], header.unit(at.glucose))
        elif event == "egv" or (row[at.counter].strip() and row[at.glucose].strip()):
            # The G5 marks a low in the subtype, beside a number that it did not show.
            value = cells.limit_named(row[at.subtype]) or cells.glucose(row[at.glucose])
            found.reading(stamp, value)
            found.counters.append(_counter(row[at.counter]))
        elif event == "fastingglucose":
            found.leave_out("fasting marks, whose value the sensor's readings cover")
        elif row[at.insulin].strip() or row[at.carbs].strip():
            found.dose(stamp, kind_named(row[at.subtype]), row[at.insulin])
            found.meal(stamp, row[at.carbs], header[at.carbs])
        elif row[at.glucose].strip() and "alert" not in event:
            raise ValueError(f"event type: {cells.quoted(row[at.event])} is not a known one")
        else:
            found.leave_out("exercise, health and other events without an amount")

    table.read(read_row, found)


def _counter(text: str) -> float:
    """It only orders the readings, so none is lost over it."""
    try:
        return cells.large_number(text, "transmitter time") if text else math.nan
    except ValueError:
        return math.nan


FORMAT = TableFormat("Dexcom Clarity CSV", lambda header: bool(_columns(header)), _read)
