"""Imports that also hold another import's reading, and inherit it if that one is undone."""

from collections.abc import Collection

from sqlalchemy import (
    Column,
    Connection,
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

from glycast.domain.ingest import Source
from glycast.domain.sensors import ReadingId
from glycast.domain.time import Instant
from glycast.storage.engine.bulk import insert_columns
from glycast.storage.engine.schema import Time, metadata, user_column
from glycast.storage.timeline import removals
from glycast.storage.timeline.readings import readings

reading_claims = Table(
    "reading_claims",
    metadata,
    user_column(primary_key=True),
    Column("time", Time, primary_key=True),
    Column("slot", SmallInteger, primary_key=True, server_default="0"),
    Column("import_id", Text, primary_key=True),
    sqlite_with_rowid=False,
)
_claim = reading_claims.c


def add(
    connection: Connection, patient_key: int, import_id: str, ids: Collection[ReadingId]
) -> None:
    if ids:
        shared = {"patient_key": patient_key, "import_id": import_id}
        columns = dict(zip(ReadingId._fields, zip(*sorted(ids), strict=True), strict=True))
        insert_columns(connection, reading_claims, shared, columns, "ON CONFLICT DO NOTHING")


def forget(connection: Connection, patient_key: int, ids: Collection[ReadingId]) -> None:
    if ids:
        one = (_claim.time == bindparam("at")) & (_claim.slot == bindparam("in_slot"))
        statement = delete(reading_claims).where(_claim.patient_key == patient_key, one)
        connection.execute(statement, [{"at": time, "in_slot": slot} for time, slot in ids])


def remove_import(
    connection: Connection, patient_key: int, import_id: str, start: Instant, end: Instant
) -> list[Instant]:
    """Gives the times of the readings that went; those that another import claims pass to it."""
    in_slice = (_claim.patient_key == patient_key) & _claim.time.between(start, end - 1)
    reading = readings.c
    imported = (reading.patient_key == patient_key) & reading.time.between(start, end - 1)
    imported &= (reading.source == Source.IMPORT) & (reading.sender == import_id)
    connection.execute(delete(reading_claims).where(in_slice, _claim.import_id == import_id))
    heir = select(func.min(_claim.import_id)).where(
        _claim.patient_key == patient_key, _claim.time == reading.time, _claim.slot == reading.slot
    )
    claims = select(_claim.time, _claim.slot).where(in_slice)
    claimed = tuple_(reading.time, reading.slot).in_(claims)
    connection.execute(
        update(readings).where(imported, claimed).values(sender=heir.scalar_subquery())
    )
    removal = delete(readings).where(imported).returning(*reading["time", "slot", "deleted"])
    gone = connection.execute(removal).all()
    ids = (str(ReadingId(time, slot)) for time, slot, _ in gone)
    removals.note(connection, patient_key, "readings", ids)
    return [time for time, _, was_deleted in gone if not was_deleted]
