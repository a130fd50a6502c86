"""When things happened: "twenty minutes ago", "at 7", "last night"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from enum import Enum, auto
from zoneinfo import ZoneInfo

from spacy.tokens import Doc, Span

from glycast.domain.time import DAY, HOUR, MINUTE, Instant
from glycast.nlp.text.patterns import (
    NUMBER,
    Patterns,
    claim,
    follows_alternative,
    merge,
    norm_at,
    norms,
    numbers_in,
)

TIME = "TIME"
_DURATION = "<duration>"
_CLOCK = "<clock>"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_USUAL_HOURS = {
    "morning": 8, "breakfast": 8, "noon": 12, "midday": 12, "lunch": 13, "lunchtime": 13,
    "afternoon": 15, "dinner": 19, "supper": 19, "evening": 19, "tonight": 21, "night": 21,
    "bed": 22, "bedtime": 22, "midnight": 0,
}  # fmt: skip
_SECONDS = {"minute": MINUTE, "m": MINUTE, "hour": HOUR, "day": DAY, "days": DAY}
_SECONDS |= {"week": 7 * DAY, "weeks": 7 * DAY, "seconds": 1}
# Clocks differ a little, so "at 7" said at 6:55 is now.
_CLOCK_SLACK = 10 * MINUTE
_LONGEST_AGO = 366 * DAY
# A number before one of these is an amount, wherever it stands.
_NOT_A_CLOCK = ("unit", "g", "carbs", "mmol", "mg", "ml", "oz", "of", "kcal")

_DURATIONS = Patterns(
    duration=[
        "#|a|an|couple|few of? a|an? -? minute|hour|day|days|week|weeks|seconds",
        "a couple|few of? minute|hour|days",
        "#|an hour and? # minute|m",
        "#|an hour and? # ago",
        "# m ago",
    ]
)
_CLOCKS = Patterns(
    clock=[
        "#|<digits> am|pm|oclock",
        "# # am|pm",
        "# o clock",
        "<digits>",
        "# minute? past # am|pm?",
    ],
    after_at=["at about? # am|pm|oclock?", "at about? # # am|pm?", "at about? # to # am|pm?"],
)
_DAY = f"yesterday|today|{'|'.join(_WEEKDAYS)}"
_PART = "morning|afternoon|evening|night"
_TIMES = Patterns(
    ago=f"about? {_DURATION} ago|back|earlier",
    ahead=[
        f"in about? {_DURATION}",
        f"tomorrow|tomorrows {_PART}?",
        "soon|shortly",
        "in a bit|while|moment",
    ],
    before=f"about? {_DURATION} before|prior|ahead|beforehand",
    after=[f"about? {_DURATION} later|after|afterwards", f"after {_DURATION}"],
    span=f"for|over? {_DURATION}",
    now=["right|just? now", "currently"],
    vague=["earlier", "a while|bit ago|back", "the other day|night", "last week", "hour ago"],
    clock=[f"at|about? about? {_CLOCK}", "at about? noon|midday|midnight"],
    day=[f"on|last? {_DAY}|yesterdays {_PART}?", "last night|evening|nights", "tonight"],
    part=[f"this {_PART}", f"in the {_PART}", "at night|bedtime", "before bed|bedtime"],
    meal="at breakfast|lunch|lunchtime|dinner|supper",
)


class Sense(Enum):
    PAST = auto()
    NOW = auto()
    FUTURE = auto()
    # Counted from the other thing in the log: "ten minutes before eating".
    OFFSET = auto()


@dataclass(frozen=True, slots=True)
class When:
    start: int
    end: int
    sense: Sense
    # An instant, or for an offset a number of seconds.
    time: int
    is_unclear: bool = False


def read_times(doc: Doc, said_at: Instant, zone: ZoneInfo) -> list[When]:
    spans = _TIMES.longest(doc)
    unsure = [span for span in spans if follows_alternative(span[0])]
    for span in spans:
        claim(doc[span.start - 2 * (span in unsure) : span.end], TIME)
    now = datetime.fromtimestamp(said_at, zone)
    found = ((run[0] in unsure, _resolve(run, now)) for run in _runs(spans))
    return [
        replace(when, is_unclear=True) if is_unsure else when for is_unsure, when in found if when
    ]


def merge_times(doc: Doc) -> None:
    durations = [_duration(span) for span in _DURATIONS.longest(doc) if not _is_rate(span)]
    merge(doc, durations)
    for token in doc:
        if re.fullmatch(r"\d\d?:\d\d", token.text):
            token.norm_ = "<digits>"
    merge(doc, [clock for span in _CLOCKS.longest(doc) if (clock := _clock(span))])


def _is_rate(span: Span) -> bool:
    is_one = span[0].norm_ in ("a", "an") and len(span) == 2
    is_past = norm_at(span.doc, span.end) in ("ago", "before", "after", "earlier", "later", "back")
    return (
        is_one and not is_past and norm_at(span.doc, span.start - 1) not in ("in", "for", "after")
    )


def _duration(span: Span) -> tuple[Span, str, str]:
    if span[-1].norm_ == "ago":
        span = span[:-1]
    seconds, count, unit = 0.0, None, MINUTE
    for token in span:
        if token.norm_ in _SECONDS:
            unit = _SECONDS[token.norm_]
            seconds, count = seconds + (1 if count is None else count) * unit, None
        elif token.norm_ in (NUMBER, "couple", "few"):
            count = {"couple": 2.0, "few": 3.0}.get(token.norm_) or numbers_in([token])[0]
    # "An hour and a half", but "an hour and ten".
    seconds += (count or 0) * (unit if (count or 0) < 1 else MINUTE)
    return span, _DURATION, str(round(min(seconds, _LONGEST_AGO)))


def _clock(span: Span) -> tuple[Span, str, str] | None:
    doc = span.doc
    if span.label_ == "after_at":
        span = doc[next(token.i for token in span if token.norm_ == NUMBER) : span.end]
        last = numbers_in(span)[-1]
        is_minutes = last >= 10 and last % 5 == 0 and norm_at(doc, span.end) not in _NOT_A_CLOCK
        if norms(span) == [NUMBER, NUMBER] and not is_minutes:
            span = span[:1]
        if norm_at(doc, span.end) in _NOT_A_CLOCK and span[-1].norm_ == NUMBER:
            return None
    numbers, words = numbers_in(span), norms(span)
    if digits := re.match(r"(\d\d?)[:.](\d\d)(?!\d)", span.text):
        hour, minute = float(digits[1]), float(digits[2])
    elif len(numbers) == 2 and ({"past", "to"} & set(words) or numbers[0] == 0.5):
        minute = numbers[0] * (60 if numbers[0] < 1 else 1)
        hour, minute = (numbers[1] - 1, 60 - minute) if "to" in words else (numbers[1], minute)
    elif re.match(r"\d{3,4}", span.text) and (len(span) > 1 or len(span.text) == 4):
        hour, minute = divmod(numbers[0], 100)
    else:
        hour, minute = (*numbers, 0, 0)[:2]
    if hour % 1 or minute % 1 or not (0 <= hour < 24 and 0 <= minute < 60):
        return None
    half = words[-1] if words[-1] in ("am", "pm") else "am" if span.text[0] == "0" else ""
    return span, _CLOCK, f"{hour:.0f} {minute:.0f} {half}"


def _runs(spans: list[Span]) -> Iterator[list[Span]]:
    """Spans that name one time between them: "last night at 10", "yesterday I ate at 7"."""
    run: list[Span] = []
    for span in spans:
        if run and not _continues(run, span):
            yield run
            run = []
        run.append(span)
    if run:
        yield run


def _continues(run: list[Span], span: Span) -> bool:
    labels = [part.label_ for part in (*run, span)]
    if len(set(labels)) < len(labels) or not set(labels) <= {"clock", "day", "part", "meal"}:
        return False
    between = norms(span.doc[run[-1].end : span.start])
    is_one_clause = not {",", ".", ";", "and", "so", "then", "but"} & set(between)
    return between in ([], [","]) or (is_one_clause and span.label_ in ("clock", "meal"))


def _resolve(run: list[Span], now: datetime) -> When | None:
    start, end, label = run[0].start, run[-1].end, run[0].label_
    said_at = int(now.timestamp())
    seconds = sum(int(token.lemma_) for token in run[0] if token.norm_ == _DURATION)
    match label:
        case "span":
            return None
        case "ago":
            return When(start, end, Sense.PAST, said_at - seconds)
        case "before" | "after":
            return When(start, end, Sense.OFFSET, seconds if label == "after" else -seconds)
        case "ahead":
            return When(start, end, Sense.FUTURE, said_at)
        case "now":
            return When(start, end, Sense.NOW, said_at)
        case "meal" if len(run) == 1:
            # Mealtimes vary, so the words tell the time only once that meal is long past.
            usual = datetime.combine(now.date(), time(_USUAL_HOURS[run[0][-1].norm_]), now.tzinfo)
            is_long_past = now - usual > timedelta(hours=4)
            return When(start, end, Sense.PAST, int(usual.timestamp())) if is_long_past else None
        case "vague":
            return When(start, end, Sense.PAST, said_at, is_unclear=True)
    if norms(run[0]) == ["today"] and len(run) == 1:
        return When(start, end, Sense.NOW, said_at)
    instant, is_unclear = _calendar_time(run, now)
    return When(start, end, Sense.PAST, min(instant, said_at), is_unclear)


def _calendar_time(run: list[Span], now: datetime) -> tuple[Instant, bool]:
    """The instant, and whether the words leave it in real doubt."""
    words = [word for span in run for word in norms(span)]
    words = [{"nights": "night", "yesterdays": "yesterday"}.get(word, word) for word in words]
    clock = next((t.lemma_.split() for span in run for t in span if t.norm_ == _CLOCK), None)
    day = _day(words, now)
    nearby = norms(run[0].doc[max(0, run[0].start - 6) : run[-1].end + 6]) if day or clock else []
    usual_hour = next((_USUAL_HOURS[w] for w in words + nearby if w in _USUAL_HOURS), None)
    if clock:
        hours, minute = _hours(int(clock[0]), "".join(clock[2:]), usual_hour), int(clock[1])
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
    for weekday, name in enumerate(_WEEKDAYS):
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
