"""Who needs a call, and why: the latest week against the patient's goals and the week before."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo

from glycast.analysis.episodes import EpisodeKind
from glycast.analysis.figures import Figures
from glycast.analysis.metrics import Metrics
from glycast.analysis.periods import local_day
from glycast.analysis.report import Report
from glycast.analysis.serious_events import SeriousEvent, SeriousKind, serious_events
from glycast.analysis.targets import ENOUGH_WEAR_PERCENT, Targets
from glycast.domain.glucose import Unit
from glycast.domain.time import DAY, Instant

WEEK_DAYS = 7
_FALL_POINTS = 15
# Two weeks are compared only when each was measured for half its time.
_COMPARABLE_WEAR_PERCENT = 50
_SILENT_SECONDS = 2 * DAY


class Flag(StrEnum):
    """Most urgent first."""

    VERY_LOW = "very_low"
    EXTENDED_LOW = "extended_low"
    LOW = "low"
    FALLING_TIME_IN_RANGE = "falling_time_in_range"
    LOW_TIME_IN_RANGE = "low_time_in_range"
    VERY_HIGH = "very_high"
    HIGH = "high"
    NO_RECENT_DATA = "no_recent_data"
    LOW_WEAR = "low_wear"


class Urgency(StrEnum):
    URGENT = "urgent"
    ATTENTION = "attention"
    DATA = "data"
    NONE = "none"


_RANKS = {flag: rank for rank, flag in enumerate(Flag)}
_URGENCIES = {
    **dict.fromkeys(Flag, Urgency.ATTENTION),
    **dict.fromkeys((Flag.VERY_LOW, Flag.EXTENDED_LOW, Flag.LOW), Urgency.URGENT),
    **dict.fromkeys((Flag.NO_RECENT_DATA, Flag.LOW_WEAR), Urgency.DATA),
}
_FLAGS_OF_GOALS = {
    "very_low": Flag.VERY_LOW,
    "below_range": Flag.LOW,
    "in_range": Flag.LOW_TIME_IN_RANGE,
    "above_range": Flag.HIGH,
    "very_high": Flag.VERY_HIGH,
}


@dataclass(frozen=True, slots=True)
class Week:
    """What stays true of a week until its readings change."""

    start: Instant
    end: Instant
    metrics: Metrics | None
    low_episodes: int
    very_low_episodes: int

    def figures(self, targets: Targets, unit: Unit, now: Instant) -> Figures:
        return Figures(self.metrics, targets, min(self.end, now) - self.start, unit)


@dataclass(frozen=True, slots=True)
class Weeks:
    # The target range that they were worked out for, as the edges of its `Band`.
    target: tuple[int | None, int | None]
    latest: Week
    previous: Week
    # Of the latest week.
    serious_events: list[SeriousEvent]
    last_low: Instant | None
    last_reading: Instant | None


class Reason(NamedTuple):
    flag: Flag
    text: str
    # Orders the patients who share this flag: the larger, the worse.
    size: float
    # The patient's day to look at: that of the event, or of the latest such one.
    day: date | None = None


@dataclass(frozen=True, slots=True)
class Assessment:
    latest: Figures
    previous: Figures
    reasons: list[Reason]
    in_target_change: float | None
    order: tuple[float, ...]

    @property
    def flags(self) -> list[Flag]:
        return [reason.flag for reason in self.reasons]

    @property
    def urgency(self) -> Urgency:
        return _URGENCIES[self.reasons[0].flag] if self.reasons else Urgency.NONE


def weeks_of(latest: Report, previous: Report, last_reading: Instant | None) -> Weeks:
    lows = latest.episodes[EpisodeKind.LOW]
    return Weeks(
        (latest.targets.range.start, latest.targets.range.stop),
        _week_of(latest),
        _week_of(previous),
        serious_events(latest),
        lows[-1].start if lows else None,
        last_reading,
    )


def _week_of(report: Report) -> Week:
    counts = (len(report.episodes[kind]) for kind in (EpisodeKind.LOW, EpisodeKind.VERY_LOW))
    return Week(report.period.start, report.period.end, report.metrics, *counts)


def assess(weeks: Weeks, targets: Targets, zone: ZoneInfo, unit: Unit, now: Instant) -> Assessment:
    latest, previous = (week.figures(targets, unit, now) for week in (weeks.latest, weeks.previous))
    change = _in_target_change(latest, previous)
    reasons = [*_glucose_reasons(weeks, latest, zone), *_data_reasons(weeks, latest, now)]
    if change is not None and -change >= _FALL_POINTS:
        text = f"Time in range fell {-change:.1f} points from the week before"
        reasons.append(Reason(Flag.FALLING_TIME_IN_RANGE, text, -change))
    reasons.sort(key=lambda reason: _RANKS[reason.flag])
    rank, size = (_RANKS[reasons[0].flag], reasons[0].size) if reasons else (len(Flag), 0)
    order = (rank, -size, -len(reasons), latest.exact("in_range") or 0)
    return Assessment(latest, previous, reasons, change, order)


def _in_target_change(latest: Figures, previous: Figures) -> float | None:
    new, old = latest.number("in_range"), previous.number("in_range")
    least_wear = min(latest.exact("wear") or 0, previous.exact("wear") or 0)
    if new is None or old is None or least_wear < _COMPARABLE_WEAR_PERCENT:
        return None
    return round(new - old, 2)


def _glucose_reasons(weeks: Weeks, week: Figures, zone: ZoneInfo) -> Iterator[Reason]:
    """However little the sensor was worn: a low that was seen is a low."""
    if week.metrics is None:
        return
    starts = {event.kind: event.start for event in weeks.serious_events}
    latest = {
        "very_low": starts.get(SeriousKind.VERY_LOW),
        "below_range": weeks.last_low,
        "very_high": starts.get(SeriousKind.LONG_HIGH),
    }
    for name, goal in week.targets.goals.items():
        if not goal.is_met(percent := week.metrics.percent(goal.band)):
            span = f"{goal.band.label(week.unit)} {week.unit}"
            text = f"{week.text(name)} of time {span} (goal {goal})"
            day = local_day(start, zone) if (start := latest.get(name)) else None
            yield Reason(_FLAGS_OF_GOALS[name], text, abs(percent - goal.limit_percent), day)
    if SeriousKind.EXTENDED_LOW in starts:
        lows = (event for event in weeks.serious_events if event.kind is SeriousKind.EXTENDED_LOW)
        longest = max(lows, key=lambda low: low.end - low.start)
        text, day = longest.text(week.unit), local_day(longest.start, zone)
        yield Reason(Flag.EXTENDED_LOW, text, longest.end - longest.start, day)


def _data_reasons(weeks: Weeks, week: Figures, now: Instant) -> Iterator[Reason]:
    if weeks.last_reading is None:
        yield Reason(Flag.NO_RECENT_DATA, "No readings yet", -now)
    elif (silent := now - weeks.last_reading) >= _SILENT_SECONDS:
        # Someone who has just stopped is more likely to need a call than someone long gone.
        yield Reason(Flag.NO_RECENT_DATA, f"No readings for {silent // DAY} days", -silent)
    if (wear := week.number("wear") or 0) < ENOUGH_WEAR_PERCENT:
        text = f"Sensor active {week.text('wear')} of the week (needs {ENOUGH_WEAR_PERCENT}%)"
        yield Reason(Flag.LOW_WEAR, text, -wear)
