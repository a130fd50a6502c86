"""Taking in meal logs, and finding them again."""

import hashlib

from sqlalchemy import Connection

from glycast.domain.errors import ConflictError, InvalidInputError, NotFoundError
from glycast.domain.ids import new_id
from glycast.domain.jobs import JobKind
from glycast.domain.limits import check_time
from glycast.domain.time import Instant, now
from glycast.domain.users import Patient
from glycast.services.jobs.jobs import check_queue_has_room
from glycast.services.packets import attachments
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs
from glycast.storage.meal_logs import logs
from glycast.storage.meal_logs.logs import Log, LogStatus
from glycast.storage.packets import log_packets


def submit(
    db: Database,
    patient: Patient,
    said: str | bytes,
    time: Instant | None,
    idempotency_key: str | None,
    photo: attachments.Photo | None = None,
) -> Log:
    """`said` is text, or a clip of audio. With a photo, the text may be empty."""
    _check(said, time, may_be_empty=photo is not None)
    kind = JobKind.DRAFT if isinstance(said, str) else JobKind.TRANSCRIBE
    kind = JobKind.READ_PACKET if attachments.needs_reading(said, photo) else kind
    once_key = _once_key(said, time, idempotency_key, photo.digest if photo else "")
    with db.write() as connection:
        users.lock(connection, patient.key)
        if once_key and (earlier := logs.find(connection, patient.key, once_key=once_key)):
            return earlier
        check_queue_has_room(connection, patient, kind)
        log_id = new_id()
        logs.insert(
            connection,
            id=log_id,
            patient_key=patient.key,
            once_key=once_key,
            job_id=jobs.enqueue(connection, kind, patient.key, {"log": log_id}),
            status=LogStatus.PENDING,
            time=time or now(),
            **{"text" if isinstance(said, str) else "audio": said},
        )
        log = existing(connection, patient.key, log_id)
        if kind is JobKind.READ_PACKET:
            attachments.attach(connection, patient.key, log, photo)
        return log


def retry(db: Database, patient: Patient, log_id: str) -> Log:
    """Queue again a log that failed through the server's fault. Any other is left as it is."""
    with db.write() as connection:
        users.lock(connection, patient.key)
        log = existing(connection, patient.key, log_id)
        if log.status is not LogStatus.FAILED:
            return log
        if log.text is None and not logs.audio(connection, log.id):
            raise ConflictError("No words were heard in the clip; record or type the log again.")
        kind = JobKind.TRANSCRIBE if log.text is None else JobKind.DRAFT
        kind = JobKind.READ_PACKET if log_packets.has_any(connection, log.id) else kind
        check_queue_has_room(connection, patient, kind)
        job_id = jobs.enqueue(connection, kind, patient.key, {"log": log.id})
        logs.change(connection, log.id, job_id=job_id, status=LogStatus.PENDING, error=None)
        return existing(connection, patient.key, log.id)


def discard(db: Database, patient: Patient, log_id: str) -> None:
    with db.write() as connection:
        users.lock(connection, patient.key)
        if log := logs.find(connection, patient.key, id=log_id):
            if log.status is LogStatus.CONFIRMED:
                raise ConflictError("The log is confirmed; delete its meal or dose instead.")
            logs.remove(connection, log.id)


def page(
    db: Database,
    patient: Patient,
    first: tuple[Instant, str],
    end: Instant,
    limit: int,
    status: LogStatus | None,
) -> list[Log]:
    with db.read() as connection:
        return logs.page(connection, patient.key, first, end, limit, status)


def get(db: Database, patient: Patient, log_id: str) -> Log:
    with db.read() as connection:
        return existing(connection, patient.key, log_id)


def existing(connection: Connection, patient_key: int, log_id: str) -> Log:
    log = logs.find(connection, patient_key, id=log_id)
    if log is None:
        raise NotFoundError("There is no such log.")
    return log


def _check(said: str | bytes, time: Instant | None, may_be_empty: bool) -> None:
    if time is not None:
        try:
            check_time(time, now())
        except ValueError as error:
            raise InvalidInputError(str(error)) from None
    if isinstance(said, bytes):
        from glycast.nlp.speech.audio import check_clip

        check_clip(said)
    elif not (said.strip() or may_be_empty):
        raise InvalidInputError("text: is empty")


def _once_key(
    said: str | bytes, time: Instant | None, idempotency_key: str | None, photo_digest: str
) -> str | None:
    """Without a key, the same words at the same stated time are one log."""
    if idempotency_key:
        return f"key:{idempotency_key}"
    content = said.encode() if isinstance(said, str) else said
    return None if time is None else f"{time}:{hashlib.sha256(content).hexdigest()}{photo_digest}"
