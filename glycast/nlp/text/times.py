"""When things happened: "twenty minutes ago", "at 7", "last night"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from enum import Enum, auto
from zoneinfo import ZoneInfo

from glycast.domain.time import HOUR, Instant
from glycast.nlp.text.clocks import CLOCK, DURATION
from glycast.nlp.text.days import USUAL_HOURS, WEEKDAYS, calendar_time
from glycast.nlp.text.document import Doc, Span
from glycast.nlp.text.patterns import Patterns, claim, follows_alternative, longest, norms

TIME = "TIME"
_DAY = f"yesterday|today|{'|'.join(WEEKDAYS)}"
_PART = "morning|afternoon|evening|night"
_TIMES = Patterns(
    ago=f"about? {DURATION} ago|back|earlier",
    ahead=[
        f"in about? {DURATION}",
        f"tomorrow|tomorrows {_PART}?",
        "soon|shortly",
        "in a bit|while|moment",
    ],
    before=f"about? {DURATION} before|prior|ahead|beforehand",
    after=[f"about? {DURATION} later|after|afterwards", f"after {DURATION}"],
    span=f"for|over? {DURATION}",
    now=["right|just? now", "currently"],
    vague=["earlier", "a while|bit ago|back", "the other day|night", "last week", "hour ago"],
    clock=[f"at|about? about? {CLOCK}", "at about? noon|midday|midnight"],
    day=[f"on|last? {_DAY}|yesterdays {_PART}?", "last night|evening|nights", "tonight"],
    part=[f"this {_PART}", f"in the {_PART}", "at night|bedtime", "before bed|bedtime"],
    meal="at breakfast|lunch|lunchtime|dinner|supper",
)
# "Hace", "il y a", "vor" and "acum" come before their duration.
_AGO_FIRST = Patterns(ago=f"ago|before|now about? {DURATION}")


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
    # It was taken for the past, but the same words could name a time still to come.
    may_lie_ahead: bool = False


def read_times(doc: Doc, said_at: Instant, zone: ZoneInfo) -> list[When]:
    spans = longest([*_TIMES.every(doc), *(_AGO_FIRST.every(doc) if doc.language != "en" else ())])
    # A Sunday roast may be eaten on any day.
    spans = [span for span in spans if not any(token.in_name for token in span)]
    unsure = [span for span in spans if follows_alternative(span[0])]
    for span in spans:
        claim(doc[span.start - 2 * (span in unsure) : span.end], TIME, span.label)
    now = datetime.fromtimestamp(said_at, zone)
    found = ((run[0] in unsure, _resolve(run, now)) for run in _runs(spans))
    return [
        replace(when, is_unclear=True) if is_unsure else when for is_unsure, when in found if when
    ]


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
    labels = [part.label for part in (*run, span)]
    if len(set(labels)) < len(labels) or not set(labels) <= {"clock", "day", "part", "meal"}:
        return False
    between = norms(span.doc[run[-1].end : span.start])
    is_one_clause = not {",", ".", ";", "and", "so", "then", "but"} & set(between)
    return between in ([], [","]) or (is_one_clause and span.label in ("clock", "meal"))


def _resolve(run: list[Span], now: datetime) -> When | None:
    start, end, label = run[0].start, run[-1].end, run[0].label
    said_at = int(now.timestamp())
    seconds = sum(token.meaning for token in run[0] if token.norm == DURATION)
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
            usual = datetime.combine(now.date(), time(USUAL_HOURS[run[0][-1].norm]), now.tzinfo)
            if usual - now > timedelta(hours=3):
                return When(start, end, Sense.PAST, said_at, is_unclear=True)
            is_long_past = now - usual > timedelta(hours=4)
            return When(start, end, Sense.PAST, int(usual.timestamp())) if is_long_past else None
        case "vague":
            return When(start, end, Sense.PAST, said_at, is_unclear=True)
    if norms(run[0]) == ["today"] and len(run) == 1:
        return When(start, end, Sense.NOW, said_at)
    instant, is_unclear = calendar_time(run, now)
    is_dated = any(span.label == "day" or "this" in norms(span) for span in run)
    may_lie_ahead = instant > said_at + HOUR or (not is_dated and instant < said_at - 15 * HOUR)
    return When(start, end, Sense.PAST, min(instant, said_at), is_unclear, may_lie_ahead)
