"""Durations and clock times, each merged into one token."""

import re
from typing import NamedTuple

from glycast.domain.time import DAY, HOUR, MINUTE
from glycast.nlp.text.document import Doc, Span
from glycast.nlp.text.patterns import NUMBER, Patterns, longest, norm_at, norms, numbers_in

DURATION = "<duration>"
CLOCK = "<clock>"
_SECONDS = {"minute": MINUTE, "m": MINUTE, "hour": HOUR, "day": DAY, "days": DAY}
_SECONDS |= {"week": 7 * DAY, "weeks": 7 * DAY, "seconds": 1}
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
# In French, "12 h 30" is a time of day after "à" and a duration anywhere else.
_CLOCKS_IN_HOURS = Patterns(in_hours="at about? # hour #?")


class Clock(NamedTuple):
    hour: int
    minute: int
    # "am", "pm", or empty if it was not said.
    half: str


def merge_times(doc: Doc) -> None:
    if doc.language != "en":
        doc.merge(filter(None, map(_clock, _CLOCKS_IN_HOURS.longest(doc))))
    # "Half an hour" is one duration, but the number of "took 4 an hour ago" is no part of it.
    spans = (span for span in _DURATIONS.every(doc) if not _counts_something_else(span))
    doc.merge([_duration(span) for span in longest(spans) if not _is_rate(span)])
    for token in doc:
        if re.fullmatch(r"\d\d?:\d\d", token.text):
            token.norm = "<digits>"
    doc.merge([clock for span in _CLOCKS.longest(doc) if (clock := _clock(span))])


def _counts_something_else(span: Span) -> bool:
    return norms(span[:2]) in ([NUMBER, "a"], [NUMBER, "an"]) and numbers_in(span)[0] >= 1


def _is_rate(span: Span) -> bool:
    is_one = span[0].norm in ("a", "an") and len(span) == 2
    is_past = norm_at(span.doc, span.end) in ("ago", "before", "after", "earlier", "later", "back")
    return (
        is_one and not is_past and norm_at(span.doc, span.start - 1) not in ("in", "for", "after")
    )


def _duration(span: Span) -> tuple[Span, str, int]:
    if span[-1].norm == "ago":
        span = span[:-1]
    seconds, count, unit = 0.0, None, MINUTE
    for token in span:
        if token.norm in _SECONDS:
            unit = _SECONDS[token.norm]
            seconds, count = seconds + (1 if count is None else count) * unit, None
        elif token.norm in (NUMBER, "couple", "few"):
            count = {"couple": 2.0, "few": 3.0}.get(token.norm) or numbers_in([token])[0]
    # "An hour and a half", but "an hour and ten".
    seconds += (count or 0) * (unit if (count or 0) < 1 else MINUTE)
    return span, DURATION, round(min(seconds, _LONGEST_AGO))


def _clock(span: Span) -> tuple[Span, str, Clock] | None:
    doc = span.doc
    if span.label == "in_hours":
        has_minutes = span[-1].norm == NUMBER and not span[-2].has_space
        end = span.end - (span[-1].norm == NUMBER and not has_minutes)
        span = doc[next(token.i for token in span if token.norm == NUMBER) : end]
    elif span.label == "after_at":
        span = doc[next(token.i for token in span if token.norm == NUMBER) : span.end]
        last = numbers_in(span)[-1]
        is_minutes = last >= 10 and last % 5 == 0 and norm_at(doc, span.end) not in _NOT_A_CLOCK
        if norms(span) == [NUMBER, NUMBER] and not is_minutes:
            span = span[:1]
        if norm_at(doc, span.end) in _NOT_A_CLOCK and span[-1].norm == NUMBER:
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
    if hour % 1 in (0.25, 0.5) and span.text[-1].isalpha():
        hour, minute = hour // 1, hour % 1 * 60
    if hour % 1 or minute % 1 or not (0 <= hour < 24 and 0 <= minute < 60):
        return None
    half = words[-1] if words[-1] in ("am", "pm") else "am" if span.text[0] == "0" else ""
    return span, CLOCK, Clock(int(hour), int(minute), half)
