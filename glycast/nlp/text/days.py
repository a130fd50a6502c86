"""The instant that a day, a part of a day and a clock time name together."""

from datetime import date, datetime, time, timedelta

from glycast.domain.time import HOUR, MINUTE, Instant
from glycast.nlp.text.clocks import CLOCK
from glycast.nlp.text.document import Span
from glycast.nlp.text.patterns import norms

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
USUAL_HOURS = {
    "morning": 8, "breakfast": 8, "noon": 12, "midday": 12, "lunch": 13, "lunchtime": 13,
    "afternoon": 15, "dinner": 19, "supper": 19, "evening": 19, "tonight": 21, "night": 21,
    "bed": 22, "bedtime": 22, "midnight": 0,
}  # fmt: skip
# Clocks differ a little, so "at 7" said at 6:55 is now.
_CLOCK_SLACK = 10 * MINUTE


def calendar_time(run: list[Span], now: datetime) -> tuple[Instant, bool]:
    """The instant, and whether the words leave it in real doubt."""
    words = [word for span in run for word in norms(span)]
    words = [{"nights": "night", "yesterdays": "yesterday"}.get(word, word) for word in words]
    clock = next((t.meaning for span in run for t in span if t.norm == CLOCK), None)
    day = _day(words, now)
    nearby = norms(run[0].doc[max(0, run[0].start - 6) : run[-1].end + 6]) if day or clock else []
    usual_hour = next((USUAL_HOURS[w] for w in words + nearby if w in USUAL_HOURS), None)
    if clock:
        hours, minute = _hours(clock.hour, clock.half, usual_hour), clock.minute
    elif usual_hour is None:
        hours, minute = [now.hour], now.minute
    else:
        hours, minute = [usual_hour], 0
    if day and "night" in words and hours[0] < 6:
        day += timedelta(days=1)
    days = [day] if day else [now.date(), now.date() - timedelta(days=1)]
    moments = [datetime.combine(d, time(hour, minute), now.tzinfo) for d in days for hour in hours]
    instants = [int(moment.timestamp()) for moment in moments]
    latest = int(now.timestamp()) + (_CLOCK_SLACK if clock else 3 * HOUR)
    instant = max((i for i in instants if i <= latest), default=min(instants))
    if day is None:
        # "At 7" said at 6 is more likely a plan than eleven hours ago.
        return instant, now.timestamp() - instant > (10 if len(hours) > 1 else 20) * HOUR
    has_two_readings = sum(i <= latest for i in instants) > 1
    return instant, instant > latest or has_two_readings or (not clock and usual_hour is None)


def _day(words: list[str], now: datetime) -> date | None:
    for weekday, name in enumerate(WEEKDAYS):
        if name in words:
            return now.date() - timedelta(
                days=(now.weekday() - weekday) % 7 or 7 * ("last" in words)
            )
    if "yesterday" in words or "last" in words:
        return now.date() - timedelta(days=1)
    # In the small hours, "tonight" is still the evening before.
    is_today = {"today", "this", "tonight"} & set(words) and now.hour >= 5
    return now.date() if is_today else None


def _hours(hour: int, half: str, usual_hour: int | None) -> list[int]:
    if hour > 12 or hour == 0:
        return [hour]
    if half:
        return [hour % 12 + 12 * (half == "pm")]
    both = [hour % 12, hour % 12 + 12]
    if usual_hour is None:
        return both
    return [min(both, key=lambda h: min((h - usual_hour) % 24, (usual_hour - h) % 24))]
