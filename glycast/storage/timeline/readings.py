"""CGM readings. Unless it says otherwise, a read gives the one sensor that is followed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    Index,
    Integer,
    PrimaryKeyConstraint,
    SmallInteger,
    Table,
    Text,
    bindparam,
    delete,
    func,
    select,
    tuple_,
    update,
)

from glycast.domain.entries import Reading
from glycast.domain.ingest import Origin, Source
from glycast.domain.sensors import ListedReading, ReadingId, Series, device_and_lane, sensor_id
from glycast.domain.time import END_OF_TIME, Instant
from glycast.storage.engine.bulk import insert_columns
from glycast.storage.engine.prepared import Prepared
from glycast.storage.engine.schema import Time, choice, metadata
from glycast.storage.timeline import devices, removals
from glycast.storage.timeline.change_sequence import next_stamps

readings = Table(
    "readings",
    metadata,
    # No foreign key: PostgreSQL takes twice as long to check one as to store the reading. Every
    # write holds the patient's lock instead, and erasure deletes these rows itself.
    Column("patient_key", Integer, nullable=False),
    Column("time", Time, nullable=False),
    Column("slot", SmallInteger, nullable=False, server_default="0"),
    Column("mg_dl", Double, nullable=False),
    # False for a deleted reading too.
    Column("followed", Boolean, nullable=False, server_default="1"),
    # Together they are the sensor: a number in `reading_devices`, and a lane under that name.
    Column("device", Integer, nullable=False, server_default="0"),
    Column("lane", SmallInteger, nullable=False, server_default="0"),
    Column("source", choice(Source), nullable=False),
    # These two are kept so that a resent batch cannot undo a correction or a deletion.
    Column("corrected_from_mg_dl", Double),
    Column("deleted", Boolean, nullable=False, server_default="0"),
    # The import that brought it, or the device that an uploader named.
    Column("sender", Text, nullable=False, server_default=""),
    # As a Nightscout client sent it.
    Column("document", Text),
    # Copied in from a file or another site, which is no news to a pump app.
    Column("is_history", Boolean, nullable=False, server_default="0"),
    Column("changed_ms", BigInteger, nullable=False, server_default="0"),
    # Live readings of many patients interleave in PostgreSQL's heap; reports need only the index.
    PrimaryKeyConstraint("patient_key", "time", "slot", postgresql_include=["mg_dl", "followed"]),
    Index(None, "patient_key", "is_history", "changed_ms"),
    sqlite_with_rowid=False,
)


class StoredReading(NamedTuple):
    time: Instant
    slot: int
    mg_dl: float
    followed: bool
    device: int
    lane: int
    source: Source
    corrected_from_mg_dl: float | None
    deleted: bool
    sender: str
    document: str | None
    changed_ms: int

    @property
    def id(self) -> ReadingId:
        return ReadingId(self.time, self.slot)


# `_make`, without a Python call for each row.
_as_reading = partial(tuple.__new__, Reading)
_as_listed = partial(tuple.__new__, ListedReading)
_as_stored = partial(tuple.__new__, StoredReading)
_column = readings.c
_in_span = (
    (_column.patient_key == bindparam("patient_key"))
    & (_column.time >= bindparam("start"))
    & (_column.time < bindparam("end"))
)
_followed = select(_column.time, _column.mg_dl).where(_in_span, _column.followed)
_between = _followed.order_by(_column.time)
_page = _between.limit(bindparam("limit"))
_page_from_newest = _followed.order_by(_column.time.desc()).limit(bindparam("limit"))
_count = _followed.with_only_columns(func.count())
_in_order = select(_column.time).where(_in_span).order_by(_column.time, _column.slot)
_listed = Prepared(
    _in_order.with_only_columns(*_column[ListedReading._fields])
    .where(~_column.deleted)
    .limit(bindparam("limit"))
)
_stored = Prepared(_in_order.with_only_columns(*_column[StoredReading._fields]))
_of_sensor = _in_order.add_columns(_column.mg_dl).where(~_column.deleted)
_by_change = _column["changed_ms", "time", "slot"]
_changed = (
    select(*_column[ListedReading._fields], _column.deleted)
    .filter_by(patient_key=bindparam("patient_key"), is_history=bindparam("is_history"))
    .where(_column.changed_ms.between(bindparam("stamp"), bindparam("last")))
    .where(
        tuple_(*_by_change)
        > tuple_(*(bindparam(n, type_=BigInteger) for n in ("stamp", "time", "slot")))
    )
    .order_by(*_by_change)
    .limit(bindparam("limit"))
)
_one_row = (
    (_column.patient_key == bindparam("of"))
    & (_column.time == bindparam("at"))
    & (_column.slot == bindparam("in_slot"))
)


def between(
    connection: Connection,
    patient_key: int,
    start: Instant,
    end: Instant,
    limit: int | None = None,
) -> list[Reading]:
    span = {"patient_key": patient_key, "start": start, "end": end, "limit": limit}
    return list(map(_as_reading, connection.execute(_page if limit else _between, span).all()))


def newest_first(
    connection: Connection, patient_key: int, start: Instant, end: Instant, limit: int
) -> list[Reading]:
    span = {"patient_key": patient_key, "start": start, "end": end, "limit": limit}
    return list(map(_as_reading, connection.execute(_page_from_newest, span).all()))


def newest(connection: Connection, patient_key: int, end: Instant) -> Reading | None:
    return next(iter(newest_first(connection, patient_key, -END_OF_TIME, end, 1)), None)


def count(connection: Connection, patient_key: int, start: Instant, end: Instant) -> int:
    span = {"patient_key": patient_key, "start": start, "end": end}
    return connection.execute(_count, span).scalar_one()


def of_all_sensors(
    connection: Connection, patient_key: int, start: Instant, end: Instant, limit: int = 2**31
) -> list[ListedReading]:
    span = {"patient_key": patient_key, "start": start, "end": end, "limit": limit}
    return list(map(_as_listed, _listed.run(connection, **span)))


def by_sensor(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> list[Series]:
    """Every sensor's readings, beginning with the sensor that is followed most in the span."""
    rows: defaultdict[tuple[int, int], list[ListedReading]] = defaultdict(list)
    for row in of_all_sensors(connection, patient_key, start, end):
        rows[row.device, row.lane].append(row)
    names = devices.names(connection, patient_key, (device for device, _ in rows))
    found = [
        Series(
            sensor_id(device, lane),
            names.get(device, ""),
            [Reading(row.time, row.mg_dl) for row in own],
            [row.followed for row in own],
        )
        for (device, lane), own in rows.items()
    ]
    return sorted(found, key=lambda series: -sum(series.followed))


