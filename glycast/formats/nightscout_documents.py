"""What Nightscout's entries and treatments say, as domain values.

Each function raises ValueError, with the field and the cause, for a document that it cannot read.
"""

import json
import math
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, TypeAlias

from glycast.domain.entries import Dose, DoseKind, Event, EventKind, Meal, Reading
from glycast.domain.glucose import VALID_MG_DL, Unit, checked_mg_dl
from glycast.domain.time import DAY, END_OF_TIME, MINUTE, Instant

Document: TypeAlias = Mapping[str, Any]

ENTRY_TIME_FIELDS = ("date", "dateString", "sysTime", "created_at")
TREATMENT_TIME_FIELDS = ("eventTime", "created_at", "date", "timestamp", "mills")
# Ids that an app makes itself, and so tell its two equal treatments apart.
OWN_ID_FIELDS = ("syncIdentifier", "uuid", "id", "pumpId")

_SENSOR_LIMITS_MG_DL = {"low": 40.0, "lo": 40.0, "high": 400.0, "hi": 400.0}
_XDRIP_ERROR_MG_DL = 38
# As milliseconds a smaller number would be before 1975, so it is taken for seconds.
_SMALLEST_MS = END_OF_TIME
_LONGEST_TEXT = 2000
_SENSOR_EVENTS = ("Sensor Start", "Sensor Change")
_INSULINS = {
    DoseKind.LONG_ACTING: (
        *("lantus", "levemir", "tresiba", "toujeo", "basaglar", "abasaglar", "semglee"),
        *("glargine", "detemir", "degludec", "long"),
    ),
    DoseKind.PREMIXED: ("mix", "70/30", "ryzodeg"),
    DoseKind.INTERMEDIATE: ("nph", "insulatard", "protaphan", "humulin n", "novolin n"),
}


def milliseconds(value: Any) -> int:
    """Epoch milliseconds or seconds, or ISO 8601, which is UTC if it names no offset."""
    if isinstance(value, str):
        try:
            value = float(value)
        except ValueError:
            return _iso_milliseconds(value)
    if type(value) not in (int, float) or not 0 <= value < END_OF_TIME * 1000:
        raise ValueError("is not a time")
    return int(value if value >= _SMALLEST_MS else value * 1000)


def _iso_milliseconds(text: str) -> int:
    try:
        moment = datetime.fromisoformat(text.upper())
        return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)
    except (ValueError, OverflowError):
        raise ValueError("is not a time") from None


def time_ms(document: Document, fields: tuple[str, ...]) -> int | None:
    """From the first of the fields that is filled."""
    for field in fields:
        if (value := document.get(field)) not in (None, ""):
            try:
                return milliseconds(value)
            except ValueError as error:
                raise ValueError(f"{field}: {error}") from None
    return None


def number(document: Document, field: str) -> float | None:
    """Some clients send numbers as text."""
    value = document.get(field)
    if value is None or value == "":
        return None
    try:
        if not isinstance(value, bool) and math.isfinite(found := float(value)):
            return found
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{field}: is not a number")


def entry_type(document: Document) -> str:
    implied = next((field for field in ("sgv", "mbg") if field in document), "")
    return str(document.get("type") or implied)


def sensor_mg_dl(document: Document) -> float:
    value = document.get("sgv")
    if isinstance(value, str) and value.lower() in _SENSOR_LIMITS_MG_DL:
        return _SENSOR_LIMITS_MG_DL[value.lower()]
    mg_dl = value if type(value) is int else number(document, "sgv")
    if mg_dl is None:
        raise ValueError("sgv: is required")
    # Glycast serves `sgv` rounded, and the value as it was sent beside it.
    if type(exact := document.get("sgvExact")) is float and round(exact) == mg_dl:
        mg_dl = exact
    if mg_dl < VALID_MG_DL[0]:
        raise ValueError("sgv: is a sensor's error code, or is not in mg/dL")
    # Other apps upload a real 38.
    if mg_dl == _XDRIP_ERROR_MG_DL and str(document.get("device")).lower().startswith("xdrip"):
        raise ValueError("sgv: is xDrip's mark for a sensor error")
    return mg_dl


def read_entry(document: Document) -> Reading | Event | None:
    """None for a calibration, a deleted entry, or any other that holds no glucose."""
    kind = entry_type(document)
    if kind not in ("sgv", "mbg") or document.get("isValid") is False:
        return None
    time = _instant(document, ENTRY_TIME_FIELDS)
    if kind == "sgv":
        return Reading(time, sensor_mg_dl(document))
    mg_dl = checked_mg_dl(number(document, "mbg") or 0, Unit.MG_DL)
    return Event(time, EventKind.METER_GLUCOSE, mg_dl)


def read_treatment(document: Document) -> list[Meal | Dose | Event]:
    """Empty for a deleted treatment, and for targets, overrides and the like."""
    if document.get("isValid") is False:
        return []
    time = _instant(document, TREATMENT_TIME_FIELDS)
    amounts: list[Meal | Dose] = [*_meals(document, time), *_doses(document, time)]
    amounts += _basal_rates(document, time)
    return [*amounts, *_events(document, time, has_amounts=bool(amounts))]


