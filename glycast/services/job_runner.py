"""One attempt at a job: what every kind needs, written once."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Connection

from glycast.domain.errors import RefusalError
from glycast.domain.jobs import Job, JobKind, Queue
from glycast.domain.time import now
from glycast.services import accuracy, forecasts, logs, training
from glycast.settings import Settings
from glycast.storage import jobs
from glycast.storage.database import Database

log = logging.getLogger(__name__)

# Attempts are counted when claimed, so a job that kills its worker runs out of them too.
MAX_ATTEMPTS = 5
_GAVE_UP = f"The server failed at this {MAX_ATTEMPTS} times; its log has the cause."


class Handler(NamedTuple):
    # Ends by calling `jobs.complete` in the transaction that stores its work.
    run: Callable[[Database, Settings, Job], None]
    on_failure: Callable[[Connection, Job, str], None] | None = None


HANDLERS = {
    JobKind.FORECAST: Handler(forecasts.record_forecasts, forecasts.record_failure),
    JobKind.SCORE: Handler(accuracy.score_and_expire),
    JobKind.TRAIN: Handler(training.train),
    JobKind.TRANSCRIBE: Handler(logs.transcribe, logs.record_failure),
    JobKind.DRAFT: Handler(logs.draft, logs.record_failure),
}


def has_due(db: Database, queue: Queue) -> bool:
    with db.read() as connection:
        return jobs.any_due(connection, queue)


def take_due(db: Database, queue: Queue, limit: int) -> list[str]:
    # Looking first spares an idle worker the write lock.
    if not has_due(db, queue):
        return []
    with db.write() as connection:
        return jobs.take_due(connection, queue, limit)


def claim(db: Database, job_id: str) -> Job | None:
    with db.write() as connection:
        return jobs.claim(connection, job_id)


def report_alive(db: Database, job_ids: list[str]) -> None:
    with db.write() as connection:
        jobs.extend_leases(connection, job_ids)


def attempt(db: Database, settings: Settings, job: Job) -> None:
    with suppress(jobs.JobTakenOverError):
        if job.attempts > MAX_ATTEMPTS:
            return _fail(db, job, _GAVE_UP)
        try:
            HANDLERS[job.kind].run(db, settings, job)
        except RefusalError as refusal:
            _fail(db, job, str(refusal))
        except jobs.JobTakenOverError:
            raise
        except Exception:
            log.exception("Job %s (%s) failed at attempt %d", job.id, job.kind, job.attempts)
            _retry_or_give_up(db, job)


def _retry_or_give_up(db: Database, job: Job) -> None:
    if job.attempts == MAX_ATTEMPTS:
        return _fail(db, job, _GAVE_UP)
    with db.write() as connection:
        jobs.retry_at(connection, job, now() + 2**job.attempts)


def _fail(db: Database, job: Job, error: str) -> None:
    with db.write() as connection:
        jobs.fail(connection, job, error)
        if on_failure := HANDLERS[job.kind].on_failure:
            on_failure(connection, job, error)
