"""A document of any collection, as it is stored and as it is answered."""

from contextlib import suppress
from typing import Any

import orjson

from glycast.domain.nightscout import Collection, Refusal, Row, Written
from glycast.formats.nightscout.entries import complete_entry
from glycast.formats.nightscout.fields import (
    MAX_DOCUMENT_BYTES,
    as_json,
    digest_id,
    make_number,
    number,
)
from glycast.formats.nightscout.times import (
    OTHER_TIME_FIELDS,
    TIME_FIELDS,
    iso,
    stated_time,
    time_ms,
)
from glycast.formats.nightscout.treatments import slow_units

# Nightscout turns these into numbers, and Trio fails its whole download over one that is text.
_TREATMENT_NUMBERS = (
    *("glucose", "targetTop", "targetBottom", "duration", "percent", "absolute", "relative"),
    *("preBolus", "protein", "fat", "rate", "enteredinsulin"),
)
# AAPS decodes these as integers. One fraction or empty text fails its page, and it asks for that
# page again for ever.
_WHOLE_FOR_AAPS = {
    Collection.TREATMENTS: (
        *("duration", "durationInMilliseconds", "protein", "fat", "timestamp", "mills", "preBolus"),
        *("splitNow", "splitExt", "pumpId", "endId", "timeshift", "percentage"),
    ),
    Collection.FOOD: ("carbs", "gi", "energy", "protein", "fat"),
    Collection.DEVICE_STATUS: ("uploaderBattery",),
}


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
    _, offset_minutes = stated_time(document.get("created_at"), at_ms)
    if offset_minutes or type(document.get("utcOffset")) is not int:
        document["utcOffset"] = offset_minutes
    document["created_at"] = iso(at_ms)
    if collection is Collection.TREATMENTS:
        _complete_treatment(document)
    return at_ms


def _complete_treatment(document: dict[str, Any]) -> None:
    document.pop("eventTime", None)
    for field in ("carbs", "insulin"):
        amount = number(document, field) or None
        is_whole = amount and amount % 1 == 0 and abs(amount) < 2**53
        document[field] = int(amount) if amount and is_whole else amount
    for field in document.keys() & _TREATMENT_NUMBERS:
        if isinstance(document[field], str):
            # What is no number stays, to be refused where it matters.
            with suppress(ValueError):
                number(document, field)
                make_number(document, field, is_whole=False)


def for_v3(collection: Collection, row: Row) -> dict[str, Any]:
    at_ms, changed_ms, text = row
    document = {name: value for name, value in orjson.loads(text).items() if value is not None}
    object_id = document.pop("_id")
    document.setdefault("identifier", object_id)
    document.setdefault("srvCreated", changed_ms)
    document["srvModified"] = changed_ms
    if collection is Collection.TREATMENTS:
        _suit_treatment_to_aaps(document, at_ms)
    elif type(date := document.get("date")) is not int or date < 10**12:
        document["date"] = int(document["date"]) if collection is Collection.ENTRIES else at_ms
    for field in document.keys() & _WHOLE_FOR_AAPS.get(collection, ()):
        make_number(document, field, is_whole=True)
    return document


def _suit_treatment_to_aaps(document: dict[str, Any], at_ms: int) -> None:
    # It asks for what was created after the last `date` that it has, so the two must agree.
    document["date"] = at_ms
    if isinstance(document.get("timestamp"), str):
        document["timestamp"] = at_ms
    for field in document.keys() & _TREATMENT_NUMBERS:
        make_number(document, field, is_whole=False)
    # It takes any other app's `insulin` for a bolus.
    units = document.get("insulin")
    if units and not document.get("isBasalInsulin") and (slow := slow_units(document)):
        document["insulin"] = max(round(units - slow, 3), 0)


def aaps_would_ignore(old: dict[str, Any], old_ms: int, new: dict[str, Any], new_ms: int) -> bool:
    """Of a bolus or carbs that it holds, AAPS takes only a deletion or a new amount of insulin."""
    held = _held_by_aaps(old, old_ms)
    # It would take a successor with the same pump's numbers for a copy, and be left with neither.
    if held is None or old.get("pumpSerial") or new.get("isValid") is False:
        return False
    return old.get("isValid") is False or held != _held_by_aaps(new, new_ms)


def _held_by_aaps(treatment: dict[str, Any], at_ms: int) -> tuple[Any, ...] | None:
    _suit_treatment_to_aaps(given := dict(treatment), at_ms)
    if (given.get("insulin") or 0) > 0:
        return at_ms, "bolus", bool(given.get("isBasalInsulin"))
    return (at_ms, "carbs", given["carbs"]) if given.get("carbs") else None


def refused(collection: Collection, item: Any, reason: str) -> tuple[Written, Refusal]:
    """Loop needs an `_id` for every item that it sent."""
    try:
        kept = as_json(item)
    except ValueError:
        kept, item = "null", None
    sent = item if isinstance(item, dict) else {}
    given_id = sent.get("_id")
    added = {"_id": (type(given_id) is str and given_id) or digest_id(kept), "rejected": reason}
    answer = as_json(sent | added, 2 * MAX_DOCUMENT_BYTES)
    return Written(answer, refusal=reason), Refusal(collection, reason, kept)
