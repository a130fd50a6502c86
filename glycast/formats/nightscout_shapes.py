"""Documents in the one form that every Nightscout client can read."""

import hashlib
import zlib
from bisect import bisect_right
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache
from typing import Any

import orjson

from glycast.domain.ingest import Upload
from glycast.domain.nightscout import Collection, Refusal, Written
from glycast.domain.time import DAY, MINUTE
from glycast.formats.nightscout_documents import (
    ENTRY_TIME_FIELDS,
    TREATMENT_TIME_FIELDS,
    number,
    sensor_mg_dl,
    time_ms,
)

TIME_FIELDS = {
    Collection.ENTRIES: ENTRY_TIME_FIELDS,
    Collection.TREATMENTS: TREATMENT_TIME_FIELDS,
    Collection.PROFILE: ("startDate", "date", "mills", "created_at"),
}
OTHER_TIME_FIELDS = ("created_at", "date", "mills", "timeStamp")

_EPOCH = datetime.fromtimestamp(0, UTC)
_MILLISECOND = timedelta(milliseconds=1)
_MAX_READING_BYTES = 8 * 1024
_MAX_DOCUMENT_BYTES = 256 * 1024
_LONGEST_ID = 200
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
# Dexcom's arrows change at 1, 2 and 3 mg/dL a minute.
_ARROW_STEPS_MG_DL = (5, 10, 15)
_RISING = ("Flat", "FortyFiveUp", "SingleUp", "DoubleUp")
_FALLING = ("Flat", "FortyFiveDown", "SingleDown", "DoubleDown")
_CLOCK_MINUTES = [f"{minute // 60:02}:{minute % 60:02}" for minute in range(DAY // MINUTE)]


def iso(time_ms: int) -> str:
    """As JavaScript spells it. `datetime` would take a third of a backfill's time."""
    minutes, ms = divmod(time_ms, 60_000)
    day, minute = divmod(minutes, 24 * 60)
    return f"{_iso_day(day)}T{_CLOCK_MINUTES[minute]}:{_iso_seconds(ms)}Z"


@lru_cache(maxsize=64)
def _iso_day(day: int) -> str:
    return datetime.fromtimestamp(day * DAY, UTC).date().isoformat()


@lru_cache(maxsize=1024)
def _iso_seconds(ms: int) -> str:
    return f"{ms // 1000:02}.{ms % 1000:03}"


def digest_id(*parts: object) -> str:
    """24 hex characters, as clients expect of an `_id`."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


def as_json(document: Any, limit: int = _MAX_DOCUMENT_BYTES) -> str:
    try:
        encoded = orjson.dumps(document)
    except orjson.JSONEncodeError:
        raise ValueError("is nested too deeply") from None
    if len(encoded) > limit:
        raise ValueError(f"is over the limit of {limit:,} bytes")
    return encoded.decode()


def client_id(document: dict[str, Any], field: str) -> str | None:
    value = document.get(field)
    if value is None or value == "":
        return None
    if type(value) not in (str, int) or len(str(value)) > _LONGEST_ID or "\0" in str(value):
        raise ValueError(f"{field}: must be text of at most {_LONGEST_ID} characters")
    return str(value)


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
    device, device_code = _device(str(document.get("device", ""))[:_LONGEST_ID])
    # The id begins with the time, so that it needs no index.
    document["_id"], document["type"] = f"{date_ms:012x}{device_code}", "sgv"
    return Upload(date_ms // 1000, mg_dl, device, as_json(document, _MAX_READING_BYTES))


@lru_cache(maxsize=256)
def _device(name: str) -> tuple[str, str]:
    return name.replace("\0", ""), f"0001{zlib.crc32(name.encode()):08x}"


def time_in_id(entry_id: str) -> int | None:
    """The milliseconds of the reading that has this `_id`, if it can be a reading's."""
    return int(entry_id[:12], 16) if is_object_id(entry_id) else None


def is_object_id(text: str) -> bool:
    return len(text) == 24 and not text.strip("0123456789abcdefABCDEF")


def complete_entry(document: dict[str, Any]) -> int:
    """Fills in, in place, the times that followers need, and gives the milliseconds."""
    date = document.get("date")
    date_ms = date if type(date) is int and 10**12 < date < 10**13 else _entry_ms(document)
    stated_ms, offset_minutes = _stated(document.get("dateString"), date_ms)
    document["dateString"] = document["sysTime"] = iso(stated_ms)
    if offset_minutes or type(document.get("utcOffset")) is not int:
        document["utcOffset"] = offset_minutes
    if (direction := document.get("direction")) not in _KNOWN_DIRECTIONS:
        spelling = str(direction).replace(" ", "").replace("_", "").lower()
        document["direction"] = _DIRECTIONS.get(spelling, "NONE")
    for field in _WHOLE_ENTRY_FIELDS:
        if type(document.get(field, 0)) is not int:
            make_whole(document, field)
    return date_ms


def _entry_ms(document: dict[str, Any]) -> int:
    date_ms = time_ms(document, ENTRY_TIME_FIELDS)
    if date_ms is None:
        raise ValueError("needs a time, in date or dateString")
    if type(document.get("date")) is not float or int(document["date"]) != date_ms:
        document["date"] = date_ms
    return date_ms


def _stated(text: Any, date_ms: int) -> tuple[int, int]:
    """The milliseconds and the offset of a time in words, if it agrees with the number."""
    try:
        moment = datetime.fromisoformat(text)
        stated_ms = (moment - _EPOCH) // _MILLISECOND
    except (TypeError, ValueError, OverflowError):
        return date_ms, 0
    if -1000 < stated_ms - date_ms < 1000:
        return stated_ms, _offset_minutes(moment.tzinfo)
    return date_ms, 0


@lru_cache(maxsize=64)
def _offset_minutes(zone: timezone) -> int:
    return zone.utcoffset(None) // timedelta(minutes=1)


def make_whole(document: dict[str, Any], field: str) -> None:
    try:
        value = number(document, field)
    except ValueError:
        value = None
    if value is None or abs(value) > 2**53:
        document.pop(field, None)
    else:
        document[field] = round(value)


def complete(collection: Collection, document: dict[str, Any], now_ms: int) -> int:
    """Fills in, in place, what Nightscout adds to a document, and gives its milliseconds."""
    if collection is Collection.ENTRIES:
        return complete_entry(document)
    stated_ms = time_ms(document, TIME_FIELDS.get(collection, OTHER_TIME_FIELDS))
    at_ms = now_ms if stated_ms is None else stated_ms
    if not 0 <= at_ms < 10**13:
        raise ValueError("created_at: is outside the calendar's range")
    if collection is Collection.PROFILE:
        document.setdefault("startDate", iso(at_ms))
        document.setdefault("created_at", iso(at_ms))
        return at_ms
    _, offset_minutes = _stated(document.get("created_at"), at_ms)
    if offset_minutes or type(document.get("utcOffset")) is not int:
        document["utcOffset"] = offset_minutes
    document["created_at"] = iso(at_ms)
    if collection is Collection.TREATMENTS:
        document.pop("eventTime", None)
        for field in ("carbs", "insulin"):
            amount = number(document, field) or None
            document[field] = (
                int(amount) if amount and amount % 1 == 0 and abs(amount) < 2**53 else amount
            )
    return at_ms


def bare_reading(time_ms: int, mg_dl: float, change_mg_dl: float | None) -> str:
    """A reading that came by another route, with its change in five minutes if that is known."""
    stamp, direction = iso(time_ms), "NOT COMPUTABLE"
    if change_mg_dl is not None:
        arrows = _RISING if change_mg_dl > 0 else _FALLING
        direction = arrows[bisect_right(_ARROW_STEPS_MG_DL, abs(change_mg_dl))]
    # Some clients fail without a delta, so an unknown one is 0, as xDrip+ sends it.
    return (
        f'{{"_id":"{max(time_ms, 0):012x}000000000000","type":"sgv","sgv":{round(mg_dl)},'
        f'"date":{time_ms},"dateString":"{stamp}","sysTime":"{stamp}","utcOffset":0,'
        f'"delta":{change_mg_dl or 0:.1f},"direction":"{direction}","device":"Glycast"}}'
    )


def for_v3(collection: Collection, row: tuple[int, int, str]) -> dict[str, Any]:
    at_ms, changed_ms, text = row
    document = {name: value for name, value in orjson.loads(text).items() if value is not None}
    object_id = document.pop("_id")
    document.setdefault("identifier", object_id)
    document.setdefault("srvCreated", changed_ms)
    document["srvModified"] = changed_ms
    # AAPS drops a whole page over one fraction or ISO time in a field that it takes for an integer.
    if type(date := document.get("date")) is not int or date < 10**12:
        document["date"] = int(document["date"]) if collection is Collection.ENTRIES else at_ms
    if collection is Collection.TREATMENTS:
        if isinstance(document.get("timestamp"), str):
            document["timestamp"] = at_ms
        for field in ("duration", "protein", "fat", "timestamp", "mills", "preBolus"):
            make_whole(document, field)
    return document


def refused(collection: Collection, item: Any, reason: str) -> tuple[Written, Refusal]:
    """Loop needs an `_id` for every item that it sent."""
    try:
        kept = as_json(item)
    except ValueError:
        kept, item = "null", None
    sent = item if isinstance(item, dict) else {}
    given_id = sent.get("_id")
    added = {"_id": (type(given_id) is str and given_id) or digest_id(kept), "rejected": reason}
    answer = as_json(sent | added, 2 * _MAX_DOCUMENT_BYTES)
    return Written(answer, refusal=reason), Refusal(collection, reason, kept)
