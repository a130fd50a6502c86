"""Runs one job in this process, so that a command needs no server."""

import threading
import time
from collections.abc import Iterator

from glycast.domain.jobs import Job, JobStatus
from glycast.domain.users import Patient
from glycast.services.jobs import job_runner, jobs
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.workers.runner import Runner

_POLL_SECONDS = 0.2


def follow(db: Database, settings: Settings, patient: Patient, job_id: str) -> Iterator[Job]:
    """The job's state every so often, until it has ended. A server's worker may get to it first."""
    runner = Runner(db, settings)
    attempt: threading.Thread | None = None
    while True:
        job = jobs.own_job(db, patient, job_id)
        yield job
        if job.status in (JobStatus.DONE, JobStatus.FAILED):
            return
        if attempt and attempt.is_alive():
            attempt.join(_POLL_SECONDS)
        elif claimed := job_runner.claim(db, job_id):
            attempt = threading.Thread(target=runner.run, args=[[claimed]], daemon=True)
            attempt.start()
        else:
            time.sleep(_POLL_SECONDS)
