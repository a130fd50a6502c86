"""Running an import or its undo, in short transactions that the next attempt can go on from."""

import io
from dataclasses import asdict
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter
from sqlalchemy import Connection

from glycast.domain.errors import RefusalError
from glycast.domain.jobs import Job
from glycast.domain.time import END_OF_TIME, Instant
from glycast.domain.users import Patient
from glycast.formats.vendors.options import ImportOptions
from glycast.services.imports import import_batches
from glycast.services.imports.imports import delete_file, discard_abandoned, existing, taking_turns
from glycast.services.timeline.ingest.undo import undo_import
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.imports import import_files, imports
from glycast.storage.imports.imports import Import, ImportStatus
from glycast.storage.jobs import jobs

if TYPE_CHECKING:
    from glycast.formats.vendors.exports import Export

# The share of the progress that reading the file stands for.
_READING_SHARE = 0.3
_BUFFER_BYTES = 2**16


def run(db: Database, settings: Settings, job: Job) -> None:
    with db.read() as connection:
        patient = users.get(connection, job.patient_key)
        record = existing(connection, patient.key, job.payload["import"])
    if job.payload.get("undo"):
        return _undo(db, job, patient, record)
    if record.status is ImportStatus.IMPORTING:
        _import(db, job, patient, record)
    delete_file(db, record.id)
    discard_abandoned(db)
    with db.write() as connection:
        _finish(connection, job, existing(connection, patient.key, record.id))


def record_failure(connection: Connection, job: Job, error: str) -> None:
    """What was stored stays, and can be undone."""
    imports.change(connection, job.payload["import"], status=ImportStatus.FAILED, error=error)
    while import_files.remove_a_piece(connection, job.payload["import"]):
        pass


def _import(db: Database, job: Job, patient: Patient, record: Import) -> None:
    options = TypeAdapter(ImportOptions).validate_python(job.payload["options"])
    zone = ZoneInfo(options.timezone or patient.timezone)
    try:
        export = _read(db, job, record, options, zone)
    except RefusalError as refusal:
        with db.write() as connection:
            imports.change(connection, record.id, status=ImportStatus.FAILED, error=str(refusal))
    else:
        _store(db, job, patient, record, export, zone)


def _read(
    db: Database, job: Job, record: Import, options: ImportOptions, zone: ZoneInfo
) -> "Export":
    """All of it, before anything is stored: the last row may be the one that settles the dates."""
    from glycast.formats.vendors.exports import read_export

    def report(share: float) -> None:
        with db.write(durable=False) as connection:
            jobs.report_progress(connection, job, max(job.progress, share * _READING_SHARE))

    stored = import_files.StoredFile(db, record.id, record.size_bytes, report)
    with io.BufferedReader(stored, _BUFFER_BYTES) as file:
        return read_export(file, record.file_name, options, zone, record.created_at)


def _store(
    db: Database, job: Job, patient: Patient, record: Import, export: "Export", zone: ZoneInfo
) -> None:
    summary = record.summary or import_batches.first_summary(export, zone.key)
    senders = import_batches.sender_by_format(export, record.id)
    done, total = record.items_done, import_batches.item_count(export)
    for batch in import_batches.batches(export, done):
        done += len(batch.items)
        with taking_turns(db) as connection:
            result = import_batches.store(connection, patient, batch, senders[batch.file.format])
            import_batches.add_to_summary(summary, batch, result)
            imports.change(
                connection,
                record.id,
                status=ImportStatus.DONE if done == total else ImportStatus.IMPORTING,
                items_done=done,
                senders=list(senders.values()),
                summary=summary,
            )
            # It raises, and so undoes the batch, if another attempt has taken over.
            progress = _READING_SHARE + (1 - _READING_SHARE) * done / total
            jobs.report_progress(connection, job, progress)


def _finish(connection: Connection, job: Job, record: Import) -> None:
    if record.error or not record.summary:
        jobs.fail(connection, job, record.error or "")
    else:
        jobs.complete(connection, job, {"id": record.id, **asdict(record.summary)})


def _undo(db: Database, job: Job, patient: Patient, record: Import) -> None:
    if summary := record.summary:
        accepted = summary.total_accepted()
        for sender in record.senders:
            start: Instant | None = -END_OF_TIME
            while start is not None:
                with taking_turns(db) as connection:
                    readings, entries, start = undo_import(connection, patient, sender, start)
                    summary.removed += readings + entries
                    imports.change(connection, record.id, summary=summary)
                    jobs.report_progress(connection, job, min(1, summary.removed / (accepted + 1)))
    with db.write() as connection:
        imports.change(connection, record.id, status=ImportStatus.UNDONE)
        removed = summary.removed if summary else 0
        jobs.complete(connection, job, {"id": record.id, "removed": removed})
