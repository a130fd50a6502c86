"""Running an import, in short transactions that the next attempt can go on from."""

import io
from dataclasses import asdict

from pydantic import TypeAdapter
from sqlalchemy import Connection

from glycast.domain.errors import RefusalError
from glycast.domain.jobs import Job
from glycast.domain.users import Patient
from glycast.formats.vendors.exports import Export, read_export
from glycast.formats.vendors.options import ImportOptions
from glycast.services.imports import import_batches, moving, seen_rows, summaries
from glycast.services.imports.imports import delete_file, existing
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.imports import disk_room, import_files, imports
from glycast.storage.imports.imports import Import, ImportStatus
from glycast.storage.jobs import jobs

# The share of the progress that reading the file stands for.
_READING_SHARE = 0.3
_BUFFER_BYTES = 2**18
# About what each takes in the database, with its indexes.
_BYTES_PER_READING, _BYTES_PER_ENTRY = 120, 500


def run(db: Database, job: Job) -> None:
    with db.read() as connection:
        patient = users.get(connection, job.patient_key)
        record = existing(connection, patient.key, job.payload["import"])
    if "move_to" in job.payload:
        return moving.move(db, job, patient, record)
    if record.status is ImportStatus.IMPORTING:
        _import(db, job, patient, record)
    delete_file(db, record.id)
    with db.read() as connection:
        record = existing(connection, patient.key, record.id)
    if record.status is not ImportStatus.DONE:
        _take_back(db, job, patient, record)
    with db.write() as connection:
        _finish(connection, job, existing(connection, patient.key, record.id))


def _import(db: Database, job: Job, patient: Patient, record: Import) -> None:
    options = TypeAdapter(ImportOptions).validate_python(job.payload["options"])
    try:
        with disk_room.refusing_if_full():
            export = _read(db, job, patient, record, options)
            if record.timezone is None:
                record = _begin(
                    db, job, patient, record, export, options.timezone or patient.timezone
                )
            import_batches.store_all(db, job, patient, record, export.devices, (_READING_SHARE, 1))
    except RefusalError as refusal:
        outcome = {"status": ImportStatus.FAILED, "error": str(refusal)}
    else:
        outcome = {"status": ImportStatus.DONE}
    with db.write() as connection:
        jobs.report_progress(connection, job, 1)
        imports.change(connection, record.id, **outcome)


def _read(
    db: Database, job: Job, patient: Patient, record: Import, options: ImportOptions
) -> Export:
    """All of it, before anything is stored: the last row may be the one that settles the dates."""

    def report(share: float) -> None:
        with db.write(durable=False) as connection:
            jobs.report_progress(connection, job, max(job.progress, share * _READING_SHARE))

    stored = import_files.StoredFile(db, record.id, record.size_bytes, report)
    with io.BufferedReader(stored, _BUFFER_BYTES) as file:
        return read_export(file, record.file_name, options, patient.unit, record.created_at)


def _begin(
    db: Database, job: Job, patient: Patient, record: Import, export: Export, zone: str
) -> Import:
    """Settles in which zone each row is read, so that every attempt stores the same times."""
    devices = export.devices
    sizes = (len(d.times) * _BYTES_PER_READING + len(d.entries) * _BYTES_PER_ENTRY for d in devices)
    disk_room.check_room(db, sum(sizes))
    stretches = seen_rows.stretches_seen(db, patient.key, record.id, devices, zone)
    seen_rows.keep(db, patient.key, record.id, devices)
    begun = {
        "timezone": zone,
        "stretches": stretches,
        "as_read": summaries.as_read(export),
        "items_done": 0,
    }
    with db.write(durable=False) as connection:
        jobs.report_progress(connection, job, _READING_SHARE)
        imports.change(connection, record.id, **begun)
        return existing(connection, patient.key, record.id)


def _take_back(db: Database, job: Job, patient: Patient, record: Import) -> None:
    import_batches.remove_all(db, job, patient, record, (0, 1))
    seen_rows.forget(db, record.id)
    if record.error == disk_room.NO_ROOM:
        disk_room.give_back(db)


def _finish(connection: Connection, job: Job, record: Import) -> None:
    if job.payload.get("undo"):
        imports.change(connection, record.id, status=ImportStatus.UNDONE, error=None)
        removed = record.summary.removed if record.summary else 0
        jobs.complete(connection, job, {"id": record.id, "removed": removed})
    elif record.summary and not record.error:
        jobs.complete(connection, job, {"id": record.id, **asdict(record.summary)})
    else:
        imports.change(connection, record.id, summary=None)
        jobs.fail(connection, job, record.error or "")
