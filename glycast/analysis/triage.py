"""Who needs a call, and why: the latest week against the patient's goals and the week before."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from glycast.analysis.bands import glucose_text
from glycast.analysis.episodes import Episode, EpisodeKind, low_episodes
from glycast.analysis.metrics import Metrics, wear_percent
from glycast.analysis.report import Report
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
    extended_lows: list[Episode]
    last_very_low: Instant | None

    def wear(self, now: Instant) -> float:
        return wear_percent(self.metrics, min(self.end, now) - self.start)


@dataclass(frozen=True, slots=True)
class Weeks:
    latest: Week
    previous: Week
    last_reading: Instant | None


class Reason(NamedTuple):
    flag: Flag
    text: str
    # Orders the patients who share this flag: the larger, the worse.
    size: float


@dataclass(frozen=True, slots=True)
class Assessment:
    reasons: list[Reason]
    in_target_change: float | None
    order: tuple[float, ...]

    @property
    def flags(self) -> list[Flag]:
        return [reason.flag for reason in self.reasons]

    @property
    def urgency(self) -> Urgency:
        return _URGENCIES[self.reasons[0].flag] if self.reasons else Urgency.NONE


def week_of(report: Report) -> Week:
    lows = low_episodes(report.trace)
    very_low = lows[EpisodeKind.VERY_LOW]
    return Week(
        report.period.start,
        report.period.end,
        report.metrics,
        len(lows[EpisodeKind.LOW]),
        len(very_low),
        lows[EpisodeKind.EXTENDED_LOW],
        very_low[-1].start if very_low else None,
    )


def assess(weeks: Weeks, targets: Targets, unit: Unit, now: Instant) -> Assessment:
    change = _in_target_change(weeks, targets, now)
    reasons = [*_glucose_reasons(weeks.latest, targets, unit), *_data_reasons(weeks, now)]
    if change is not None and -change >= _FALL_POINTS:
        text = f"Time in range fell {-change:.1f} points from the week before"
        reasons.append(Reason(Flag.FALLING_TIME_IN_RANGE, text, -change))
    reasons.sort(key=lambda reason: _RANKS[reason.flag])
    in_target = weeks.latest.metrics.percent(targets.range) if weeks.latest.metrics else 0
    rank, size = (_RANKS[reasons[0].flag], reasons[0].size) if reasons else (len(Flag), 0)
    return Assessment(reasons, change, (rank, -size, -len(reasons), in_target))


def _in_target_change(weeks: Weeks, targets: Targets, now: Instant) -> float | None:
    latest, previous = weeks.latest.metrics, weeks.previous.metrics
    least_wear = min(weeks.latest.wear(now), weeks.previous.wear(now))
    if latest is None or previous is None or least_wear < _COMPARABLE_WEAR_PERCENT:
        return None
    return round(latest.percent(targets.range) - previous.percent(targets.range), 2)


def _glucose_reasons(week: Week, targets: Targets, unit: Unit) -> Iterator[Reason]:
    """However little the sensor was worn: a low that was seen is a low."""
    if week.metrics is None:
        return
    for name, goal in targets.goals.items():
        if not goal.is_met(percent := week.metrics.percent(goal.band)):
            text = f"{percent:.1f}% of time {goal.band.label(unit)} {unit} (goal {goal})"
            yield Reason(_FLAGS_OF_GOALS[name], text, abs(percent - goal.limit_percent))
    # In pregnancy, hours between 63 and 70 are on target.
    if lows := [low for low in week.extended_lows if not targets.range.holds(low.extreme_mg_dl)]:
        longest = max(lows, key=lambda low: low.minutes)
        lowest = glucose_text(longest.extreme_mg_dl, unit)
        text = f"A low of {longest.minutes:.0f} minutes, down to {lowest} {unit}"
        yield Reason(Flag.EXTENDED_LOW, text, longest.minutes)


def _data_reasons(weeks: Weeks, now: Instant) -> Iterator[Reason]:
    if weeks.last_reading is None:
        yield Reason(Flag.NO_RECENT_DATA, "No readings yet", -now)
    elif (silent := now - weeks.last_reading) >= _SILENT_SECONDS:
        # Someone who has just stopped is more likely to need a call than someone long gone.
        yield Reason(Flag.NO_RECENT_DATA, f"No readings for {silent // DAY} days", -silent)
    if (wear := weeks.latest.wear(now)) < ENOUGH_WEAR_PERCENT:
        text = f"Sensor active {wear:.1f}% of the week (needs {ENOUGH_WEAR_PERCENT}%)"
        yield Reason(Flag.LOW_WEAR, text, -wear)
