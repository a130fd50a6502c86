"""Feeds a worker from the jobs table, and vouches for the jobs that it is running."""

import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from glycast.domain.jobs import POLICIES, Job, Queue
from glycast.services.jobs import job_runner
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.storage.jobs.jobs import LEASE_SECONDS
from glycast.workers.health import report_well

log = logging.getLogger(__name__)

_REPORT_SECONDS = LEASE_SECONDS / 4
# An alert must not wait for a broker that is down or has lost its message.
_DELIVERY_SECONDS = 0.5
_BROKER_REST_SECONDS = 10


class _Slot(NamedTuple):
    queue: Queue
    until: float


class Relay:
    """Takes only as many jobs as it has free threads for, so the rest stay for other workers."""

    def __init__(
        self,
        db: Database,
        settings: Settings,
        slots: Mapping[Queue, int],
        send: Callable[[str], object],
        exit_when_idle_seconds: float | None,
    ) -> None:
        self._db, self._settings, self._slots, self._send = db, settings, slots, send
        self._idle_limit_seconds = exit_when_idle_seconds or float("inf")
        # Someone is watching the screen for a draft; elsewhere, idling cheaply matters more.
        self._poll_seconds = 0.025 if Queue.MEALS in slots else 0.1
        self._lock = threading.Lock()
        self._sent: dict[str, _Slot] = {}
        self._taken: Counter[Queue] = Counter()
        self._deadlines: dict[tuple[str, int], float] = {}
        self._last_busy = self._last_polled = self._broker_rests_until = time.monotonic()
        self._slot_freed = threading.Event()
        self.stopping = False

    def start(self) -> None:
        for step in (self._feed, self._vouch):
            threading.Thread(target=_repeat, args=[step], daemon=True).start()

    def receive(self, job_id: str) -> None:
        """Runs a job that was sent from here, unless its message came too late."""
        if slot := self._sent.pop(job_id, None):
            self._run(job_id, slot.queue)

    def _run(self, job_id: str, queue: Queue) -> None:
        try:
            if job := job_runner.claim(self._db, job_id):
                self._attempt(job)
        except Exception:
            log.exception("A job could not be recorded; it falls due again")
        finally:
            with self._lock:
                self._last_busy = time.monotonic()
                self._taken[queue] -= 1
            self._slot_freed.set()

    def _attempt(self, job: Job) -> None:
        attempt = job.id, job.attempts
        self._deadlines[attempt] = time.monotonic() + POLICIES[job.kind].time_limit_seconds
        try:
            job_runner.attempt(self._db, self._settings, job)
        finally:
            del self._deadlines[attempt]

    def _feed(self) -> None:
        self._slot_freed.wait(self._poll_seconds)
        self._slot_freed.clear()
        self._run_undelivered()
        is_idle = time.monotonic() - self._last_busy > self._idle_limit_seconds
        if not self._taken.total() and (self.stopping or is_idle):
            # Celery takes seconds to wind down, and nothing is held here that the table lacks.
            os._exit(0)
        if self.stopping:
            return
        for queue in job_runner.due_queues(self._db) & self._slots.keys():
            if (free := self._slots[queue] - self._taken[queue]) > 0:
                for job_id in job_runner.take_due(self._db, queue, free):
                    self._dispatch(job_id, queue)
        self._last_polled = time.monotonic()

    def _dispatch(self, job_id: str, queue: Queue) -> None:
        if job_id in self._sent:
            return
        with self._lock:
            self._taken[queue] += 1
        self._sent[job_id] = _Slot(queue, time.monotonic() + _DELIVERY_SECONDS)
        if time.monotonic() < self._broker_rests_until:
            self._run_without_broker(job_id)
            return
        try:
            self._send(job_id)
        except Exception as error:
            log.warning("The broker is unavailable (%s)", type(error).__name__)
            self._broker_rests_until = time.monotonic() + _BROKER_REST_SECONDS
            self._run_without_broker(job_id)

    def _run_undelivered(self) -> None:
        for job_id, slot in list(self._sent.items()):
            if slot.until < time.monotonic():
                self._broker_rests_until = time.monotonic() + _BROKER_REST_SECONDS
                self._run_without_broker(job_id)

    def _run_without_broker(self, job_id: str) -> None:
        if slot := self._sent.pop(job_id, None):
            threading.Thread(target=self._run, args=[job_id, slot.queue], daemon=True).start()

    def _vouch(self) -> None:
        time.sleep(_REPORT_SECONDS)
        deadlines = dict(self._deadlines)
        for (job_id, _), deadline in deadlines.items():
            if deadline < time.monotonic():
                # A thread cannot be stopped, but the process is restarted and its jobs run again.
                log.error("Job %s passed its time limit; ending this worker", job_id)
                os._exit(1)
        if deadlines:
            job_runner.report_alive(self._db, [job_id for job_id, _ in deadlines])
        if time.monotonic() - self._last_polled < _REPORT_SECONDS:
            report_well(self._settings)


def _repeat(step: Callable[[], None]) -> None:
    while True:
        try:
            step()
        except Exception as error:
            log.warning("The database is unavailable (%s)", type(error).__name__)
            time.sleep(1)
