"""The state of a patient's loop, pump and consumables, from what their apps have uploaded."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import orjson
from sqlalchemy import Connection

from glycast.domain.entries import Event, EventKind
from glycast.domain.limits import CLOCK_SKEW_SECONDS
from glycast.domain.loop import CURRENT_SECONDS, Loop, LoopState, LoopStatus
from glycast.domain.nightscout import Collection
from glycast.domain.time import DAY, MINUTE, Instant, now
from glycast.domain.users import Patient
from glycast.formats.nightscout import device_status
from glycast.formats.nightscout.fields import Document
from glycast.storage.engine.database import Database
from glycast.storage.nightscout import nightscout_rows
from glycast.storage.nightscout.nightscout_rows import Window
from glycast.storage.timeline import entries

T = TypeVar("T")

_CHANGES = (
    EventKind.SENSOR_CHANGE,
    EventKind.SITE_CHANGE,
    EventKind.INSULIN_CHANGE,
    EventKind.PUMP_BATTERY_CHANGE,
)
# After this long in silence, someone has stopped looping and their loop has not merely stalled.
_REMEMBERED_SECONDS = 3 * DAY
_BATTERY_KNOWN_SECONDS = 30 * MINUTE
# Longer than any sensor under the skin, or a pump's battery, is usually worn.
_OLDEST_CHANGE_SECONDS = 60 * DAY
_FIRST_PAGE_ROWS, _LARGEST_PAGE_ROWS = 2, 512


def current(db: Database, patient: Patient) -> LoopStatus:
    with db.read() as connection:
        return status_of(connection, patient.key, now())


def status_of(connection: Connection, patient_key: int, at: Instant) -> LoopStatus:
    """A device whose clock is a little fast is heard only when `at` is the present."""
    pumps = _newest_first(connection, patient_key, at, device_status.read_pump, ['"pump":{"'])
    read_battery = device_status.read_phone_battery
    batteries = _newest_first(connection, patient_key, at, read_battery, [], _BATTERY_KNOWN_SECONDS)
    span = (at - _OLDEST_CHANGE_SECONDS, _latest_heard(at) + 1)
    last = {event.kind: event for event in entries.events.between(connection, patient_key, *span)}
    return LoopStatus(
        loop_of(connection, patient_key, at),
        next(pumps, None),
        next(batteries, None),
        {kind: min(event.time, at) for kind, event in last.items() if kind in _CHANGES},
        [event for event in last.values() if _is_in_force(event, at)],
    )


def loop_of(connection: Connection, patient_key: int, at: Instant) -> Loop | None:
    marks = ['"loop":{', '"suggested":{', '"enacted":{']
    runs = _newest_first(connection, patient_key, at, device_status.read_run, marks)
    if not (latest := next(runs, None)):
        return None
    success = next((run for run in runs if not run.failure), None) if latest.failure else latest
    if not success or at - success.time > CURRENT_SECONDS:
        return Loop(LoopState.STALLED, latest, success)
    return Loop(LoopState.FAILING if latest.failure else LoopState.RUNNING, latest, success)


def _is_in_force(event: Event, at: Instant) -> bool:
    if event.kind not in (EventKind.TEMPORARY_TARGET, EventKind.OVERRIDE):
        return False
    minutes = event.duration_minutes
    return minutes is None or max(at, event.time) < event.time + minutes * MINUTE


def _latest_heard(at: Instant) -> Instant:
    return at + CLOCK_SKEW_SECONDS if at >= now() - MINUTE else at


def _newest_first(
    connection: Connection,
    patient_key: int,
    at: Instant,
    read: Callable[[Document, Instant], T | None],
    marks: Sequence[str],
    seconds: int = _REMEMBERED_SECONDS,
) -> Iterator[T]:
    """What `read` finds in the statuses that hold one of the marks. The first usually has it."""
    span_ms = ((at - seconds) * 1000, _latest_heard(at) * 1000 + 999)
    window = Window(patient_key, *span_ms, _FIRST_PAGE_ROWS, True, names=tuple(marks))
    while True:
        rows = nightscout_rows.of_documents(connection, Collection.DEVICE_STATUS, window)
        for time_ms, _, text in rows:
            if (found := read(orjson.loads(text), min(time_ms // 1000, at))) is not None:
                yield found
        if len(rows) < window.limit:
            return
        # The next page takes in this one's last instant again, since more may share it.
        is_largest = window.limit == _LARGEST_PAGE_ROWS
        window = window._replace(
            last_ms=rows[-1][0] - is_largest, limit=min(4 * window.limit, _LARGEST_PAGE_ROWS)
        )
