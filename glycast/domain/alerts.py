"""Alerts, and the rules that raise them."""

from dataclasses import dataclass
from datetime import time
from enum import StrEnum
from typing import NamedTuple

from glycast.domain.entries import Reading
from glycast.domain.forecast import Forecast
from glycast.domain.glucose import LOW_MG_DL, URGENT_LOW_MG_DL
from glycast.domain.time import MINUTE, Instant

URGENT_LOW_LONGEST_SNOOZE_MINUTES = 30
URGENT_REPEAT_MINUTES = 5
# How long an urgent low that nobody acknowledged is told of, hourly, once it is over.
RECOVERED_REMINDER_HOURS = 12
LONGEST_SNOOZE_MINUTES = 12 * 60
LONGEST_WAIT_MINUTES = 4 * 60
# How early or late a reading may arrive and still be acted on. A missed change to summer time
# puts a clock an hour out, and the upload itself takes a little longer.
WINDOW_SECONDS = 65 * MINUTE
# A clock that is this far ahead is named to the patient.
FAST_CLOCK_SECONDS = 3 * MINUTE
# A channel's error, once its push service has said that the device is gone for good.
DEVICE_GONE = "This device no longer takes alerts. Turn them on again from the device itself."


class AlertKind(StrEnum):
    """Most pressing first."""

    URGENT_LOW = "urgent_low"
    LOW = "low"
    PREDICTED_LOW = "predicted_low"
    INSULIN = "insulin"
    FAST_FALL = "fast_fall"
    UNUSUAL_ACTIVITY = "unusual_activity"
    HIGH = "high"
    FAST_RISE = "fast_rise"
    NO_DATA = "no_data"
    MISSED_LONG_ACTING = "missed_long_acting"
    LOOP_STALLED = "loop_stalled"
    RESERVOIR_LOW = "reservoir_low"
    OLD_SITE = "old_site"
    TEST = "test"


DEVICE_KINDS = (AlertKind.LOOP_STALLED, AlertKind.RESERVOIR_LOW, AlertKind.OLD_SITE)
# Their thresholds are a probability, units of insulin, and hours.
NOT_IN_GLUCOSE_UNITS = (AlertKind.PREDICTED_LOW, AlertKind.RESERVOIR_LOW, AlertKind.OLD_SITE)


@dataclass(frozen=True, slots=True)
class Period:
    """Local hours in which what is set here replaces the rule's own. It may span midnight."""

    start: time
    end: time
    enabled: bool | None = None
    threshold: float | None = None
    for_minutes: int | None = None

    def covers(self, clock: time) -> bool:
        if self.start < self.end:
            return self.start <= clock < self.end
        return clock >= self.start or clock < self.end


@dataclass(frozen=True, slots=True)
class Rule:
    enabled: bool
    # mg/dL or mg/dL a minute, for most kinds. For a predicted low, None is the model's own.
    threshold: float | None
    # How long the condition must have held; for no data, the silence.
    for_minutes: int
    snooze_minutes: int
    # Followers are told once an alert has gone unacknowledged this long; None never tells them.
    # Guardians do not wait for it.
    escalate_after_minutes: int | None
    periods: tuple[Period, ...] = ()


Rules = dict[AlertKind, Rule]

DEFAULT_RULES: Rules = {
    AlertKind.URGENT_LOW: Rule(True, URGENT_LOW_MG_DL, 0, 30, 5),
    AlertKind.LOW: Rule(True, LOW_MG_DL, 0, 30, 15),
    AlertKind.PREDICTED_LOW: Rule(True, None, 0, 30, None),
    AlertKind.INSULIN: Rule(True, None, 0, 240, 30),
    AlertKind.FAST_FALL: Rule(False, 3, 0, 30, None),
    # Its threshold is the fall that is forecast for the next 30 minutes.
    AlertKind.UNUSUAL_ACTIVITY: Rule(False, 10, 0, 60, None),
    AlertKind.HIGH: Rule(False, 250, 0, 120, 60),
    AlertKind.FAST_RISE: Rule(False, 3, 0, 60, None),
    # A 15-minute sensor may miss one reading, and be late with the next, in peace.
    AlertKind.NO_DATA: Rule(True, None, 45, 60, 30),
    AlertKind.MISSED_LONG_ACTING: Rule(False, None, 0, LONGEST_SNOOZE_MINUTES, None),
    AlertKind.LOOP_STALLED: Rule(False, None, 30, 240, None),
    AlertKind.RESERVOIR_LOW: Rule(False, 20, 0, LONGEST_SNOOZE_MINUTES, None),
    AlertKind.OLD_SITE: Rule(False, 72, 0, LONGEST_SNOOZE_MINUTES, None),
}


@dataclass(frozen=True, slots=True)
class Alert:
    """One episode. Until it is acknowledged it is sent again, and not raised anew."""

    id: str
    kind: AlertKind
    raised_at: Instant
    # The reading that raised it, or else the newest. Its time is never after its arrival.
    reading_time: Instant | None
    mg_dl: float | None
    snoozed_until: Instant
    times_sent: int = 1
    escalate_at: Instant | None = None
    escalated_at: Instant | None = None
    acknowledged_at: Instant | None = None
    acknowledged_by: str | None = None
    ended_at: Instant | None = None
    # When it is sent again even if no reading arrives.
    repeat_at: Instant | None = None
    # The sensors that have met its condition and not recovered since.
    sensors: tuple[str, ...] = ()
    # How far ahead of its arrival the reading was stamped.
    clock_fast_seconds: int = 0
    # From its `Finding`, if it had one.
    seen: str | None = None
    cause: Instant | None = None

    @property
    def is_active(self) -> bool:
        """Until it has ended and will not be sent again."""
        return self.ended_at is None or self.repeat_at is not None


class Heard(NamedTuple):
    """A reading that an upload brought, whether or not the record took it."""

    sensor: str
    time: Instant
    mg_dl: float
    # False if it was refused for its time.
    is_stored: bool = True
    # What the patient knows the sender as.
    device: str | None = None


@dataclass(frozen=True, slots=True)
class SensorState:
    """The newest thing known of one sensor."""

    # As its sender stamped it.
    reading: Reading
    arrived_at: Instant
    device: str | None = None
    # How many readings in a row have arrived about equally long after their stamps.
    steady_count: int = 1
    # The stamp and arrival of the last upload that looked like a backfill.
    passed_over: tuple[Instant, Instant] | None = None
    # Its recent readings that the record refused for their time.
    refused: tuple[Reading, ...] = ()

    @property
    def taken_at(self) -> Instant:
        """Whatever its stamp says, a reading was taken before it arrived."""
        return min(self.reading.time, self.arrived_at)

    @property
    def lateness_seconds(self) -> int:
        """Negative for a clock that is fast."""
        return self.arrived_at - self.reading.time


class Finding(NamedTuple):
    """The judgement of a rule that is not about a glucose value."""

    kind: AlertKind
    # What was seen, as a sentence. It may tell of doses and meals. None ends the alert.
    seen: str | None
    # The time of what it is about, such as a dose. Each cause is told once in a snooze.
    cause: Instant | None = None


class Outlook(NamedTuple):
    """What a forecast job found for one patient."""

    forecast: Forecast | None
    findings: tuple[Finding, ...] = ()
