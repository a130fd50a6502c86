"""Instants, and their RFC 3339 spelling."""

import time
from datetime import UTC, datetime
from typing import TypeAlias

# Whole seconds since 1970 UTC: no zone for a database to drop, and arrays of them are cheap.
Instant: TypeAlias = int

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
END_OF_TIME: Instant = 2**37


def now() -> Instant:
    return int(time.time())


def utc_midnight(instant: Instant) -> Instant:
    """The 00:00 UTC at or before the instant."""
    return instant - instant % DAY


def parse_time(text: str) -> Instant:
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        raise ValueError("must be an RFC 3339 time, such as 2026-03-01T08:30:00Z") from None
    if moment.tzinfo is None:
        raise ValueError("needs a UTC offset, such as Z or +01:00")
    if not 1 < moment.year < 9999:
        raise ValueError("is outside the calendar's range")
    return int(moment.timestamp())


def format_time(instant: Instant) -> str:
    return datetime.fromtimestamp(instant, UTC).isoformat()[:19] + "Z"
