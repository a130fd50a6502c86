"""Times, as Nightscout's clients write them and read them."""

from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache
from typing import Any

from glycast.domain.nightscout import Collection
from glycast.domain.time import DAY, END_OF_TIME, MINUTE, Instant
from glycast.formats.nightscout.fields import Document

ENTRY_TIME_FIELDS = ("date", "dateString", "sysTime", "created_at")
TREATMENT_TIME_FIELDS = ("eventTime", "created_at", "date", "timestamp", "mills")
TIME_FIELDS = {
    Collection.ENTRIES: ENTRY_TIME_FIELDS,
    Collection.TREATMENTS: TREATMENT_TIME_FIELDS,
    Collection.PROFILE: ("startDate", "date", "mills", "created_at"),
}
OTHER_TIME_FIELDS = ("created_at", "date", "mills", "timeStamp")
# As milliseconds a smaller number would be before 1975, so it is taken for seconds.
_SMALLEST_MS = END_OF_TIME
_EPOCH = datetime.fromtimestamp(0, UTC)
_MILLISECOND = timedelta(milliseconds=1)
_CLOCK_MINUTES = [f"{minute // 60:02}:{minute % 60:02}" for minute in range(DAY // MINUTE)]


def milliseconds(value: Any) -> int:
    """Epoch milliseconds or seconds, or ISO 8601, which is UTC if it names no offset."""
    if isinstance(value, str):
        if ":" in value:
            return _iso_milliseconds(value)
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
        return round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)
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


def instant(document: Document, fields: tuple[str, ...]) -> Instant:
    found = time_ms(document, fields)
    if found is None:
        raise ValueError(f"needs a time, in {' or '.join(fields[:2])}")
    return found // 1000


def stated_time(text: Any, date_ms: int) -> tuple[int, int]:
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
