"""One attempt at a job: what every kind needs, written once."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Connection

from glycast.domain.errors import RefusalError, TryAgainError
from glycast.domain.jobs import POLICIES, QUEUES, Job, JobKind, Queue
from glycast.domain.time import DAY, now
from glycast.log_format import current_id
from glycast.services.accounts import mailing
from glycast.services.activity import motion, motion_models
from glycast.services.alerts import delivery, raising
from glycast.services.forecasts import accuracy, recording, training
from glycast.services.imports import import_jobs
from glycast.services.meal_logs import log_drafting
from glycast.services.packets import packet_jobs
from glycast.services.privacy import retention
from glycast.settings import Settings
from glycast.storage.engine.database import UNAVAILABLE, Database
from glycast.storage.jobs import jobs, turns

log = logging.getLogger(__name__)

_LONGEST_WAIT_SECONDS = 60
_STORAGE_WAIT_SECONDS = 5
_GAVE_UP = "The server failed at this several times; its log has the cause."


class Handler(NamedTuple):
    # Ends by calling `jobs.complete` in the transaction that stores its work.
    run: Callable[[Database, Settings, Job], None]
    on_failure: Callable[[Connection, Job, str], None] | None = None


class BatchHandler(NamedTuple):
    # Gets jobs in order of patient, the order to lock them in. Ends with `jobs.complete_all`.
    run: Callable[[Database, Settings, Sequence[Job]], None]
    on_failure: Callable[[Connection, Job, str], None] | None = None


HANDLERS: dict[JobKind, Handler | BatchHandler] = {
    JobKind.IMPORT: Handler(import_jobs.run, import_jobs.record_failure),
    JobKind.EXPIRE: Handler(retention.expire),
    JobKind.MAIL_RESET: Handler(mailing.send),
    JobKind.ALERT: BatchHandler(raising.check_readings, raising.queue_forecasts),
    JobKind.NOTIFY: Handler(delivery.deliver, delivery.record_failure),
    JobKind.FORECAST: BatchHandler(recording.record_forecasts, recording.record_failure),
    JobKind.SCORE: Handler(accuracy.score_and_expire),
    JobKind.TRAIN: Handler(training.train),
    JobKind.RECOGNISE: Handler(motion.recognise, motion.forget_upload),
    JobKind.TEACH: Handler(motion_models.teach),
    JobKind.READ_PACKET: Handler(packet_jobs.read, log_drafting.record_failure),
    JobKind.TRANSCRIBE: Handler(log_drafting.transcribe, log_drafting.record_failure),
    JobKind.DRAFT: Handler(log_drafting.draft, log_drafting.record_failure),
    JobKind.REFINE: Handler(log_drafting.refine, log_drafting.record_failure),
}


# A power cut may undo this bookkeeping, which only makes a job run again.


def due_queues(db: Database) -> set[Queue]:
    with db.read() as connection:
        return jobs.queues_with_any_due(connection)


def take_due(db: Database, queue: Queue, limit: int) -> list[str]:
    """The ids to send to the broker now."""
    with db.write(durable=False) as connection:
        if ids := turns.next_due(connection, queue, limit):
            jobs.mark_sent(connection, ids)
        return ids


def claim(db: Database, job_id: str) -> Job | None:
    with db.write(durable=False) as connection:
        return next(iter(jobs.claim(connection, [job_id])), None)


def claim_due(db: Database, queue: Queue, limit: int) -> list[Job]:
    """The jobs to run now, for a worker that has no broker in between."""
    with db.write(durable=False) as connection:
        ids = turns.next_due(connection, queue, limit)
        if len(ids) > 1 and QUEUES[queue].batch_size > 1:
            # One of these may kill its worker, and must not use up the others' attempts.
            ids = jobs.tried_twice(connection, ids)[:1] or ids
        return jobs.claim(connection, ids) if ids else []


def renew_leases(db: Database, job_ids: list[str]) -> None:
    with db.write(durable=False) as connection:
        jobs.extend_leases(connection, job_ids)


def follow_a_clock_set_back(db: Database) -> None:
    """No lease or retry reaches this far ahead, so such a job was timed by the clock as it was."""
    furthest = now() + _LONGEST_WAIT_SECONDS + jobs.LEASE_SECONDS
    with db.read() as connection:
        if not jobs.any_due_after(connection, furthest):
            return
    with db.write(durable=False) as connection:
        jobs.bring_forward_those_due_after(connection, furthest)


def attempt_all(db: Database, settings: Settings, claimed: Sequence[Job]) -> None:
    """First attempts of one kind run together where they can. After any trouble, each is alone."""
    together: dict[JobKind, list[Job]] = {}
    alone = [job for job in claimed if job.attempts > 1]
    for job in sorted(claimed, key=lambda job: job.patient_key):
        if job.attempts == 1:
            together.setdefault(job.kind, []).append(job)
    for batch in together.values():
        if not _ran_together(db, settings, batch):
            alone[:0] = batch
    for job in alone:
        attempt(db, settings, job)


def _ran_together(db: Database, settings: Settings, batch: Sequence[Job]) -> bool:
    handler = HANDLERS[batch[0].kind]
    if len(batch) == 1 or not isinstance(handler, BatchHandler):
        return False
    current_id.set(None)
    try:
        handler.run(db, settings, batch)
    except Exception as error:
        log.warning("A batch of jobs (%s) failed (%s)", batch[0].kind, type(error).__name__)
        return False
    return True


def attempt(db: Database, settings: Settings, job: Job) -> None:
    current_id.set(job.id)
    with suppress(jobs.JobTakenOverError):
        if job.attempts > POLICIES[job.kind].attempts:
            return _fail(db, job, _GAVE_UP)
        try:
            if isinstance(handler := HANDLERS[job.kind], BatchHandler):
                handler.run(db, settings, [job])
            else:
                handler.run(db, settings, job)
        except TryAgainError as trouble:
            _retry_or_give_up(db, job, str(trouble))
        except RefusalError as refusal:
            _fail(db, job, str(refusal))
        except jobs.JobTakenOverError:
            raise
        except UNAVAILABLE:
            log.exception("A job (%s) found the database unavailable", job.kind)
            _wait_for_storage(db, job)
        except Exception:
            log.exception("A job (%s) failed at attempt %d", job.kind, job.attempts)
            _retry_or_give_up(db, job, _GAVE_UP)


def _wait_for_storage(db: Database, job: Job) -> None:
    """A disk can stay full for longer than attempts last, so for a day this costs none."""
    if now() - job.created_at > DAY:
        return _retry_or_give_up(db, job, _GAVE_UP)
    with db.write(durable=False) as connection:
        jobs.put_back(connection, job, now() + _STORAGE_WAIT_SECONDS)


def _retry_or_give_up(db: Database, job: Job, error: str) -> None:
    if job.attempts == POLICIES[job.kind].attempts:
        return _fail(db, job, error)
    with db.write() as connection:
        jobs.retry_at(connection, job, now() + min(2**job.attempts, _LONGEST_WAIT_SECONDS))


def _fail(db: Database, job: Job, error: str) -> None:
    with db.write() as connection:
        jobs.fail(connection, job, error)
        if on_failure := HANDLERS[job.kind].on_failure:
            on_failure(connection, job, error)
