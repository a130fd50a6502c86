"""CGM readings."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Double,
    Table,
    bindparam,
    delete,
    false,
    func,
    select,
    update,
)

from glycast.domain.entries import Reading
from glycast.domain.ingest import Source
from glycast.domain.time import Instant
from glycast.storage.schema import Time, choice, metadata, user_column

readings = Table(
    "readings",
    metadata,
    user_column(primary_key=True),
    Column("time", Time, primary_key=True),
    Column("mg_dl", Double, nullable=False),
    Column("source", choice(Source), nullable=False),
    # These two are kept so that a resent batch cannot undo a correction or a deletion.
    Column("corrected_from_mg_dl", Double),
    Column("deleted", Boolean, nullable=False, server_default=false()),
    sqlite_with_rowid=False,
)


class StoredReading(NamedTuple):
    time: Instant
    mg_dl: float
    source: Source
    corrected_from_mg_dl: float | None = None
    deleted: bool = False


_of_patient = readings.c.patient_key == bindparam("patient_key")
_in_span = (readings.c.time >= bindparam("start")) & (readings.c.time < bindparam("end"))
_visible = select(readings.c.time, readings.c.mg_dl).where(
    _of_patient, _in_span, ~readings.c.deleted
)
_between = _visible.order_by(readings.c.time)
_page = _between.limit(bindparam("limit"))
_newest = _visible.order_by(readings.c.time.desc()).limit(1)
_stored = select(*(readings.c[name] for name in StoredReading._fields)).where(_of_patient, _in_span)


def insert(
    connection: Connection, patient_key: int, new: Sequence[Reading], source: Source
) -> None:
    # Driver SQL: building a dict for every row would take longer than storing it.
    into = "INSERT INTO readings (patient_key, source, time, mg_dl)"
    if connection.dialect.name == "sqlite":
        rows = [(patient_key, source.value, *reading) for reading in new]
        connection.exec_driver_sql(f"{into} VALUES (?, ?, ?, ?)", rows)
    else:
        times, values = [r.time for r in new], [float(r.mg_dl) for r in new]
        connection.exec_driver_sql(
            f"{into} SELECT %s, %s, * FROM unnest(%b::bigint[], %b::float8[])",
            (patient_key, source.value, times, values),
        )


def between(
    connection: Connection,
    patient_key: int,
    start: Instant,
    end: Instant,
    limit: int | None = None,
) -> list[Reading]:
    span = {"patient_key": patient_key, "start": start, "end": end, "limit": limit}
    return list(map(Reading._make, connection.execute(_page if limit else _between, span).all()))


def newest(connection: Connection, patient_key: int, end: Instant) -> Reading | None:
    row = connection.execute(_newest, {"patient_key": patient_key, "start": 0, "end": end}).first()
    return None if row is None else Reading(*row)


def stored_between(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> list[StoredReading]:
    """Deleted ones too."""
    span = {"patient_key": patient_key, "start": start, "end": end}
    return list(map(StoredReading._make, connection.execute(_stored, span).all()))


def correct(connection: Connection, patient_key: int, reading: Reading) -> bool:
    first_value = func.coalesce(readings.c.corrected_from_mg_dl, readings.c.mg_dl)
    values = {"mg_dl": reading.mg_dl, "corrected_from_mg_dl": first_value}
    return _change(connection, values, patient_key=patient_key, time=reading.time, deleted=False)


def mark_deleted(connection: Connection, patient_key: int, time: Instant) -> bool:
    return _change(connection, {"deleted": True}, patient_key=patient_key, time=time)


def forget(connection: Connection, patient_key: int, times: Sequence[Instant]) -> None:
    statement = delete(readings).where(_of_patient, readings.c.time == bindparam("at"))
    connection.execute(statement, [{"patient_key": patient_key, "at": time} for time in times])


def _change(connection: Connection, values: dict[str, Any], **equal: Any) -> bool:
    return connection.execute(update(readings).filter_by(**equal).values(values)).rowcount > 0
