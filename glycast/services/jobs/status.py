"""How the background work is going, for whoever runs the service."""

from dataclasses import dataclass

from glycast.domain.time import DAY, format_time, now
from glycast.storage.engine.database import Database
from glycast.storage.jobs import job_counts
from glycast.storage.jobs.job_counts import QueueCounts, TrainingCounts


@dataclass(frozen=True, slots=True)
class Status:
    queues: list[QueueCounts]
    night: str
    training: TrainingCounts


def current(db: Database) -> Status:
    night = format_time(now())[:10]
    with db.read() as connection:
        queues = job_counts.by_queue(connection, failed_since=now() - DAY)
        return Status(queues, night, job_counts.of_trainings(connection, f"night:{night}"))
