"""A meal log's way from speech or text to a draft."""

import hashlib
from functools import cache
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from glycast.domain.draft import Habits
from glycast.domain.errors import InvalidInputError, NotFoundError
from glycast.domain.ids import new_id
from glycast.domain.jobs import Job, JobKind
from glycast.domain.limits import check_time
from glycast.domain.time import Instant, now
from glycast.domain.users import Patient
from glycast.services.jobs import check_queue_has_room
from glycast.settings import Settings
from glycast.storage import jobs, logs, users
from glycast.storage.database import Database
from glycast.storage.logs import Log, LogStatus

if TYPE_CHECKING:
    from glycast.nlp.speech.transcriber import Transcriber


def submit(
    db: Database,
    patient: Patient,
    said: str | bytes,
    time: Instant | None,
    idempotency_key: str | None,
) -> Log:
    """`said` is text, or a clip of audio."""
    _check(said, time)
    kind = JobKind.DRAFT if isinstance(said, str) else JobKind.TRANSCRIBE
    once_key = _once_key(said, time, idempotency_key)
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
        return existing(connection, patient.key, log_id)


def get(db: Database, patient: Patient, log_id: str) -> Log:
    with db.read() as connection:
        return existing(connection, patient.key, log_id)


def existing(connection: Connection, patient_key: int, log_id: str) -> Log:
    log = logs.find(connection, patient_key, id=log_id)
    if log is None:
        raise NotFoundError("There is no such log.")
    return log


def transcribe(db: Database, settings: Settings, job: Job) -> None:
    from glycast.nlp.speech.transcriber import NoSpeechError

    log_id = job.payload["log"]
    with db.read() as connection:
        audio = logs.audio(connection, log_id)
    try:
        text = _transcriber(settings.speech_model).transcribe(audio)
    except NoSpeechError as silence:
        with db.write() as connection:
            logs.change(connection, log_id, audio=None, status=LogStatus.FAILED, error=str(silence))
            jobs.fail(connection, job, str(silence))
        return
    with db.write() as connection:
        logs.change(connection, log_id, audio=None, text=text)
        jobs.hand_over(connection, job, JobKind.DRAFT)


def draft(db: Database, settings: Settings, job: Job) -> None:
    from glycast.nlp.drafting import draft_log
    from glycast.nlp.foods.loading import load_food_table

    with db.read() as connection:
        patient = users.get(connection, job.patient_key)
        log = existing(connection, patient.key, job.payload["log"])
    table = load_food_table(settings.food_table, settings.data_dir)
    made = draft_log(
        log.text or "", said_at=log.time, zone=patient.zone, table=table, habits=Habits()
    )
    with db.write() as connection:
        logs.change(connection, log.id, status=LogStatus.DRAFT, draft=made)
        jobs.complete(connection, job, {"log": log.id})


def record_failure(connection: Connection, job: Job, error: str) -> None:
    logs.change(connection, job.payload["log"], status=LogStatus.FAILED, error=error)


def _check(said: str | bytes, time: Instant | None) -> None:
    if time is not None:
        try:
            check_time(time, now())
        except ValueError as error:
            raise InvalidInputError(str(error)) from None
    if isinstance(said, bytes):
        from glycast.nlp.speech.audio import check_clip

        check_clip(said)
    elif not said.strip():
        raise InvalidInputError("text: is empty")


def _once_key(said: str | bytes, time: Instant | None, idempotency_key: str | None) -> str | None:
    """Without a key, the same words at the same stated time are one log."""
    if idempotency_key:
        return f"key:{idempotency_key}"
    content = said.encode() if isinstance(said, str) else said
    return None if time is None else f"{time}:{hashlib.sha256(content).hexdigest()}"


@cache
def _transcriber(model: str | None) -> "Transcriber":
    from glycast.nlp.speech.transcriber import Transcriber

    return Transcriber(model)
