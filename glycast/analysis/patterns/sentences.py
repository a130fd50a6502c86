"""A pattern in a patient's words. It says what was seen, and never what to do or to take."""

from typing import NamedTuple

from glycast.analysis.bands import glucose_text
from glycast.analysis.patterns.marks import Direction
from glycast.analysis.patterns.occasions import Cause
from glycast.analysis.patterns.search import Pattern
from glycast.analysis.wording import duration_text
from glycast.domain.glucose import Unit
from glycast.domain.time import DAY, MINUTE

_MEALS = {None: "a meal", "night": "a late meal"}
_LONGEST_NAME = 60
# Each part of the day, by the hour at which it ends.
_PARTS_OF_THE_DAY = {
    6: "at night",
    12: "in the morning",
    18: "in the afternoon",
    22: "in the evening",
    24: "at night",
}


class Sentences(NamedTuple):
    title: str
    text: str


def sentences_of(pattern: Pattern, unit: Unit) -> Sentences:
    is_low = pattern.direction is Direction.LOW
    what = "Lows" if is_low else "Highs"
    limit = glucose_text(pattern.level if is_low else pattern.level - 1, unit)
    level = f"{'under' if is_low else 'over'} {limit} {unit}"
    first, last = pattern.first_minute, pattern.last_minute
    days = f"On {len(pattern.days)} of {pattern.of_days} days"
    if pattern.cause is Cause.TIME_OF_DAY:
        hour = (first + last) // 2 // 60 % 24
        part = next(part for end, part in _PARTS_OF_THE_DAY.items() if hour < end)
        when = f"between {_clock(first)} and {_clock(last)}"
        return Sentences(f"{what} {part}", f"{days}, glucose was {level} {when}.")
    occasion = _occasion(pattern)
    title = "Rebounds after lows" if pattern.cause is Cause.REBOUND else f"{what} after {occasion}"
    later = "later" if pattern.cause is Cause.REBOUND else "afterwards"
    when = f"within {_length(last)}"
    if first > 0:
        when = f"between {_length(first)} and {_length(last)} {later}"
    return Sentences(title, f"{days} with {occasion}, glucose was {level} {when}.")


def _occasion(pattern: Pattern) -> str:
    if pattern.cause is Cause.MEAL:
        return _MEALS.get(pattern.name) or str(pattern.name)
    if pattern.cause is Cause.SAME_MEAL:
        name = " ".join(str(pattern.name).split())
        return f"“{name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + '…'}”"
    others = {Cause.CORRECTION: "insulin taken without carbs", Cause.EXERCISE: "exercise"}
    return others.get(pattern.cause, "a low")


def _length(minutes: int) -> str:
    return duration_text(minutes).removesuffix(" 00 min")


def _clock(minute: int) -> str:
    hours, minutes = divmod(minute % (DAY // MINUTE), 60)
    return f"{hours:02}:{minutes:02}"
