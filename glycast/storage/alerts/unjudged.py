"""Uploads that wait to be judged. Each is a job, whose row goes once it is done."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam

from glycast.domain.jobs import Job, JobKind, JobStatus
from glycast.storage.engine.schema import select_fields
from glycast.storage.jobs.jobs import jobs

_earlier = select_fields(jobs, Job).where(
    jobs.c.patient_key.in_(bindparam("keys", expanding=True)),
    jobs.c.kind == JobKind.ALERT,
    jobs.c.status != JobStatus.FAILED,
    jobs.c.created_at < bindparam("before"),
    jobs.c.id.not_in(bindparam("ids", expanding=True)),
)


def before(connection: Connection, batch: Sequence[Job]) -> list[Job]:
    """The same patients' other jobs that are older than the batch's newest."""
    asked = {
        "keys": list({job.patient_key for job in batch}),
        "before": max((job.created_at for job in batch), default=0),
        "ids": [job.id for job in batch],
    }
    return [Job(*row) for row in connection.execute(_earlier, asked)]
