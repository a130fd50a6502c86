"""CGM readings."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    Index,
    PrimaryKeyConstraint,
    Table,
    Text,
    bindparam,
    delete,
    func,
    select,
    update,
)

from glycast.domain.entries import Reading
from glycast.domain.ingest import Origin, Source, Upload
from glycast.domain.time import END_OF_TIME, Instant
from glycast.storage.engine.bulk import insert_columns
from glycast.storage.engine.prepared import Prepared
from glycast.storage.engine.schema import Time, choice, metadata, user_column
from glycast.storage.timeline.change_sequence import next_stamps

# The sender of a reading that its uploader has deleted, and so may upload again.
WITHDRAWN = "(withdrawn)"

readings = Table(
    "readings",
    metadata,
    user_column(),
    Column("time", Time, nullable=False),
    Column("mg_dl", Double, nullable=False),
    Column("source", choice(Source), nullable=False),
    # These two are kept so that a resent batch cannot undo a correction or a deletion.
    Column("corrected_from_mg_dl", Double),
    Column("deleted", Boolean, nullable=False, server_default="0"),
    # The import that brought it, or the device that an uploader named.
    Column("sender", Text, nullable=False, server_default=""),
    # As a Nightscout client sent it.
    Column("document", Text),
    Column("changed_ms", BigInteger, nullable=False, server_default="0"),
    # Live readings of many patients interleave in PostgreSQL's heap; reports need only the index.
    PrimaryKeyConstraint("patient_key", "time", postgresql_include=["mg_dl", "deleted"]),
    Index(None, "patient_key", "changed_ms"),
    sqlite_with_rowid=False,
)

# An import that also holds another import's reading, and inherits it if that one is undone.
reading_claims = Table(
    "reading_claims",
    metadata,
    user_column(primary_key=True),
    Column("time", Time, primary_key=True),
    Column("import_id", Text, primary_key=True),
    sqlite_with_rowid=False,
)


class StoredReading(NamedTuple):
    time: Instant
    mg_dl: float
    source: Source
    corrected_from_mg_dl: float | None = None
    deleted: bool = False
    sender: str = ""
    document: str | None = None


# `Reading._make`, without a Python call for each row.
_as_reading = partial(tuple.__new__, Reading)
_of_patient = readings.c.patient_key == bindparam("patient_key")
_in_span = (readings.c.time >= bindparam("start")) & (readings.c.time < bindparam("end"))
_visible = select(readings.c.time, readings.c.mg_dl).where(
    _of_patient, _in_span, ~readings.c.deleted
)
_between = Prepared(_visible.order_by(readings.c.time))
_page = Prepared(_visible.order_by(readings.c.time).limit(bindparam("limit")))
_page_from_newest = Prepared(_visible.order_by(readings.c.time.desc()).limit(bindparam("limit")))
_count = _visible.with_only_columns(func.count())
_stored = Prepared(
    select(*(readings.c[name] for name in StoredReading._fields))
    .where(_of_patient, _in_span)
    .order_by(readings.c.time)
)


def insert(
    connection: Connection, patient_key: int, new: Sequence[Reading | Upload], origin: Origin
) -> None:
    stamps: Sequence[int] = next_stamps(connection, patient_key, 1 if origin.sender else len(new))
    if origin.sender:
        # History that is copied in is no news: a phone that follows changes must not get it all.
        stamps = [min(reading.time * 1000, stamps[0]) for reading in new]
    shared = {"patient_key": patient_key, "source": origin.source.value}
    columns: dict[str, Sequence[Any]] = {"changed_ms": stamps}
    columns |= zip(("time", "mg_dl", "sender", "document"), zip(*new, strict=True), strict=False)
    if "sender" not in columns:
        shared["sender"] = origin.sender
    insert_columns(connection, readings, shared, columns)


def between(
    connection: Connection,
    patient_key: int,
    start: Instant,
    end: Instant,
    limit: int | None = None,
) -> list[Reading]:
    span = {"patient_key": patient_key, "start": start, "end": end, "limit": limit}
    return list(map(_as_reading, (_page if limit else _between).run(connection, **span)))


def newest_first(
    connection: Connection, patient_key: int, start: Instant, end: Instant, limit: int
) -> list[Reading]:
    span = {"patient_key": patient_key, "start": start, "end": end, "limit": limit}
    return list(map(_as_reading, _page_from_newest.run(connection, **span)))


def newest(connection: Connection, patient_key: int, end: Instant) -> Reading | None:
    return next(iter(newest_first(connection, patient_key, -END_OF_TIME, end, 1)), None)


def count(connection: Connection, patient_key: int, start: Instant, end: Instant) -> int:
    span = {"patient_key": patient_key, "start": start, "end": end}
    return connection.execute(_count, span).scalar_one()


def stored_between(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> list[StoredReading]:
    """Deleted ones too."""
    span = {"patient_key": patient_key, "start": start, "end": end}
    return list(map(StoredReading._make, _stored.run(connection, **span)))


def correct(connection: Connection, patient_key: int, reading: Reading) -> bool:
    first_value = func.coalesce(readings.c.corrected_from_mg_dl, readings.c.mg_dl)
    values = {"mg_dl": reading.mg_dl, "corrected_from_mg_dl": first_value}
    return _change(connection, values, patient_key=patient_key, time=reading.time, deleted=False)


def mark_deleted(connection: Connection, patient_key: int, time: Instant) -> bool:
    return _change(connection, {"deleted": True}, patient_key=patient_key, time=time)


def forget(connection: Connection, patient_key: int, times: Sequence[Instant]) -> None:
    rows = [{"of": patient_key, "at": time} for time in times]
    for table in (readings, reading_claims):
        at_time = (table.c.patient_key == bindparam("of")) & (table.c.time == bindparam("at"))
        connection.execute(delete(table).where(at_time), rows)


def keep_through_undo(connection: Connection, patient_key: int, times: Sequence[Instant]) -> None:
    """Detach readings from the import that brought them."""
    at_time = (readings.c.patient_key == bindparam("of")) & (readings.c.time == bindparam("at"))
    statement = update(readings).where(at_time).values(sender="")
    connection.execute(statement, [{"of": patient_key, "at": time} for time in times])


def claim(connection: Connection, patient_key: int, import_id: str, times: set[Instant]) -> None:
    shared = {"patient_key": patient_key, "import_id": import_id}
    columns = {"time": sorted(times)}
    insert_columns(connection, reading_claims, shared, columns, "ON CONFLICT DO NOTHING")


def end_of_slice(connection: Connection, patient_key: int, start: Instant, size: int) -> Instant:
    """The time before which `size` readings lie, from `start`."""
    query = select(readings.c.time).filter_by(patient_key=patient_key)
    query = query.where(readings.c.time >= start).order_by(readings.c.time)
    end: Instant | None = connection.scalar(query.offset(size).limit(1))
    return END_OF_TIME if end is None else end


def remove_import(
    connection: Connection, patient_key: int, import_id: str, start: Instant, end: Instant
) -> int:
    """Gives the number of readings that went; those that another import claims pass to it."""
    claims = reading_claims.c
    in_slice = (claims.patient_key == patient_key) & claims.time.between(start, end - 1)
    imported = (readings.c.patient_key == patient_key) & readings.c.time.between(start, end - 1)
    imported &= (readings.c.source == Source.IMPORT) & (readings.c.sender == import_id)
    connection.execute(delete(reading_claims).where(in_slice, claims.import_id == import_id))
    heir = select(func.min(claims.import_id)).where(
        claims.patient_key == patient_key, claims.time == readings.c.time
    )
    claimed = readings.c.time.in_(select(claims.time).where(in_slice))
    connection.execute(
        update(readings).where(imported, claimed).values(sender=heir.scalar_subquery())
    )
    removed = connection.execute(delete(readings).where(imported, ~readings.c.deleted)).rowcount
    connection.execute(delete(readings).where(imported))
    return removed


def _change(connection: Connection, values: dict[str, Any], **equal: Any) -> bool:
    values["changed_ms"] = next_stamps(connection, equal["patient_key"], 1)[0]
    return connection.execute(update(readings).filter_by(**equal).values(values)).rowcount > 0
