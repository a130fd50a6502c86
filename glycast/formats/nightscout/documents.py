"""A document of any collection, as it is stored and as it is answered."""

from typing import Any

import orjson

from glycast.domain.nightscout import Collection, Refusal, Written
from glycast.formats.nightscout.entries import complete_entry
from glycast.formats.nightscout.fields import (
    MAX_DOCUMENT_BYTES,
    as_json,
    digest_id,
    make_whole,
    number,
)
from glycast.formats.nightscout.times import (
    OTHER_TIME_FIELDS,
    TIME_FIELDS,
    iso,
    stated_time,
    time_ms,
)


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
        document.pop("eventTime", None)
        for field in ("carbs", "insulin"):
            amount = number(document, field) or None
            document[field] = (
                int(amount) if amount and amount % 1 == 0 and abs(amount) < 2**53 else amount
            )
    return at_ms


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
    answer = as_json(sent | added, 2 * MAX_DOCUMENT_BYTES)
    return Written(answer, refusal=reason), Refusal(collection, reason, kept)
