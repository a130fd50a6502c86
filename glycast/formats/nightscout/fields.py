"""A document's ids, numbers and texts. What cannot be read raises ValueError, naming the field."""

import hashlib
import math
from collections.abc import Mapping
from typing import Any, TypeAlias

import orjson

Document: TypeAlias = Mapping[str, Any]
# Ids that an app makes itself, and so tell its two equal treatments apart.
OWN_ID_FIELDS = ("syncIdentifier", "uuid", "id", "pumpId")
LONGEST_ID = 200
_LONGEST_TEXT = 2000
MAX_DOCUMENT_BYTES = 256 * 1024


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


def make_number(document: dict[str, Any], field: str, is_whole: bool) -> None:
    """In place. A field that holds no number is removed."""
    try:
        value = number(document, field)
    except ValueError:
        value = None
    if value is None or abs(value) > 2**53:
        document.pop(field, None)
    else:
        document[field] = round(value) if is_whole or value % 1 == 0 else value


def minutes_of(document: Document) -> float | None:
    """AAPS cuts `duration` to whole minutes."""
    span_ms = number(document, "durationInMilliseconds")
    return number(document, "duration") if span_ms is None else span_ms / 60_000


def text_of(document: Document, field: str) -> str | None:
    value = document.get(field)
    return (value.replace("\0", "").strip()[:_LONGEST_TEXT] or None) if type(value) is str else None


def app_of(document: Document) -> object:
    return document.get("enteredBy") or document.get("app") or document.get("device")


def app_name(document: Document) -> str:
    """Fit to show: Loop calls itself loop://iPhone."""
    app = str(app_of(document) or "").replace("\0", "")
    return "Loop" if app.startswith("loop://") else app[:60]


def own_id(document: Document) -> tuple[str, str] | None:
    """The field and the value."""
    for field in OWN_ID_FIELDS:
        if (value := document.get(field)) not in (None, ""):
            return field, str(value)
    return None


def client_id(document: dict[str, Any], field: str) -> str | None:
    value = document.get(field)
    if value is None or value == "":
        return None
    if type(value) not in (str, int) or len(str(value)) > LONGEST_ID or "\0" in str(value):
        raise ValueError(f"{field}: must be text of at most {LONGEST_ID} characters")
    return str(value)


def digest_id(*parts: object) -> str:
    """24 hex characters, as clients expect of an `_id`."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


def digest_of_json(document: Document) -> str:
    """As `digest_id`, and many times as fast for a large document."""
    return hashlib.blake2b(
        orjson.dumps(document, None, orjson.OPT_SORT_KEYS), digest_size=12
    ).hexdigest()


def is_object_id(text: str) -> bool:
    return len(text) == 24 and not text.strip("0123456789abcdefABCDEF")


def as_json(document: Any, limit: int = MAX_DOCUMENT_BYTES) -> str:
    try:
        encoded = orjson.dumps(document)
    except orjson.JSONEncodeError:
        raise ValueError("is nested too deeply") from None
    if len(encoded) > limit:
        raise ValueError(f"is over the limit of {limit:,} bytes")
    return encoded.decode()
