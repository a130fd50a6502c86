"""Runs claimed jobs, renewing their leases and holding them to their time limits.

Celery's task, the poller and `glycast import` all run their jobs through here.
"""

import logging
import os
import time
from collections.abc import Sequence

from glycast.domain.jobs import POLICIES, Job
from glycast.services.jobs import job_runner
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.storage.jobs.jobs import LEASE_SECONDS
from glycast.workers.timers import repeat

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._settings = db, settings
        # By job and attempt: after a lease has run out, two attempts can be here at once.
        self._deadlines: dict[tuple[str, int], float] = {}
        repeat(self._renew_leases, LEASE_SECONDS / 4)

    def run(self, claimed: Sequence[Job]) -> None:
        started = time.monotonic()
        deadlines = {
            (job.id, job.attempts): started + POLICIES[job.kind].time_limit_seconds
            for job in claimed
        }
        self._deadlines.update(deadlines)
        try:
            job_runner.attempt_all(self._db, self._settings, claimed)
        except Exception:
            log.exception("A job could not be recorded; it falls due again")
        finally:
            for attempt in deadlines:
                self._deadlines.pop(attempt, None)

    def _renew_leases(self) -> None:
        deadlines = dict(self._deadlines)
        for (job_id, _), deadline in deadlines.items():
            if deadline < time.monotonic():
                # A thread cannot be stopped, but the process is restarted and its jobs run again.
                log.error("Job %s passed its time limit; ending this worker", job_id)
                os._exit(1)
        if deadlines:
            job_runner.renew_leases(self._db, [job_id for job_id, _ in deadlines])
