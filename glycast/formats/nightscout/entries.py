"""Nightscout's entries: what they say, and the one form in which every client can read them."""

import zlib
from functools import lru_cache
from typing import Any

from glycast.domain.entries import Event, EventKind, Reading
from glycast.domain.glucose import VALID_MG_DL, Unit, checked_mg_dl
from glycast.domain.ingest import Upload
from glycast.domain.trend import Trend, trend_of
from glycast.formats.nightscout.fields import (
    LONGEST_ID,
    Document,
    as_json,
    client_id,
    is_object_id,
    make_number,
    number,
)
from glycast.formats.nightscout.times import ENTRY_TIME_FIELDS, instant, iso, stated_time, time_ms

_SENSOR_LIMITS_MG_DL = {"low": 40.0, "lo": 40.0, "high": 400.0, "hi": 400.0}
XDRIP_ERROR_MG_DL = 38
_MAX_READING_BYTES = 8 * 1024
# Trio fails its whole download over any other.
_DIRECTIONS = {
    name.replace(" ", "").lower(): name
    for name in (
        *("TripleUp", "DoubleUp", "SingleUp", "FortyFiveUp", "Flat", "FortyFiveDown"),
        *("SingleDown", "DoubleDown", "TripleDown", "NONE", "NOT COMPUTABLE", "RATE OUT OF RANGE"),
    )
}
_KNOWN_DIRECTIONS = (None, *_DIRECTIONS.values())
# xDrip+ and Trio decode these as integers.
_WHOLE_ENTRY_FIELDS = ("noise", "rssi", "glucose")
_ARROWS = dict(
    zip(
        Trend,
        (
            "DoubleDown",
            "SingleDown",
            "FortyFiveDown",
            "Flat",
            "FortyFiveUp",
            "SingleUp",
            "DoubleUp",
        ),
        strict=True,
    )
)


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
    if mg_dl == XDRIP_ERROR_MG_DL and str(document.get("device")).lower().startswith("xdrip"):
        raise ValueError("sgv: is xDrip's mark for a sensor error")
    return mg_dl


def read_entry(document: Document) -> Reading | Event | None:
    """None for a calibration, a deleted entry, or any other that holds no glucose."""
    kind = entry_type(document)
    if kind not in ("sgv", "mbg") or document.get("isValid") is False:
        return None
    time = instant(document, ENTRY_TIME_FIELDS)
    if kind == "sgv":
        return Reading(time, sensor_mg_dl(document))
    mg_dl = checked_mg_dl(number(document, "mbg") or 0, Unit.MG_DL)
    return Event(time, EventKind.METER_GLUCOSE, mg_dl)


def as_upload(document: dict[str, Any]) -> Upload:
    """Completes a sensor reading's document in place."""
    mg_dl, date_ms = sensor_mg_dl(document), complete_entry(document)
    if document.get("isValid") is False:
        raise ValueError("isValid: the reading is marked as deleted")
    if type(document["sgv"]) is not int or "sgvExact" in document:
        document.pop("sgvExact", None)
        document["sgv"] = round(mg_dl)
        if document["sgv"] != mg_dl:
            document["sgvExact"] = mg_dl
    if "_id" in document and not document.get("identifier"):
        document["identifier"] = client_id(document, "_id")
    device, device_code = _device(str(document.get("device", ""))[:LONGEST_ID])
    # The id begins with the time, so that it needs no index.
    document["_id"], document["type"] = f"{date_ms:012x}{device_code}", "sgv"
    return Upload(date_ms // 1000, mg_dl, device, as_json(document, _MAX_READING_BYTES))


@lru_cache(maxsize=256)
def _device(name: str) -> tuple[str, str]:
    return name.replace("\0", ""), f"0001{zlib.crc32(name.encode()):08x}"


def time_in_id(entry_id: str) -> int | None:
    """The milliseconds of the reading that has this `_id`, if it can be a reading's."""
    return int(entry_id[:12], 16) if is_object_id(entry_id) else None


def complete_entry(document: dict[str, Any]) -> int:
    """Fills in, in place, the times that followers need, and gives the milliseconds."""
    date = document.get("date")
    date_ms = date if type(date) is int and 10**12 < date < 10**13 else _entry_ms(document)
    stated_ms, offset_minutes = stated_time(document.get("dateString"), date_ms)
    document["dateString"] = document["sysTime"] = iso(stated_ms)
    if offset_minutes or type(document.get("utcOffset")) is not int:
        document["utcOffset"] = offset_minutes
    if (direction := document.get("direction")) not in _KNOWN_DIRECTIONS:
        spelling = str(direction).replace(" ", "").replace("_", "").lower()
        document["direction"] = _DIRECTIONS.get(spelling, "NONE")
    for field in _WHOLE_ENTRY_FIELDS:
        if type(document.get(field, 0)) is not int:
            make_number(document, field, is_whole=True)
    return date_ms


def _entry_ms(document: dict[str, Any]) -> int:
    date_ms = time_ms(document, ENTRY_TIME_FIELDS)
    if date_ms is None:
        raise ValueError("needs a time, in date or dateString")
    if type(document.get("date")) is not float or int(document["date"]) != date_ms:
        document["date"] = date_ms
    return date_ms


def bare_reading(time_ms: int, slot: int, mg_dl: float, change_mg_dl: float | None) -> str:
    """A reading that came by another route, with its change in five minutes if that is known."""
    stamp, direction = iso(time_ms), "NOT COMPUTABLE"
    if change_mg_dl is not None:
        direction = _ARROWS[trend_of(change_mg_dl)]
    # Some clients fail without a delta, so an unknown one is 0, as xDrip+ sends it.
    return (
        f'{{"_id":"{max(time_ms, 0):012x}{slot:012x}","type":"sgv","sgv":{round(mg_dl)},'
        f'"date":{time_ms},"dateString":"{stamp}","sysTime":"{stamp}","utcOffset":0,'
        f'"delta":{change_mg_dl or 0:.1f},"direction":"{direction}","device":"Glycast"}}'
    )
