"""The events that a treatment tells of: notes, meter values, changes of kit, targets, exercise.

A value that is in doubt is left out, since the meal or dose beside it must not be lost over it.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from glycast.domain.entries import Event, EventKind
from glycast.domain.glucose import Unit, checked_mg_dl
from glycast.domain.limits import LONGEST_EVENT_MINUTES
from glycast.domain.time import Instant
from glycast.formats.nightscout.fields import Document, minutes_of, number, text_of

_CHANGES = {
    "Sensor Start": EventKind.SENSOR_CHANGE,
    "Sensor Change": EventKind.SENSOR_CHANGE,
    "Site Change": EventKind.SITE_CHANGE,
    "Insulin Change": EventKind.INSULIN_CHANGE,
    "Pump Battery Change": EventKind.PUMP_BATTERY_CHANGE,
}
_PERIODS = {
    "Temporary Target": EventKind.TEMPORARY_TARGET,
    "Temporary Target Cancel": EventKind.TEMPORARY_TARGET,
    "Temporary Override": EventKind.OVERRIDE,
    "Exercise": EventKind.EXERCISE,
}
_NOTES = ("Note", "Announcement", "<none>", None)
# No meter or target goes under the first in mg/dL, and no meter over the second in mmol/L.
_LEAST_MG_DL, _MOST_MMOL_L = 20, 33.4


def events_in(document: Document, time: Instant, unit: Unit, has_amounts: bool) -> Iterator[Event]:
    event_type, notes = document.get("eventType"), text_of(document, "notes")
    # AAPS records each change of its profile as a note.
    if notes and event_type in _NOTES and not (has_amounts or "originalProfileName" in document):
        yield Event(time, EventKind.NOTE, text=notes)
    if change := _CHANGES.get(str(event_type)):
        yield Event(time, change, text=notes)
    source = document.get("glucoseType")
    if source == "Finger" or (event_type == "BG Check" and source != "Sensor"):
        with suppress(ValueError):
            if mg_dl := _mg_dl(number(document, "glucose"), document.get("units"), unit):
                yield Event(time, EventKind.METER_GLUCOSE, mg_dl)
    if period := _PERIODS.get(str(event_type)):
        with suppress(ValueError):
            yield _period(document, time, period)


def _period(document: Document, time: Instant, kind: EventKind) -> Event:
    if kind is EventKind.EXERCISE and document.get("enteredBy") == "Trio":
        kind = EventKind.OVERRIDE
    minutes = minutes_of(document)
    is_cancel = document["eventType"] == "Temporary Target Cancel"
    if kind is EventKind.TEMPORARY_TARGET and (is_cancel or not minutes):
        return Event(time, kind, duration_minutes=0.0)
    # Trio gives an override with no end the length of a month.
    if document.get("durationType") == "indefinite" or (minutes or 0) >= LONGEST_EVENT_MINUTES:
        minutes = None
    low, high = _target(document)
    words = [text_of(document, "reason"), text_of(document, "notes")]
    if (scale := number(document, "insulinNeedsScaleFactor")) not in (None, 1):
        words.append(f"insulin needs {scale:.0%}")
    text = ", ".join(dict.fromkeys(filter(None, words))) or None
    return Event(time, kind, None, None, text, minutes and max(minutes, 0), low, high)


def _target(document: Document) -> tuple[float | None, float | None]:
    match document.get("correctionRange"):
        case [low, high]:
            document = {"targetBottom": low, "targetTop": high}
    # Apps label a target with their display unit, whichever unit its numbers are in.
    low, high = (_mg_dl(number(document, name), None) for name in ("targetBottom", "targetTop"))
    return low or high, high or low


def _mg_dl(value: float | None, named: Any, own: Unit = Unit.MG_DL) -> float | None:
    """Where the value fits both units and none is named, it is in the patient's own."""
    if not value:
        return None
    if named:
        unit = Unit.MMOL_L if str(named).lower().startswith("mmol") else Unit.MG_DL
    else:
        unit = Unit.MMOL_L if value < _LEAST_MG_DL else Unit.MG_DL if value > _MOST_MMOL_L else own
    return checked_mg_dl(value, unit)
