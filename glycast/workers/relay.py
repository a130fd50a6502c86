"""Feeds a worker from the jobs table, and vouches for the jobs that it is running."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from glycast.domain.jobs import POLICIES, Job, Queue
from glycast.services import job_runner
from glycast.storage.database import Database
from glycast.storage.jobs import LEASE_SECONDS

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.025
_REPORT_SECONDS = LEASE_SECONDS / 4
# With Redis another worker may get the message, so its slot here is not held for long.
_SLOT_HELD_SECONDS = 0.5


class Relay:
    def __init__(
        self,
        db: Database,
        queue: Queue,
        slots: int,
        send: Callable[[str], object],
        exit_when_idle_seconds: float | None,
    ) -> None:
        self._db, self._queue, self._slots, self._send = db, queue, slots, send
        self._exit_when_idle_seconds = exit_when_idle_seconds
        self._sent_at: dict[str, float] = {}
        self._deadlines: dict[str, float] = {}
        self._last_busy = time.monotonic()
        self._slot_freed = threading.Event()
        self.stopping = False

    def start(self) -> None:
        for step in (self._feed, self._vouch):
            threading.Thread(target=_repeat, args=[step], daemon=True).start()

    @contextmanager
    def running(self, job: Job) -> Iterator[None]:
        self._deadlines[job.id] = time.monotonic() + POLICIES[job.kind].time_limit_seconds
        self._sent_at.pop(job.id, None)
        try:
            yield
        finally:
            self._last_busy = time.monotonic()
            self._deadlines.pop(job.id, None)
            self._slot_freed.set()

    def _feed(self) -> None:
        self._slot_freed.wait(_POLL_SECONDS)
        self._slot_freed.clear()
        now = time.monotonic()
        for job_id, sent_at in list(self._sent_at.items()):
            if now - sent_at > _SLOT_HELD_SECONDS:
                self._sent_at.pop(job_id, None)
        free = self._slots - len(self._sent_at) - len(self._deadlines)
        if self.stopping and free == self._slots:
            # Celery takes seconds to wind down, and nothing is held here that the table lacks.
            os._exit(0)
        if self.stopping or free <= 0:
            return
        for job_id in job_runner.take_due(self._db, self._queue, free):
            self._sent_at[job_id] = self._last_busy = now
            self._send(job_id)
        idle_seconds = 0 if self._deadlines else now - self._last_busy
        if self._exit_when_idle_seconds and idle_seconds > self._exit_when_idle_seconds:
            self.stopping = True

    def _vouch(self) -> None:
        time.sleep(_REPORT_SECONDS)
        deadlines = dict(self._deadlines)
        for job_id, deadline in deadlines.items():
            if time.monotonic() > deadline:
                # A thread cannot be stopped, but the process is restarted and its jobs run again.
                log.error("Job %s passed its time limit; ending this worker", job_id)
                os._exit(1)
        if deadlines:
            job_runner.report_alive(self._db, list(deadlines))


def _repeat(step: Callable[[], None]) -> None:
    while True:
        try:
            step()
        except Exception as error:
            log.warning("The database or broker is unavailable (%s)", type(error).__name__)
            time.sleep(1)
