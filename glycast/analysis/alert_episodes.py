"""An alert's life: raised, sent again, escalated, acknowledged, ended."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from glycast.analysis.alert_conditions import Condition
from glycast.domain.alerts import (
    RECOVERED_REMINDER_HOURS,
    URGENT_REPEAT_MINUTES,
    Alert,
    AlertKind,
    Finding,
    Rule,
    SensorState,
)
from glycast.domain.ids import new_id
from glycast.domain.time import HOUR, MINUTE, Instant

_LOWS_WORST_FIRST = (AlertKind.URGENT_LOW, AlertKind.LOW, AlertKind.PREDICTED_LOW)
# These have no level at which they are plainly over, so they end when their snooze does.
_ENDED_BY_TIME = (
    AlertKind.PREDICTED_LOW,
    AlertKind.FAST_FALL,
    AlertKind.FAST_RISE,
    AlertKind.UNUSUAL_ACTIVITY,
)


def advance(
    kind: AlertKind,
    rule: Rule,
    condition: Condition,
    latest: Mapping[AlertKind, Alert],
    sensor: str,
    worn: Mapping[str, SensorState],
    now: Instant,
) -> list[Alert]:
    """The alerts of this kind that change or begin, now that one sensor is in this condition.

    `latest` is the latest alert of each kind. Sensors share an alert, which lasts until each that
    has met its condition has recovered or been taken off.
    """
    last = latest.get(kind)
    ongoing = last if last and last.ended_at is None else None
    sensors = _still_holding(ongoing, condition, sensor, worn.keys())
    if ongoing:
        ongoing = replace(ongoing, sensors=sensors)
    if condition is not Condition.HOLDS:
        if ongoing is None:
            return []
        has_passed = not rule.enabled or (condition is Condition.PASSED and not sensors)
        timed_out = kind in _ENDED_BY_TIME and now >= ongoing.snoozed_until
        return [ended(ongoing, now) if has_passed or timed_out else ongoing]
    if _is_outranked(kind, latest, now) or (ongoing and now < ongoing.snoozed_until):
        return [ongoing] if ongoing else []
    if ongoing and ongoing.acknowledged_at is None and kind not in _ENDED_BY_TIME:
        return [sent_again(ongoing, rule, now)]
    new = replace(raised(kind, rule, worn[sensor], now), sensors=sensors)
    return [*_superseded(last, now), new]


def advance_finding(
    finding: Finding, rule: Rule, last: Alert | None, newest: SensorState | None, now: Instant
) -> list[Alert]:
    """The alerts that change or begin. `last` is the latest of its kind, even if that is over."""
    is_ongoing = last is not None and last.ended_at is None
    if finding.seen is None or not rule.enabled:
        return [ended(last, now)] if last and is_ongoing else []
    if last and now < last.snoozed_until and finding.cause == last.cause:
        # A judgement that flickers is not news. One that returns with other facts is.
        if is_ongoing:
            return [replace(last, seen=finding.seen)]
        if finding.seen == last.seen:
            return [replace(last, ended_at=None)]
    new = replace(raised(finding.kind, rule, newest, now), seen=finding.seen, cause=finding.cause)
    return [*_superseded(last, now), new]


def raised(kind: AlertKind, rule: Rule, sensor: SensorState | None, now: Instant) -> Alert:
    wait = rule.escalate_after_minutes
    alert = Alert(
        new_id(),
        kind,
        raised_at=now,
        reading_time=sensor.taken_at if sensor else None,
        mg_dl=sensor.reading.mg_dl if sensor else None,
        snoozed_until=now,
        times_sent=0,
        escalate_at=None if wait is None else now + wait * MINUTE,
        clock_fast_seconds=max(0, -sensor.lateness_seconds) if sensor else 0,
    )
    return sent_again(alert, rule, now)


def sent_again(alert: Alert, rule: Rule, now: Instant) -> Alert:
    alert = replace(alert, times_sent=alert.times_sent + 1)
    if alert.kind is not AlertKind.URGENT_LOW:
        return replace(alert, snoozed_until=now + rule.snooze_minutes * MINUTE)
    if alert.ended_at is None:
        again_at = now + URGENT_REPEAT_MINUTES * MINUTE
        return replace(alert, snoozed_until=again_at, repeat_at=again_at)
    is_last = now - alert.ended_at >= RECOVERED_REMINDER_HOURS * HOUR
    return replace(alert, snoozed_until=now + HOUR, repeat_at=None if is_last else now + HOUR)


def ended(alert: Alert, now: Instant) -> Alert:
    """After glucose has recovered, an urgent low that nobody saw is still worth knowing of."""
    if alert.ended_at:
        return alert
    return replace(alert, ended_at=now, escalate_at=None, repeat_at=alert.repeat_at and now + HOUR)


def acknowledged(alert: Alert, by_email: str, snooze_minutes: int, now: Instant) -> Alert:
    """The snooze counts from the first acknowledgement, so that a retry cannot stretch it."""
    since = alert.acknowledged_at or now
    return replace(
        alert,
        acknowledged_at=since,
        acknowledged_by=alert.acknowledged_by or by_email,
        snoozed_until=since + snooze_minutes * MINUTE,
        escalate_at=None,
        repeat_at=None,
    )


def _still_holding(
    ongoing: Alert | None, condition: Condition, sensor: str, worn: Collection[str]
) -> tuple[str, ...]:
    sensors = {one for one in ongoing.sensors if one in worn} if ongoing else set()
    if condition is Condition.HOLDS:
        sensors.add(sensor)
    elif condition is Condition.PASSED:
        sensors.discard(sensor)
    return tuple(sorted(sensors))


def _superseded(last: Alert | None, now: Instant) -> list[Alert]:
    """Only the newest alert of a kind may go on repeating."""
    return [replace(ended(last, now), repeat_at=None)] if last else []


def _is_outranked(kind: AlertKind, latest: Mapping[AlertKind, Alert], now: Instant) -> bool:
    """One low makes one alarm: a worse one that is sounding or snoozed speaks for it."""
    if kind not in _LOWS_WORST_FIRST:
        return False
    worse = (latest.get(other) for other in _LOWS_WORST_FIRST[: _LOWS_WORST_FIRST.index(kind)])
    return any(
        alert and alert.ended_at is None and (now < alert.snoozed_until or alert.repeat_at)
        for alert in worse
    )
