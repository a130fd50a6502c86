"""An alert's life: raised, sent again, escalated, acknowledged, ended."""

from collections.abc import Mapping
from dataclasses import replace

from glycast.analysis.alert_conditions import Condition
from glycast.domain.alerts import Alert, AlertKind, Rule
from glycast.domain.entries import Reading
from glycast.domain.ids import new_id
from glycast.domain.time import HOUR, MINUTE, Instant

URGENT_REPEAT_SECONDS = 5 * MINUTE
# After glucose has recovered, an urgent low that nobody saw is still worth knowing of.
RECOVERED_REPEAT_SECONDS = HOUR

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
    reading: Reading,
    now: Instant,
) -> list[Alert]:
    """The alerts of this kind that change or begin, given the latest alert of each kind."""
    last = latest.get(kind)
    ongoing = last if last and last.ended_at is None else None
    if condition is not Condition.HOLDS:
        timed_out = ongoing and kind in _ENDED_BY_TIME and now >= ongoing.snoozed_until
        return (
            [ended(ongoing, now)]
            if ongoing and (condition is Condition.PASSED or timed_out)
            else []
        )
    if _is_outranked(kind, latest, now) or (ongoing and now < ongoing.snoozed_until):
        return []
    if ongoing and ongoing.acknowledged_at is None and kind not in _ENDED_BY_TIME:
        return [sent_again(ongoing, rule, now)]
    # Only the newest alert of a kind may go on repeating.
    superseded = [replace(ended(last, now), repeat_at=None)] if last else []
    return [*superseded, raised(kind, rule, reading, now)]


def raised(kind: AlertKind, rule: Rule, reading: Reading, now: Instant) -> Alert:
    wait = rule.escalate_after_minutes
    alert = Alert(new_id(), kind, now, reading.time, reading.mg_dl, now, times_sent=0)
    escalate_at = None if wait is None else now + wait * MINUTE
    return sent_again(replace(alert, escalate_at=escalate_at), rule, now)


def sent_again(alert: Alert, rule: Rule, now: Instant) -> Alert:
    alert = replace(alert, times_sent=alert.times_sent + 1)
    if alert.kind is not AlertKind.URGENT_LOW:
        return replace(alert, snoozed_until=now + rule.snooze_minutes * MINUTE)
    again_at = now + (RECOVERED_REPEAT_SECONDS if alert.ended_at else URGENT_REPEAT_SECONDS)
    return replace(alert, snoozed_until=again_at, repeat_at=again_at)


def ended(alert: Alert, now: Instant) -> Alert:
    if alert.ended_at:
        return alert
    repeat_at = alert.repeat_at and now + RECOVERED_REPEAT_SECONDS
    return replace(alert, ended_at=now, escalate_at=None, repeat_at=repeat_at)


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


def _is_outranked(kind: AlertKind, latest: Mapping[AlertKind, Alert], now: Instant) -> bool:
    """One low makes one alarm: a worse one that is sounding or snoozed speaks for it."""
    if kind not in _LOWS_WORST_FIRST:
        return False
    worse = (latest.get(other) for other in _LOWS_WORST_FIRST[: _LOWS_WORST_FIRST.index(kind)])
    return any(
        alert and alert.ended_at is None and (now < alert.snoozed_until or alert.repeat_at)
        for alert in worse
    )
