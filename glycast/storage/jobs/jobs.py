"""The queue of record. The broker carries only ids, and may lose them all.

`due_at` is when a job must next be sent to a worker: at once when new, and a lease later each time
it is sent or its worker reports in. So a lost message and a dead worker are mended the same way.
"""

import random
from collections.abc import Collection, Iterable, Sequence
from itertools import compress
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Double,
    Index,
    Integer,
    Select,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    delete,
    exists,
    func,
    select,
    text,
    tuple_,
    update,
)

from glycast.domain.ids import new_id
from glycast.domain.jobs import POLICIES, QUEUES, Job, JobKind, JobStatus, Priority, Queue
from glycast.domain.time import Instant, now
from glycast.storage.engine.database import announce
from glycast.storage.engine.schema import Time, choice, metadata, select_fields, upsert, user_column

LEASE_SECONDS = 15

_UNFINISHED = text("due_at IS NOT NULL")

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
    Column("priority", Integer, nullable=False),
    # Its place among the patient's own waiting jobs. Everyone's first goes before anyone's second.
    Column("turn", Integer, nullable=False, server_default="0"),
    # The outside host that it will call.
    Column("destination", Text),
    # It has been sent or claimed, and counts against its patient's share until `due_at`.
    Column("leased", Boolean, nullable=False, server_default="0"),
    UniqueConstraint("patient_key", "kind", "once_key"),
    Index(None, "queue", "due_at", sqlite_where=_UNFINISHED, postgresql_where=_UNFINISHED),
    Index(
        None,
        *("queue", "priority", "turn", "created_at"),
        sqlite_where=_UNFINISHED,
        postgresql_where=_UNFINISHED,
    ),
)

_select_jobs = select_fields(jobs, Job)
_any_due_by_queue: Select[*tuple[Any, ...]] = select(
    *(exists().where(jobs.c.queue == q, jobs.c.due_at <= bindparam("now")) for q in Queue)
)
_next_turn = select(func.coalesce(func.max(jobs.c.turn) + 1, 0)).where(
    *(jobs.c[name] == bindparam(name) for name in ("patient_key", "kind", "priority")),
    jobs.c.finished_at.is_(None),
)
# Naming every queue lets the index go straight to the time.
_due_after = jobs.c.queue.in_(list(Queue)) & (jobs.c.due_at > bindparam("time"))
_with_ids = jobs.c.id.in_(bindparam("ids", expanding=True))
_tried_twice = select(jobs.c.id).where(_with_ids, jobs.c.attempts >= 2).order_by(jobs.c.created_at)
_lease = update(jobs).where(_with_ids).values(leased=True, due_at=bindparam("lease_end"))
# A running job whose lease has run out has lost its worker.
_claim = (
    _lease.where((jobs.c.status == JobStatus.QUEUED) | (jobs.c.due_at <= bindparam("now")))
    .values(status=JobStatus.RUNNING, attempts=jobs.c.attempts + 1)
    .returning(*_select_jobs.selected_columns)
)
_delete_attempts = delete(jobs).where(
    _with_ids, tuple_(jobs.c.id, jobs.c.attempts).in_(bindparam("attempts", expanding=True))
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
    priority: Priority = Priority.NORMAL,
    destination: str | None = None,
) -> str:
    """Call it in the transaction that causes the work, so that neither exists without the other."""
    row = _new_row(connection, kind, patient_key, payload or {}, priority)
    row |= {"once_key": once_key, "destination": destination}
    if once_key is None:
        connection.execute(jobs.insert(), row)
        return str(row["id"])
    connection.execute(upsert(connection, jobs).on_conflict_do_nothing(), row)
    identity = {"patient_key": patient_key, "kind": kind, "once_key": once_key}
    return str(connection.scalar(select(jobs.c.id).filter_by(**identity)))


def enqueue_all(
    connection: Connection, kind: JobKind, work: Iterable[tuple[int, dict[str, Any]]]
) -> None:
    """Queue a job for each patient's key and payload, in one statement."""
    if rows := [_new_row(connection, kind, *one, Priority.NORMAL) for one in work]:
        connection.execute(jobs.insert(), rows)


def _new_row(
    connection: Connection,
    kind: JobKind,
    patient_key: int,
    payload: dict[str, Any],
    priority: Priority,
) -> dict[str, Any]:
    queue, created_at = POLICIES[kind].queue, now()
    announce(connection, queue)
    line = {"patient_key": patient_key, "kind": kind, "priority": priority.value}
    return line | {
        "id": new_id(),
        "queue": queue,
        "payload": payload,
        "status": JobStatus.QUEUED,
        "created_at": created_at,
        "due_at": created_at,
        "turn": connection.scalar(_next_turn, line) if QUEUES[queue].patient_share else 0,
    }


