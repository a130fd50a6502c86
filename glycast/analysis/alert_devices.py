"""Whether a loop has stalled, a reservoir is low, or a site is old."""

from glycast.domain.alerts import AlertKind, Finding, Rules
from glycast.domain.entries import EventKind
from glycast.domain.loop import LoopStatus
from glycast.domain.time import HOUR, MINUTE, Instant

# After this, a pump's last word says nothing of what its reservoir holds.
_PUMP_KNOWN_SECONDS = 3 * HOUR
# A reservoir that reads about its limit is one alert, not many.
_REFILLED_UNITS = 5


def findings(rules: Rules, status: LoopStatus, now: Instant) -> list[Finding]:
    """A kind is left out where the status says neither that it holds nor that it has passed."""
    found = (
        _stalled_loop(rules[AlertKind.LOOP_STALLED].for_minutes, status, now),
        _low_reservoir(rules[AlertKind.RESERVOIR_LOW].threshold or 0, status, now),
        _old_site(rules[AlertKind.OLD_SITE].threshold or 0, status, now),
    )
    return [finding for finding in found if finding]


def _stalled_loop(minutes: int, status: LoopStatus, now: Instant) -> Finding:
    loop, seen = status.loop, None
    if loop and loop.last_run_at is None:
        seen = f"{loop.latest.app} reports only runs that failed."
    elif loop and loop.last_run_at and now - loop.last_run_at >= minutes * MINUTE:
        seen = f"{loop.latest.app} last reported a run {_span(now - loop.last_run_at)} ago."
    return Finding(AlertKind.LOOP_STALLED, seen, loop.last_run_at if loop else None)


def _low_reservoir(lowest_units: float, status: LoopStatus, now: Instant) -> Finding | None:
    pump = status.pump
    units = pump.reservoir_units if pump and now - pump.time < _PUMP_KNOWN_SECONDS else None
    if units is None or units >= lowest_units + _REFILLED_UNITS:
        return Finding(AlertKind.RESERVOIR_LOW, None)
    if units >= lowest_units:
        return None
    return Finding(AlertKind.RESERVOIR_LOW, f"The pump last reported {units:g} U left.")


def _old_site(hours: float, status: LoopStatus, now: Instant) -> Finding:
    changed_at = status.changed_at.get(EventKind.SITE_CHANGE)
    if changed_at is None or now - changed_at < hours * HOUR:
        return Finding(AlertKind.OLD_SITE, None)
    seen = f"The last site change on record was {_span(now - changed_at)} ago."
    return Finding(AlertKind.OLD_SITE, seen, changed_at)


def _span(seconds: int) -> str:
    return f"{seconds // MINUTE} minutes" if seconds < 2 * HOUR else f"{seconds // HOUR} hours"
