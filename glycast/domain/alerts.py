"""Alerts, and the rules that raise them."""

from dataclasses import dataclass
from datetime import time
from enum import StrEnum

from glycast.domain.glucose import LOW_MG_DL, URGENT_LOW_MG_DL
from glycast.domain.time import Instant

URGENT_LOW_LONGEST_SNOOZE_MINUTES = 30
LONGEST_SNOOZE_MINUTES = 12 * 60
LONGEST_WAIT_MINUTES = 4 * 60


class AlertKind(StrEnum):
    """Most pressing first."""

    URGENT_LOW = "urgent_low"
    LOW = "low"
    PREDICTED_LOW = "predicted_low"
    FAST_FALL = "fast_fall"
    UNUSUAL_ACTIVITY = "unusual_activity"
    HIGH = "high"
    FAST_RISE = "fast_rise"
    NO_DATA = "no_data"
    TEST = "test"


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
    # mg/dL, or mg/dL a minute; for a predicted low a probability, and None for the model's own.
    threshold: float | None
    # How long the condition must have held; for no data, the silence.
    for_minutes: int
    snooze_minutes: int
    # Followers are told once an alert has gone unacknowledged this long; None never tells them.
    escalate_after_minutes: int | None
    periods: tuple[Period, ...] = ()


Rules = dict[AlertKind, Rule]

DEFAULT_RULES: Rules = {
    AlertKind.URGENT_LOW: Rule(True, URGENT_LOW_MG_DL, 0, 30, 5),
    AlertKind.LOW: Rule(True, LOW_MG_DL, 0, 30, 15),
    AlertKind.PREDICTED_LOW: Rule(True, None, 0, 30, None),
    AlertKind.FAST_FALL: Rule(False, 3, 0, 30, None),
    # Its threshold is the fall that is forecast for the next 30 minutes.
    AlertKind.UNUSUAL_ACTIVITY: Rule(False, 10, 0, 60, None),
    AlertKind.HIGH: Rule(False, 250, 0, 120, 60),
    AlertKind.FAST_RISE: Rule(False, 3, 0, 60, None),
    # A 15-minute sensor may miss one reading, and be late with the next, in peace.
    AlertKind.NO_DATA: Rule(True, None, 45, 60, 30),
}


@dataclass(frozen=True, slots=True)
class Alert:
    """One episode. Until it is acknowledged it is sent again, and not raised anew."""

    id: str
    kind: AlertKind
    raised_at: Instant
    # The newest reading when it was raised.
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
