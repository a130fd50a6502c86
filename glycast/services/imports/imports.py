"""Taking in a vendor's file, and asking for a move or an undo. `import_jobs` does the work."""

import hashlib
import io
from dataclasses import asdict, replace
from typing import IO, Any

from sqlalchemy import Connection

from glycast.domain.errors import ConflictError, InvalidInputError, NotFoundError, TooLargeError
from glycast.domain.ids import new_id
from glycast.domain.jobs import JobKind
from glycast.domain.time import MINUTE, now
from glycast.domain.users import Patient, checked_timezone
from glycast.formats.vendors.options import MAX_FILE_BYTES, ImportOptions
from glycast.services.jobs.jobs import check_queue_has_room
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.imports import disk_room, import_files, import_rows, imports
from glycast.storage.imports.imports import Import, ImportStatus
from glycast.storage.jobs import jobs

_MOST_LISTED = 500
# Storing the largest file takes about a minute.
_ABANDONED_AFTER_SECONDS = 15 * MINUTE
_RUNNING = (ImportStatus.IMPORTING, ImportStatus.MOVING)


def submit(
    db: Database,
    patient: Patient,
    file: IO[bytes],
    file_name: str,
    options: ImportOptions,
    idempotency_key: str | None = None,
) -> Import:
    """Sending a file again while it is being imported gives the first import."""
    options = replace(options, timezone=checked_timezone(options.timezone or patient.timezone))
    size_bytes = _checked_size(file)
    with db.read() as connection:
        if earlier := _earlier(connection, patient, idempotency_key):
            return earlier
        check_queue_has_room(connection, patient, JobKind.IMPORT)
    discard_abandoned(db)
    import_id = _begin(db, patient, file_name, size_bytes)
    try:
        with disk_room.refusing_if_full():
            digest = _store_file(db, patient, import_id, file, options)
            queued = _queue(db, patient, import_id, options, idempotency_key, digest)
    except BaseException:
        _discard(db, import_id)
        disk_room.give_back(db)
        raise
    if queued.id != import_id:
        _discard(db, import_id)
    return queued


def recent(db: Database, patient: Patient) -> list[Import]:
    with db.read() as connection:
        return imports.find(connection, patient.key, _MOST_LISTED)


def get(db: Database, patient: Patient, import_id: str) -> Import:
    with db.read() as connection:
        return existing(connection, patient.key, import_id)


def existing(connection: Connection, patient_key: int, import_id: str) -> Import:
    if found := imports.find(connection, patient_key, id=import_id):
        return found[0]
    raise NotFoundError("There is no such import.")


def undo(db: Database, patient: Patient, import_id: str) -> Import:
    with db.write() as connection:
        users.lock(connection, patient.key)
        found = existing(connection, patient.key, import_id)
        if found.status in _RUNNING:
            raise ConflictError("The import is still running. Undo it once it has ended.")
        if found.status is not ImportStatus.UNDOING:
            payload = {"import": import_id, "undo": True}
            job_id = jobs.enqueue(connection, JobKind.IMPORT, patient.key, payload)
            imports.change(connection, import_id, status=ImportStatus.UNDOING, job_id=job_id)
        return existing(connection, patient.key, import_id)


def move(db: Database, patient: Patient, import_id: str, timezone: str) -> Import:
    """Read the import's local times in another zone. Asking again while it runs is one move."""
    timezone = checked_timezone(timezone)
    with db.write() as connection:
        users.lock(connection, patient.key)
        found = existing(connection, patient.key, import_id)
        payload = {"import": import_id, "move_to": timezone}
        latest = [job.payload for job in jobs.find(connection, id=found.job_id)]
        if found.status is ImportStatus.MOVING and latest == [payload]:
            return found
        if any(imports.find(connection, patient.key, status=status) for status in _RUNNING):
            raise ConflictError("An import is still running. Move this one once that has ended.")
        if found.status is ImportStatus.UNDOING or not import_rows.weeks_of(connection, import_id):
            raise ConflictError(_why_it_cannot_move(found))
        for older, _ in imports.without_rows(connection, patient.key):
            if _overlap(found, older):
                raise ConflictError(
                    f"{older.file_name} covers the same days, and was imported by an older Glycast "
                    "that cannot move it. Undo that import first, or its rows would count twice."
                )
        job_id = jobs.enqueue(connection, JobKind.IMPORT, patient.key, payload)
        imports.change(connection, import_id, status=ImportStatus.MOVING, job_id=job_id)
        return existing(connection, patient.key, import_id)


