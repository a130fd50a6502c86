"""How long each temporary target, override and exercise went on."""

from collections.abc import Sequence
from typing import NamedTuple

from glycast.domain.entries import Event, EventKind
from glycast.domain.time import DAY, MINUTE, Instant

LASTING_KINDS = (EventKind.TEMPORARY_TARGET, EventKind.OVERRIDE, EventKind.EXERCISE)
# How long before a span such an event may have begun, to be found.
LOOKBACK_SECONDS = 7 * DAY


class Lasting(NamedTuple):
    event: Event
    end: Instant


def lasting(events: Sequence[Event], until: Instant) -> list[Lasting]:
    """Of events oldest first. Each ends with its duration, or at the next of its kind."""
    found, next_of_kind = [], dict.fromkeys(LASTING_KINDS, until)
    for event in reversed(events):
        if event.kind not in next_of_kind:
            continue
        end, next_of_kind[event.kind] = min(next_of_kind[event.kind], until), event.time
        if event.duration_minutes is not None:
            end = min(end, event.time + round(event.duration_minutes * MINUTE))
        elif event.kind is EventKind.EXERCISE:
            # Nobody exercises until their next workout: its length was just not given.
            continue
        if end > event.time:
            found.append(Lasting(event, end))
    return found[::-1]
