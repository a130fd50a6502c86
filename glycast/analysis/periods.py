"""Spans of time on the patient's own calendar, where a day can have 23 or 25 hours."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from glycast.domain.errors import InvalidInputError
from glycast.domain.time import Instant, parse_time

USUAL_DAYS = 14
# Keeps arithmetic on dates inside the calendar.
_EARLIEST = parse_time("1900-01-01T00:00:00Z")


@dataclass(frozen=True, slots=True)
class Period:
    start: Instant
    end: Instant
    zone: ZoneInfo

    @property
    def first_day(self) -> date:
        return local_day(self.start, self.zone)

    @property
    def last_day(self) -> date:
        return local_day(max(self.start, self.end - 1), self.zone)

    @property
    def day_count(self) -> int:
        """Part of a day counts."""
        return (self.last_day - self.first_day).days + 1 if self.end > self.start else 0

    @property
    def clock_length(self) -> timedelta:
        """As the wall clock shows it, so a fortnight with a clock change is still 14 days."""
        return _moment(self.end, self.zone) - _moment(self.start, self.zone)

    def elapsed_seconds(self, now: Instant) -> int:
        return max(min(self.end, now) - self.start, 0)

    def days(self) -> list["Period"]:
        """Each local day, or as much of it as lies in the period."""
        later = (self.first_day + timedelta(days=n) for n in range(1, self.day_count))
        edges = [self.start, *(midnight(day, self.zone) for day in later), self.end]
        return [Period(edges[n], edges[n + 1], self.zone) for n in range(self.day_count)]

    def previous(self) -> "Period":
        return Period(_earlier(self.start, self.clock_length, self.zone), self.start, self.zone)


def local_day(instant: Instant, zone: ZoneInfo) -> date:
    return _moment(instant, zone).date()


def midnight(day: date, zone: ZoneInfo) -> Instant:
    return int(datetime.combine(day, time(), zone).timestamp())


def period_of(
    zone: ZoneInfo,
    now: Instant,
    start: Instant | date | None = None,
    end: Instant | date | None = None,
    days: int = USUAL_DAYS,
) -> Period:
    """No period runs past the patient's today. Without a start, it is `days` long."""
    start, end = (midnight(edge, zone) if isinstance(edge, date) else edge for edge in (start, end))
    if start is not None and end is not None and start > end:
        raise InvalidInputError("from: must not be after `to`")
    tonight = midnight(local_day(now, zone) + timedelta(days=1), zone)
    end = tonight if end is None else min(max(end, _EARLIEST), tonight)
    if start is None:
        start = _earlier(end, timedelta(days=days), zone)
    return Period(min(max(start, _EARLIEST), end), end, zone)


def _earlier(instant: Instant, by: timedelta, zone: ZoneInfo) -> Instant:
    return max(int((_moment(instant, zone) - by).timestamp()), _EARLIEST)


def _moment(instant: Instant, zone: ZoneInfo) -> datetime:
    return datetime.fromtimestamp(instant, zone)