def own_id(document: Document) -> tuple[str, str] | None:
    """The field and the value."""
    for field in OWN_ID_FIELDS:
        if (value := document.get(field)) not in (None, ""):
            return field, str(value)
    return None


def _instant(document: Document, fields: tuple[str, ...]) -> Instant:
    found = time_ms(document, fields)
    if found is None:
        raise ValueError(f"needs a time, in {' or '.join(fields[:2])}")
    return found // 1000


def _text(document: Document, field: str) -> str | None:
    value = document.get(field)
    return (value.replace("\0", "").strip()[:_LONGEST_TEXT] or None) if type(value) is str else None


def _meals(document: Document, time: Instant) -> Iterator[Meal]:
    carbs_g, protein_g, fat_g = (number(document, field) for field in ("carbs", "protein", "fat"))
    # AAPS enters negative carbs to correct its own estimate; nothing was eaten.
    if (carbs_g or 0) > 0 or protein_g or fat_g:
        description = _text(document, "foodType") or _text(document, "notes")
        time += round(number(document, "preBolus") or 0) * MINUTE
        yield Meal(time, max(carbs_g or 0, 0), protein_g or None, fat_g or None, description)


def _doses(document: Document, time: Instant) -> Iterator[Dose]:
    # An extended bolus counts whole, at its start.
    is_extended = document.get("eventType") == "Combo Bolus"
    units = (is_extended and number(document, "enteredinsulin")) or number(document, "insulin")
    # Priming fills the tube, and a basal's `insulin` is what its rate has delivered.
    if document.get("type") == "PRIMING" or document.get("eventType") == "Temp Basal":
        return
    injections = _injections(document)
    if injections and math.isclose(sum(u for _, u in injections), units or 0, abs_tol=0.01):
        for brand, injected in injections:
            yield Dose(time, _insulin_kind(brand), injected, brand=brand)
    elif units:
        brand = _text(document, "insulinType")
        # Juggluco names the insulin in the notes.
        named = _text(document, "notes") if document.get("enteredBy") == "Juggluco" else brand
        kind = DoseKind.LONG_ACTING if document.get("isBasalInsulin") else _insulin_kind(named)
        yield Dose(time, kind, units, brand=brand)


def _injections(document: Document) -> list[tuple[str | None, float]]:
    """xDrip+ lists each insulin of a treatment, as JSON inside a string."""
    try:
        listed = json.loads(document.get("insulinInjections") or "[]")
        pairs = [(_text(item, "insulin"), number(item, "units")) for item in listed]
    except (TypeError, ValueError, AttributeError, RecursionError):
        return []
    return [(brand, units) for brand, units in pairs if units]


def _insulin_kind(name: str | None) -> DoseKind:
    said = (name or "").lower()
    kinds = (kind for kind, words in _INSULINS.items() if any(word in said for word in words))
    return next(kinds, DoseKind.BOLUS)


def _basal_rates(document: Document, time: Instant) -> Iterator[Dose]:
    event_type = document.get("eventType")
    if event_type not in ("Temp Basal", "Suspend Pump"):
        return
    rate = number(document, "absolute")
    # Loop's `rate` is a percentage when it says so; AAPS's is always in units an hour.
    if rate is None and document.get("temp") != "percent":
        rate = number(document, "rate")
    minutes = number(document, "duration")
    if minutes is None and (span_ms := number(document, "durationInMilliseconds")) is not None:
        minutes = span_ms / 1000 / MINUTE
    if rate is None and (event_type == "Suspend Pump" and minutes):
        rate = 0.0
    elif rate is None and event_type == "Temp Basal" and minutes == 0:
        # Cancels the rate that was running.
        rate = 0.0
    if rate is not None:
        minutes = minutes and min(minutes, DAY / MINUTE)
        yield Dose(time, DoseKind.BASAL_RATE, units_per_hour=rate, duration_minutes=minutes)


def _events(document: Document, time: Instant, has_amounts: bool) -> Iterator[Event]:
    event_type, notes = document.get("eventType"), _text(document, "notes")
    if event_type in _SENSOR_EVENTS:
        yield Event(time, EventKind.SENSOR_CHANGE, text=notes)
    elif notes and not has_amounts and event_type in ("Note", "Announcement", "<none>", None):
        yield Event(time, EventKind.NOTE, text=notes)
    if (mg_dl := _meter_mg_dl(document)) is not None:
        yield Event(time, EventKind.METER_GLUCOSE, mg_dl)


def _meter_mg_dl(document: Document) -> float | None:
    """None if it is in doubt: the meal or dose beside it must not be lost over it."""
    source = document.get("glucoseType")
    if source != "Finger" and (document.get("eventType") != "BG Check" or source == "Sensor"):
        return None
    unit = Unit.MMOL_L if str(document.get("units")).lower().startswith("mmol") else Unit.MG_DL
    try:
        return checked_mg_dl(number(document, "glucose") or 0, unit)
    except ValueError:
        return None
