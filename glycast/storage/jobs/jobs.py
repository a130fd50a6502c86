"""The queue of record. The broker carries only ids, and may lose them all.

`due_at` is when a job must next be sent to a worker: at once when new, and a lease later each time
it is sent or its worker reports in. So a lost message and a dead worker are mended the same way.
"""

import random
from collections.abc import Collection
from itertools import compress
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    Double,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    delete,
    exists,
    literal_column,
    select,
    update,
)

from glycast.domain.ids import new_id
from glycast.domain.jobs import POLICIES, Job, JobKind, JobStatus, Queue
from glycast.domain.time import Instant, now
from glycast.storage.engine.prepared import Prepared
from glycast.storage.engine.schema import Time, choice, metadata, select_fields, upsert, user_column

LEASE_SECONDS = 15

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", choice(JobKind), nullable=False),
    Column("queue", choice(Queue), nullable=False),
    user_column(),
    # Queueing under a key that the patient has used for this kind gives the earlier job.
    Column("once_key", Text),
    Column("payload", JSON, nullable=False),
    Column("status", choice(JobStatus), nullable=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("progress", Double, nullable=False, default=0.0),
    Column("result", JSON(none_as_null=True)),
    Column("error", Text),
    Column("created_at", Time, nullable=False),
    Column("due_at", Time),
    Column("finished_at", Time, index=True),
    # Someone is waiting for it, so it goes ahead of the night's work.
    Column("priority", Integer, nullable=False),
    UniqueConstraint("patient_key", "kind", "once_key"),
    Index(None, "queue", "priority", "due_at"),
)

URGENT, NIGHTLY = 0, 1

_select_jobs = select_fields(jobs, Job)
# Naming every priority lets the index go straight to what is due.
_due = jobs.c.priority.in_([literal_column(str(p)) for p in (URGENT, NIGHTLY)]) & (
    jobs.c.due_at <= bindparam("now")
)
_any_due_by_queue = Prepared(select(*(exists().where(jobs.c.queue == q, _due) for q in Queue)))
_next_due = (
    select(jobs.c.id)
    .where(jobs.c.queue == bindparam("of_queue"), _due)
    .order_by(jobs.c.priority, jobs.c.due_at)
    .limit(bindparam("limit"))
    .with_for_update(skip_locked=True)
)
_claim = (
    update(jobs)
    .where(jobs.c.id == bindparam("job_id"), jobs.c.status == JobStatus.QUEUED)
    .values(status=JobStatus.RUNNING, attempts=jobs.c.attempts + 1, due_at=bindparam("lease_end"))
    .returning(*_select_jobs.selected_columns)
)


class JobTakenOverError(Exception):
    """This attempt's lease ran out and another has begun, so its work must not be committed."""


def enqueue(
    connection: Connection,
    kind: JobKind,
    patient_key: int,
    payload: dict[str, Any] | None = None,
    *,
    once_key: str | None = None,
    priority: int = URGENT,
) -> str:
    """Call it in the transaction that causes the work, so that neither exists without the other."""
    job_id, created_at = new_id(), now()
    identity = {"patient_key": patient_key, "kind": kind, "once_key": once_key}
    values = {
        **identity,
        "id": job_id,
        "queue": POLICIES[kind].queue,
        "payload": payload or {},
        "status": JobStatus.QUEUED,
        "created_at": created_at,
        "due_at": created_at,
        "priority": priority,
    }
    if once_key is None:
        connection.execute(jobs.insert(), values)
        return job_id
    connection.execute(upsert(connection, jobs).on_conflict_do_nothing(), values)
    return str(connection.scalar(select(jobs.c.id).filter_by(**identity)))


def find(connection: Connection, limit: int = 1, **equal: Any) -> list[Job]:
    """Newest first."""
    query = _select_jobs.filter_by(**equal).order_by(jobs.c.created_at.desc()).limit(limit)
    return [Job(*row) for row in connection.execute(query)]


def queues_with_any_due(connection: Connection) -> set[Queue]:
    return set(compress(Queue, _any_due_by_queue.run(connection, now=now())[0]))


def take_due(connection: Connection, queue: Queue, limit: int) -> list[str]:
    """The ids to send now. They fall due again if no worker claims them within the lease."""
    ids = list(connection.scalars(_next_due, {"of_queue": queue, "now": now(), "limit": limit}))
    statement = update(jobs).where(jobs.c.id.in_(ids))
    connection.execute(statement.values(status=JobStatus.QUEUED, due_at=now() + LEASE_SECONDS))
    return ids


def claim(connection: Connection, job_id: str) -> Job | None:
    """None if the job is finished or running: the broker may deliver an id twice."""
    # Jobs that died beside one that kills its worker must not all return when it does.
    lease_end = now() + LEASE_SECONDS - random.randrange(4)
    row = connection.execute(_claim, {"job_id": job_id, "lease_end": lease_end}).first()
    return None if row is None else Job(*row)


def extend_leases(connection: Connection, job_ids: Collection[str]) -> None:
    statement = update(jobs).where(jobs.c.id.in_(job_ids), jobs.c.status == JobStatus.RUNNING)
    connection.execute(statement.values(due_at=now() + LEASE_SECONDS))


def report_progress(connection: Connection, job: Job, share_done: float) -> None:
    _change(connection, job, progress=share_done)


def complete(connection: Connection, job: Job, result: dict[str, Any] | None = None) -> None:
    """Call it in the transaction that stores the job's work, so that the work is stored once."""
    if POLICIES[job.kind].keep_when_done:
        _finish(connection, job, status=JobStatus.DONE, progress=1.0, result=result)
    elif not connection.execute(delete(jobs).filter_by(id=job.id, attempts=job.attempts)).rowcount:
        raise JobTakenOverError


def hand_over(connection: Connection, job: Job, kind: JobKind) -> None:
    """Queue the job's next step under the same id, which the client is watching."""
    step = {"kind": kind, "queue": POLICIES[kind].queue, "progress": 0.5}
    _change(connection, job, status=JobStatus.QUEUED, due_at=now(), **step)


def fail(connection: Connection, job: Job, error: str) -> None:
    _finish(connection, job, status=JobStatus.FAILED, error=error)


def put_back(connection: Connection, job: Job, time: Instant) -> None:
    """As if this attempt had not been made."""
    _change(connection, job, status=JobStatus.QUEUED, due_at=time, attempts=job.attempts - 1)


def retry_at(connection: Connection, job: Job, time: Instant) -> None:
    _change(connection, job, status=JobStatus.QUEUED, due_at=time)


def bring_forward_those_due_after(connection: Connection, time: Instant) -> None:
    waiting = jobs.c.queue.in_(list(Queue)) & jobs.c.priority.in_([URGENT, NIGHTLY])
    connection.execute(update(jobs).where(waiting, jobs.c.due_at > time).values(due_at=now()))


def forget_finished_before(connection: Connection, time: Instant) -> None:
    connection.execute(delete(jobs).where(jobs.c.finished_at < time))


def _finish(connection: Connection, job: Job, **values: Any) -> None:
    _change(connection, job, due_at=None, finished_at=now(), **values)


def _change(connection: Connection, job: Job, **values: Any) -> None:
    statement = update(jobs).filter_by(id=job.id, attempts=job.attempts, finished_at=None)
    if not connection.execute(statement.values(values)).rowcount:
        raise JobTakenOverError
