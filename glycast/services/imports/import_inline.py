"""Running an import's job in this process, so that a command needs no server."""

import threading
import time
from collections.abc import Iterator

from glycast.domain.jobs import Job, JobStatus, Queue
from glycast.domain.users import Patient
from glycast.services.jobs import job_runner, jobs
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.storage.jobs.jobs import LEASE_SECONDS

_POLL_SECONDS = 0.2


def follow(db: Database, settings: Settings, patient: Patient, job_id: str) -> Iterator[Job]:
    """The job's state every so often, until it has ended. A server's worker may get to it first."""
    attempt: threading.Thread | None = None
    renew_at = 0.0
    while True:
        job = jobs.own_job(db, patient, job_id)
        yield job
        if job.status in (JobStatus.DONE, JobStatus.FAILED):
            return
        if attempt and attempt.is_alive():
            if time.monotonic() > renew_at:
                job_runner.report_alive(db, [job_id])
                renew_at = time.monotonic() + LEASE_SECONDS / 4
            attempt.join(_POLL_SECONDS)
        elif claimed := job_runner.claim(db, job_id):
            arguments = (db, settings, claimed)
            attempt = threading.Thread(target=job_runner.attempt, args=arguments, daemon=True)
            attempt.start()
        else:
            time.sleep(_POLL_SECONDS)
            # If the process that had it was killed, this frees it once its lease has run out.
            if job.status is JobStatus.RUNNING and Queue.IMPORTS in job_runner.due_queues(db):
                job_runner.take_due(db, Queue.IMPORTS, limit=100)
