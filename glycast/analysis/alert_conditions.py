"""Whether a rule's condition holds, has passed, or neither."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from enum import Enum, auto
from zoneinfo import ZoneInfo

from glycast.domain.alerts import LONGEST_WAIT_MINUTES, AlertKind, Rule
from glycast.domain.entries import Reading
from glycast.domain.forecast import Forecast
from glycast.domain.glucose import LOW_MG_DL
from glycast.domain.time import MINUTE, Instant

# A 15-minute sensor's readings are still unbroken; a longer silence starts the count again.
_LONGEST_GAP_SECONDS = 20 * MINUTE
# Sensors stamp their readings a few seconds early or late.
_JITTER_SECONDS = 30
# Over a shorter span, sensor noise passes for a fast change.
_RATE_SPAN_SECONDS = 15 * MINUTE - _JITTER_SECONDS
READINGS_NEEDED_SECONDS = LONGEST_WAIT_MINUTES * MINUTE + 3 * _LONGEST_GAP_SECONDS

_RATE_KINDS = (AlertKind.FAST_FALL, AlertKind.FAST_RISE)
_LOW_RECOVERY_MG_DL = 10
_HIGH_RECOVERY_MG_DL = 20


class Condition(Enum):
    HOLDS = auto()
    # Not holding, though too close to call it over: a snooze stays in force.
    EASED = auto()
    PASSED = auto()


def rule_at(rule: Rule, time: Instant, zone: ZoneInfo) -> Rule:
    """The rule as it stands at that local time of day."""
    clock = datetime.fromtimestamp(time, zone).time()
    for period in rule.periods:
        if period.covers(clock):
            own = {name: getattr(period, name) for name in ("enabled", "threshold", "for_minutes")}
            return replace(rule, **{name: v for name, v in own.items() if v is not None})
    return rule


def needs_history(kind: AlertKind, rule: Rule) -> bool:
    """Whether the newest reading alone is too little to judge it by."""
    return rule.enabled and (rule.for_minutes > 0 or kind in _RATE_KINDS)


def of_readings(kind: AlertKind, rule: Rule, readings: Sequence[Reading]) -> Condition:
    """For the newest of one sensor's readings, which are oldest first."""
    if not rule.enabled or rule.threshold is None:
        return Condition.PASSED
    threshold = rule.threshold
    if _has_held(readings, lambda i: _is_met(kind, threshold, readings, i), rule.for_minutes):
        return Condition.HOLDS
    return Condition.PASSED if _is_clear(kind, threshold, readings[-1].mg_dl) else Condition.EASED


def of_forecast(rule: Rule, forecast: Forecast, current_mg_dl: float) -> Condition:
    if not rule.enabled:
        return Condition.PASSED
    if rule.threshold is None:
        warns = forecast.low_warning
    else:
        warns = forecast.low_probability >= rule.threshold and current_mg_dl >= LOW_MG_DL
    return Condition.HOLDS if warns else Condition.EASED


def rate_mg_dl_per_minute(readings: Sequence[Reading], index: int) -> float | None:
    """Over the 15 minutes up to that reading; None across a gap."""
    last = readings[index]
    for earlier_index in range(index - 1, -1, -1):
        earlier = readings[earlier_index]
        if readings[earlier_index + 1].time - earlier.time > _LONGEST_GAP_SECONDS:
            return None
        if last.time - earlier.time >= _RATE_SPAN_SECONDS:
            return (last.mg_dl - earlier.mg_dl) / (last.time - earlier.time) * MINUTE
    return None


def _is_met(kind: AlertKind, threshold: float, readings: Sequence[Reading], index: int) -> bool:
    if kind in _RATE_KINDS:
        rate = rate_mg_dl_per_minute(readings, index) or 0
        return (rate if kind is AlertKind.FAST_RISE else -rate) >= threshold
    # In whole mg/dL, so that 3.9 mmol/L (70.3) and 70 mg/dL are the same limit.
    excess = round(readings[index].mg_dl) - round(threshold)
    return excess > 0 if kind is AlertKind.HIGH else excess < 0


def _is_clear(kind: AlertKind, threshold: float, mg_dl: float) -> bool:
    """A value that hovers at the threshold is one episode, not many."""
    match kind:
        case AlertKind.URGENT_LOW:
            return mg_dl >= LOW_MG_DL
        case AlertKind.LOW:
            return mg_dl >= threshold + _LOW_RECOVERY_MG_DL
        case AlertKind.HIGH:
            return mg_dl <= threshold - _HIGH_RECOVERY_MG_DL
    return False


def _has_held(readings: Sequence[Reading], is_met: Callable[[int], bool], minutes: int) -> bool:
    later = newest = readings[-1].time
    for index in range(len(readings) - 1, -1, -1):
        time = readings[index].time
        if later - time > _LONGEST_GAP_SECONDS or not is_met(index):
            return False
        if newest - time >= minutes * MINUTE - _JITTER_SECONDS:
            return True
        later = time
    return False