def of_sensor(
    connection: Connection, patient_key: int, sensor: str, start: Instant, end: Instant
) -> list[Reading]:
    device, lane = device_and_lane(sensor)
    query = _of_sensor.where(_column.device == device, _column.lane == lane)
    span = {"patient_key": patient_key, "start": start, "end": end}
    return list(map(_as_reading, connection.execute(query, span)))


def stored_between(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> list[StoredReading]:
    """Of every sensor, with the deleted ones, and with all that ingest keeps about them."""
    span = {"patient_key": patient_key, "start": start, "end": end}
    return list(map(_as_stored, _stored.run(connection, **span)))


def insert(
    connection: Connection, patient_key: int, origin: Origin, columns: Mapping[str, Sequence[Any]]
) -> None:
    """`columns` holds at least time, mg_dl and device. A sender's are history."""
    shared: dict[str, Any] = {"patient_key": patient_key, "source": origin.source.value}
    if origin.sender:
        [stamp] = next_stamps(connection, patient_key, 1)
        shared |= {"is_history": True, "changed_ms": stamp}
        if "sender" not in columns:
            shared["sender"] = origin.sender
    else:
        # Nightscout's clients page by the stamp alone, so no two may share one.
        stamps = next_stamps(connection, patient_key, len(columns["time"]))
        columns = {**columns, "changed_ms": stamps}
    # A value that all rows share is bound once on PostgreSQL.
    for name in {"slot", "followed", "device", "lane"} & columns.keys():
        if columns[name].count(columns[name][0]) == len(columns[name]):
            shared[name] = columns[name][0]
    varying = {name: values for name, values in columns.items() if name not in shared}
    insert_columns(connection, readings, shared, varying)


def change(
    connection: Connection, patient_key: int, changes: Sequence[tuple[ReadingId, dict[str, Any]]]
) -> None:
    """Every change must set the same columns."""
    if changes:
        stamps = next_stamps(connection, patient_key, len(changes))
        rows = [
            values | _where(patient_key, reading_id) | {"changed_ms": stamp}
            for (reading_id, values), stamp in zip(changes, stamps, strict=True)
        ]
        connection.execute(update(readings).where(_one_row), rows)


def forget(connection: Connection, patient_key: int, ids: Iterable[ReadingId]) -> None:
    if listed := list(ids):
        rows = [_where(patient_key, reading_id) for reading_id in listed]
        connection.execute(delete(readings).where(_one_row), rows)
        removals.note(connection, patient_key, "readings", map(str, listed))


def end_of_slice(connection: Connection, patient_key: int, start: Instant, size: int) -> Instant:
    """The time before which about `size` readings lie, from `start`."""
    span = {"patient_key": patient_key, "start": start, "end": END_OF_TIME}
    end: Instant | None = connection.scalar(_in_order.offset(size).limit(1), span)
    return END_OF_TIME if end is None else end


def _where(patient_key: int, reading_id: ReadingId) -> dict[str, Any]:
    return {"of": patient_key, "at": reading_id.time, "in_slot": reading_id.slot}


def changed_from(
    connection: Connection, patient_key: int, stamp: int, after: ReadingId, last: int, limit: int
) -> list[tuple[ListedReading, bool]]:
    """With whether each is deleted: those with this stamp after this id, and those up to `last`."""
    found = []
    for is_history in (False, True):
        span = {"patient_key": patient_key, "is_history": is_history, "last": last, "limit": limit}
        rows = connection.execute(_changed, span | {"stamp": stamp, **after._asdict()})
        found += [(_as_listed(row[:-1]), row[-1]) for row in rows]
    return found
