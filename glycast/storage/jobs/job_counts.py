"""The queue of record in counts, which name no patient."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, func, select

from glycast.domain.jobs import JobKind, JobStatus, Queue
from glycast.domain.time import Instant
from glycast.storage.jobs.jobs import jobs


@dataclass(frozen=True, slots=True)
class QueueCounts:
    queue: Queue
    waiting: int = 0
    running: int = 0
    failed: int = 0
    # When the longest-waiting job was made.
    waiting_since: Instant | None = None


@dataclass(frozen=True, slots=True)
class TrainingCounts:
    waiting: int
    running: int
    failed: int
    finished: int
    promoted: int
    too_little_data: int


_waiting, _running, _failed, _done = (
    jobs.c.status == status
    for status in (JobStatus.QUEUED, JobStatus.RUNNING, JobStatus.FAILED, JobStatus.DONE)
)
_by_status = [func.count().filter(status) for status in (_waiting, _running, _failed)]


def by_queue(connection: Connection, failed_since: Instant) -> list[QueueCounts]:
    """Every queue, the idle ones too."""
    query: Select[*tuple[Any, ...]] = (
        select(jobs.c.queue, *_by_status, func.min(jobs.c.created_at).filter(_waiting))
        .where(jobs.c.finished_at.is_(None) | (jobs.c.finished_at >= failed_since))
        .group_by(jobs.c.queue)
    )
    busy = {row.queue: QueueCounts(*row) for row in connection.execute(query)}
    return [busy.get(queue, QueueCounts(queue)) for queue in Queue]


def of_trainings(connection: Connection, once_key: str) -> TrainingCounts:
    promoted = jobs.c.result["promoted"].as_boolean()
    # A training that went ahead says how many days it had.
    untrained = _done & jobs.c.result["training_days"].as_float().is_(None)
    counts: list[Any] = [
        *_by_status,
        *(func.count().filter(c) for c in (_done, promoted, untrained)),
    ]
    query: Select[*tuple[Any, ...]] = select(*counts)
    query = query.where(jobs.c.kind == JobKind.TRAIN, jobs.c.once_key == once_key)
    return TrainingCounts(*connection.execute(query).one())
