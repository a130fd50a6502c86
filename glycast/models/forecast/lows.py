"""Low events, and how well a warning rule foresees them."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from glycast.domain.glucose import LOW_MG_DL
from glycast.domain.record import Record
from glycast.domain.time import DAY, MINUTE
from glycast.models.forecast.inputs import Indices, Instants, watched_seconds

# A warning counts if it comes this long before an event's first reading.
LEAD_SECONDS = (10 * MINUTE, 30 * MINUTE)
SNOOZE_SECONDS = 30 * MINUTE
_NEVER = np.iinfo(np.int64).max
_FEWEST_LOW_READINGS = 3
_MERGE_SECONDS = 30 * MINUTE


@dataclass(frozen=True)
class Tally:
    """Adds up over people. `lead_minutes` has one entry for each event that was warned of."""

    events: int = 0
    false_alarms: int = 0
    days: float = 0.0
    lead_minutes: list[float] = field(default_factory=list)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.events + other.events,
            self.false_alarms + other.false_alarms,
            self.days + other.days,
            self.lead_minutes + other.lead_minutes,
        )

    @property
    def warned_share(self) -> float:
        return len(self.lead_minutes) / self.events if self.events else np.nan

    @property
    def false_alarms_a_day(self) -> float:
        return self.false_alarms / self.days if self.days else np.nan


def low_events(record: Record) -> tuple[Instants, Instants]:
    """First and last times of runs of three or more readings under 70; close runs merge."""
    times = record.reading_times
    low = np.flatnonzero(record.reading_mg_dl < LOW_MG_DL)
    broken = (np.diff(low) > 1) | (np.diff(times[low]) >= _MERGE_SECONDS)
    events: list[list[int]] = []
    for run in np.split(times[low], np.flatnonzero(broken) + 1):
        if len(run) < _FEWEST_LOW_READINGS:
            continue
        if events and run[0] - events[-1][1] < _MERGE_SECONDS:
            events[-1][1] = run[-1]
        else:
            events.append([run[0], run[-1]])
    starts, ends = np.array(events, dtype=np.int64).reshape(-1, 2).T
    return starts, ends


def seconds_to_event(record: Record) -> Instants:
    """For each reading. Zero or less while an event is under way."""
    starts, ends = low_events(record)
    coming = np.append(starts, _NEVER)[np.searchsorted(ends, record.reading_times)]
    return np.asarray(coming - record.reading_times)


class Watch:
    """The moments of a record at which a rule is asked, set against the lows that came."""

    def __init__(self, record: Record, origins: Indices) -> None:
        self._times = record.reading_times[origins]
        starts, _ = low_events(record)
        self._seconds_to_event = seconds_to_event(record)[origins]
        self._not_yet_low = record.reading_mg_dl[origins] >= LOW_MG_DL
        self._starts = starts[starts >= self._times[0]] if len(origins) else starts[:0]
        self._days = float(watched_seconds(self._times).sum()) / DAY

    def tally(self, rule_is_on: NDArray[np.bool_]) -> Tally:
        warnings = np.append(self._times[rule_is_on & self._not_yet_low], _NEVER)
        leads = self._starts - warnings[np.searchsorted(warnings, self._starts - LEAD_SECONDS[1])]
        in_time = leads[leads >= LEAD_SECONDS[0]] / MINUTE
        false_alarms = self._false_alarms(rule_is_on)
        return Tally(len(self._starts), false_alarms, self._days, in_time.tolist())

    def _false_alarms(self, rule_is_on: NDArray[np.bool_]) -> int:
        needless = self._seconds_to_event[rule_is_on] > LEAD_SECONDS[1]
        count, snoozed_until = 0, -np.inf
        for time, false in zip(self._times[rule_is_on].tolist(), needless.tolist(), strict=True):
            if time >= snoozed_until:
                count, snoozed_until = count + false, time + SNOOZE_SECONDS
        return count
