"""When a patient took brisk steps, without reading the rest of their minutes."""

from sqlalchemy import Connection, Index, select

from glycast.domain.activity import Spans
from glycast.domain.time import Instant
from glycast.storage.timeline import entries
from glycast.storage.timeline.traces import as_one_text, whole_numbers_in

_epoch = entries.activity.table.c
# A step a second, which few minutes of a day reach, so that this index stays small.
_is_brisk = (_epoch.steps >= _epoch.seconds) & entries.activity.counted
Index(
    "ix_activity_brisk",
    *_epoch["patient_key", "time", "seconds"],
    sqlite_where=_is_brisk,
    postgresql_where=_is_brisk,
)


def between(connection: Connection, patient_key: int, start: Instant, end: Instant) -> Spans:
    """In any order."""
    query = select(as_one_text(_epoch.time), as_one_text(_epoch.seconds)).where(
        _epoch.patient_key == patient_key, _epoch.time >= start, _epoch.time < end, _is_brisk
    )
    return Spans(*map(whole_numbers_in, connection.execute(query).one()))