def _overlap(one: Import, other: Import) -> bool:
    firsts = [(each.summary and each.summary.first) or "" for each in (one, other)]
    lasts = [(each.summary and each.summary.last) or "" for each in (one, other)]
    return max(firsts) <= min(lasts)


def _why_it_cannot_move(found: Import) -> str:
    if found.status is not ImportStatus.DONE or not found.summary:
        return "Nothing of this import is on the timeline, so there is nothing to move."
    if not found.summary.timezone:
        return "Every time in this file says its own zone, so there is nothing to move."
    return "This import's rows are no longer kept. Undo it, and import the file in the right zone."


def delete_file(db: Database, import_id: str) -> None:
    while True:
        with db.write(durable=False) as connection:
            if not import_files.remove_a_piece(connection, import_id):
                return


def discard_abandoned(db: Database) -> None:
    """Files that a process was still storing when it was killed."""
    with db.read() as connection:
        abandoned = imports.receiving_since(connection, now() - _ABANDONED_AFTER_SECONDS)
    for import_id in abandoned:
        _discard(db, import_id)


def _discard(db: Database, import_id: str) -> None:
    delete_file(db, import_id)
    with db.write() as connection:
        imports.remove(connection, import_id)


def _checked_size(file: IO[bytes]) -> int:
    size_bytes = file.seek(0, io.SEEK_END)
    if size_bytes > MAX_FILE_BYTES:
        raise TooLargeError("file: is over 1 GiB; zip it, or export a shorter span")
    if not size_bytes:
        raise InvalidInputError("file: is empty")
    file.seek(0)
    return size_bytes


def _begin(db: Database, patient: Patient, file_name: str, size_bytes: int) -> str:
    import_id = new_id()
    with db.write() as connection:
        imports.insert(
            connection,
            id=import_id,
            patient_key=patient.key,
            status=ImportStatus.RECEIVING,
            file_name="".join(filter(str.isprintable, file_name[-200:])),
            size_bytes=size_bytes,
            created_at=now(),
        )
    return import_id


def _store_file(
    db: Database, patient: Patient, import_id: str, file: IO[bytes], options: ImportOptions
) -> str:
    digest = hashlib.sha256(repr(options).encode())
    for number, piece in enumerate(iter(lambda: file.read(import_files.PIECE_BYTES), b"")):
        digest.update(piece)
        disk_room.check_room(db, len(piece))
        import_files.add_piece(db, patient.key, import_id, number, piece)
    return digest.hexdigest()


def _queue(
    db: Database,
    patient: Patient,
    import_id: str,
    options: ImportOptions,
    idempotency_key: str | None,
    digest: str,
) -> Import:
    with db.write() as connection:
        users.lock(connection, patient.key)
        if earlier := _earlier(connection, patient, idempotency_key, digest):
            return earlier
        payload = {"import": import_id, "options": asdict(options)}
        job_id = jobs.enqueue(connection, JobKind.IMPORT, patient.key, payload)
        identity = {"job_id": job_id, "once_key": idempotency_key or None, "digest": digest}
        imports.change(connection, import_id, status=ImportStatus.IMPORTING, **identity)
        return existing(connection, patient.key, import_id)


def _earlier(
    connection: Connection, patient: Patient, idempotency_key: str | None, digest: str = ""
) -> Import | None:
    same: dict[str, Any] = {"digest": digest, "status": ImportStatus.IMPORTING}
    if idempotency_key:
        same = {"once_key": idempotency_key}
    return next(iter(imports.find(connection, patient.key, **same)), None)
