"""Imports, and the summary that each builds up as it is stored."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Connection,
    Index,
    Table,
    Text,
    UniqueConstraint,
    delete,
    select,
    update,
)

from glycast.domain.entries import ENTRY_TYPES
from glycast.domain.imports import ReadingEdit, Stretch
from glycast.domain.jobs import Job
from glycast.domain.time import Instant
from glycast.storage.engine.schema import Time, choice, metadata, select_fields, user_column
from glycast.storage.engine.value_json import ValueJson
from glycast.storage.imports.import_rows import import_rows
from glycast.storage.timeline.readings import readings


class ImportStatus(StrEnum):
    # Its file is still being stored, and nobody has its id.
    RECEIVING = "receiving"
    IMPORTING = "importing"
    DONE = "done"
    FAILED = "failed"
    MOVING = "moving"
    UNDOING = "undoing"
    UNDONE = "undone"


@dataclass(slots=True)
class Counts:
    accepted: int = 0
    duplicates: int = 0


@dataclass(frozen=True, slots=True)
class RejectedRow:
    file: str
    row: int
    reason: str


@dataclass(slots=True, kw_only=True)
class Summary(Counts):
    """`accepted` and `duplicates` count CGM readings, or all entries of a file with none."""

    format: str
    devices: list[str] = field(default_factory=list)
    readings: Counts = field(default_factory=Counts)
    meals: Counts = field(default_factory=Counts)
    doses: Counts = field(default_factory=Counts)
    events: Counts = field(default_factory=Counts)
    activity: Counts = field(default_factory=Counts)
    sleep: Counts = field(default_factory=Counts)
    rejected: list[RejectedRow]
    rejected_count: int
    left_out: dict[str, int]
    notes: list[str]
    first: str | None = None
    last: str | None = None
    unit: str | None
    date_order: str | None
    timezone: str | None = None
    # Readings and entries that an undo took off the timeline.
    removed: int = 0

    def total_accepted(self) -> int:
        return sum(getattr(self, name).accepted for name in ("readings", *ENTRY_TYPES))


@dataclass(frozen=True, slots=True)
class Import:
    id: str
    # Of the import, and then of its latest move or undo.
    job_id: str
    status: ImportStatus
    file_name: str
    size_bytes: int
    created_at: Instant
    # Readings and entries dealt with, so that the next attempt goes on from there.
    items_done: int
    # Under which ingest knows its items: one for each format in the upload.
    senders: list[str]
    summary: Summary | None
    error: str | None
    # Of its local times outside the stretches. None until the file has been read.
    timezone: str | None
    stretches: list[Stretch]
    # The summary before anything was stored, from which a move starts again.
    as_read: Summary | None
    # Set only during a move, from when the import has its new zone.
    reading_edits: list[ReadingEdit] | None


imports = Table(
    "imports",
    metadata,
    Column("id", Text, primary_key=True),
    user_column(),
    Column("once_key", Text),
    # Of the file and the options.
    Column("digest", Text),
    Column("job_id", Text, nullable=False, default=""),
    Column("status", choice(ImportStatus), nullable=False),
    Column("file_name", Text, nullable=False),
    Column("size_bytes", BigInteger, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("items_done", BigInteger, nullable=False, default=0),
    Column("senders", JSON, nullable=False, default=list),
    Column("summary", ValueJson(Summary)),
    Column("error", Text),
    Column("timezone", Text),
    Column("stretches", ValueJson(list[Stretch]), nullable=False, server_default="[]"),
    Column("as_read", ValueJson(Summary)),
    Column("reading_edits", ValueJson(list[ReadingEdit])),
    UniqueConstraint("patient_key", "once_key"),
    Index(None, "patient_key", "created_at"),
)

_is_received = imports.c.status != ImportStatus.RECEIVING


def insert(connection: Connection, **values: Any) -> None:
    connection.execute(imports.insert(), values)


def find(connection: Connection, patient_key: int, limit: int = 1, **equal: Any) -> list[Import]:
    """Newest first."""
    query = select_fields(imports, Import).filter_by(patient_key=patient_key, **equal)
    query = query.where(_is_received).order_by(imports.c.created_at.desc(), imports.c.id)
    return [Import(*row) for row in connection.execute(query.limit(limit))]


def with_rows(connection: Connection, patient_key: int) -> list[Import]:
    """Those whose rows are kept, oldest first."""
    has_rows = select(import_rows.c.number).where(import_rows.c.import_id == imports.c.id).exists()
    query = select_fields(imports, Import).filter_by(patient_key=patient_key)
    query = query.where(has_rows, imports.c.timezone.is_not(None))
    return [Import(*row) for row in connection.execute(query.order_by(imports.c.created_at))]


def without_rows(connection: Connection, patient_key: int) -> list[tuple[Import, str]]:
    """Those with local times that 0.1.0 made, which kept no rows. Each is with its zone."""
    old = find(connection, patient_key, 1000, status=ImportStatus.DONE, timezone=None)
    return [(each, each.summary.timezone) for each in old if each.summary and each.summary.timezone]


def of_job(connection: Connection, job: Job) -> list[Import]:
    """Oldest first."""
    query = select_fields(imports, Import).filter_by(patient_key=job.patient_key, job_id=job.id)
    return [Import(*row) for row in connection.execute(query.order_by(imports.c.created_at))]


def edited_readings(
    connection: Connection, patient_key: int, senders: list[str]
) -> list[tuple[Instant, float, float | None]]:
    """Each with its time, its value in the file, and its corrected value or None if deleted."""
    row = readings.c
    query = select(row.time, row.corrected_from_mg_dl, row.mg_dl, row.deleted)
    # An edit takes a reading out of history, so the index leaves few to look at.
    query = query.filter_by(patient_key=patient_key, is_history=False).where(
        row.sender.in_(senders), row.deleted | row.corrected_from_mg_dl.is_not(None)
    )
    return [
        (time, first or mg_dl, None if deleted else mg_dl)
        for time, first, mg_dl, deleted in connection.execute(query)
    ]


def change_those_of_job(connection: Connection, job: Job, **values: Any) -> None:
    statement = update(imports).filter_by(patient_key=job.patient_key, job_id=job.id)
    connection.execute(statement.values(values))


def change(connection: Connection, import_id: str, **values: Any) -> None:
    connection.execute(update(imports).filter_by(id=import_id).values(values))


def receiving_since(connection: Connection, before: Instant) -> list[str]:
    query = select(imports.c.id).where(~_is_received, imports.c.created_at < before)
    return list(connection.scalars(query))


def remove(connection: Connection, import_id: str) -> None:
    connection.execute(delete(imports).filter_by(id=import_id))