def find(connection: Connection, limit: int = 1, **equal: Any) -> list[Job]:
    """Newest first."""
    query = _select_jobs.filter_by(**equal).order_by(jobs.c.created_at.desc()).limit(limit)
    return [Job(*row) for row in connection.execute(query)]


def queues_with_any_due(connection: Connection) -> set[Queue]:
    return set(compress(Queue, connection.execute(_any_due_by_queue, {"now": now()}).one()))


def mark_sent(connection: Connection, ids: Sequence[str]) -> None:
    """They fall due again if no worker claims them within the lease."""
    statement = _lease.values(status=JobStatus.QUEUED)
    connection.execute(statement, {"ids": ids, "lease_end": now() + LEASE_SECONDS})


def claim(connection: Connection, ids: Sequence[str]) -> list[Job]:
    """Those that are neither finished nor running: the broker may deliver an id twice."""
    # Jobs that died beside one that kills its worker must not all return when it does.
    lease_end = now() + LEASE_SECONDS - random.randrange(4)
    rows = connection.execute(_claim, {"ids": ids, "now": now(), "lease_end": lease_end})
    return [Job(*row) for row in rows]


def tried_twice(connection: Connection, ids: Sequence[str]) -> list[str]:
    return list(connection.scalars(_tried_twice, {"ids": ids}))


def extend_leases(connection: Connection, job_ids: Collection[str]) -> None:
    statement = update(jobs).where(jobs.c.id.in_(job_ids), jobs.c.status == JobStatus.RUNNING)
    connection.execute(statement.values(due_at=now() + LEASE_SECONDS))


def report_progress(connection: Connection, job: Job, share_done: float) -> None:
    _change(connection, job, progress=share_done)


def complete(connection: Connection, job: Job, result: dict[str, Any] | None = None) -> None:
    """Call it in the transaction that stores the job's work, so that the work is stored once."""
    if POLICIES[job.kind].keep_when_done:
        _finish(connection, job, status=JobStatus.DONE, progress=1.0, result=result)
    else:
        complete_all(connection, [job])


def complete_all(connection: Connection, batch: Sequence[Job]) -> None:
    """As `complete`, for jobs whose rows are not kept. If one was taken over, none is done."""
    attempts = {"ids": [job.id for job in batch], "attempts": [(j.id, j.attempts) for j in batch]}
    if connection.execute(_delete_attempts, attempts).rowcount < len(batch):
        raise JobTakenOverError


def hand_over(connection: Connection, job: Job, kind: JobKind) -> None:
    """Queue the job's next step under the same id, which the client is watching."""
    step = {"kind": kind, "queue": POLICIES[kind].queue, "progress": 0.5}
    _requeue(connection, job, now(), **step)
    announce(connection, POLICIES[kind].queue)


def fail(connection: Connection, job: Job, error: str) -> None:
    _finish(connection, job, status=JobStatus.FAILED, error=error)


def put_back(connection: Connection, job: Job, time: Instant) -> None:
    """As if this attempt had not been made."""
    _requeue(connection, job, time, attempts=job.attempts - 1)


def retry_at(connection: Connection, job: Job, time: Instant) -> None:
    _requeue(connection, job, time)


def any_due_after(connection: Connection, time: Instant) -> bool:
    return bool(connection.scalar(select(exists().where(_due_after)), {"time": time}))


def bring_forward_those_due_after(connection: Connection, time: Instant) -> None:
    connection.execute(update(jobs).where(_due_after).values(due_at=now()), {"time": time})


def forget_finished_before(connection: Connection, time: Instant) -> None:
    connection.execute(delete(jobs).where(jobs.c.finished_at < time))


def _requeue(connection: Connection, job: Job, time: Instant, **values: Any) -> None:
    _change(connection, job, status=JobStatus.QUEUED, due_at=time, leased=False, **values)


def _finish(connection: Connection, job: Job, **values: Any) -> None:
    _change(connection, job, due_at=None, finished_at=now(), **values)


def _change(connection: Connection, job: Job, **values: Any) -> None:
    statement = update(jobs).filter_by(id=job.id, attempts=job.attempts, finished_at=None)
    if not connection.execute(statement.values(values)).rowcount:
        raise JobTakenOverError
