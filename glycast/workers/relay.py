"""Feeds a worker from the jobs table, and vouches for the jobs that it is running."""

import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from glycast.domain.jobs import POLICIES, Job, Queue
from glycast.services import job_runner
from glycast.storage.database import Database
from glycast.storage.jobs import LEASE_SECONDS

log = logging.getLogger(__name__)

_REPORT_SECONDS = LEASE_SECONDS / 4
# With Redis another worker may get the message, so its slot here is not held for long.
_SLOT_HELD_SECONDS = 0.5


class _Slot(NamedTuple):
    queue: Queue
    until: float


class Relay:
    def __init__(
        self,
        db: Database,
        slots: Mapping[Queue, int],
        send: Callable[[Queue, str], object],
        poll_seconds: float,
        exit_when_idle_seconds: float | None,
    ) -> None:
        self._db, self._slots, self._send = db, slots, send
        self._poll_seconds, self._exit_when_idle_seconds = poll_seconds, exit_when_idle_seconds
        self._sent: dict[str, _Slot] = {}
        self._running: dict[tuple[str, int], _Slot] = {}
        self._last_busy = time.monotonic()
        self._slot_freed = threading.Event()
        self.stopping = False

    def start(self) -> None:
        for step in (self._feed, self._vouch):
            threading.Thread(target=_repeat, args=[step], daemon=True).start()

    @contextmanager
    def running(self, job: Job) -> Iterator[None]:
        policy, attempt = POLICIES[job.kind], (job.id, job.attempts)
        self._running[attempt] = _Slot(policy.queue, time.monotonic() + policy.time_limit_seconds)
        self._sent.pop(job.id, None)
        try:
            yield
        finally:
            self._last_busy = time.monotonic()
            del self._running[attempt]
            self._slot_freed.set()

    def _feed(self) -> None:
        self._slot_freed.wait(self._poll_seconds)
        self._slot_freed.clear()
        taken = self._slots_taken()
        idle_limit = self._exit_when_idle_seconds or float("inf")
        if not taken and (self.stopping or time.monotonic() - self._last_busy > idle_limit):
            # Celery takes seconds to wind down, and nothing is held here that the table lacks.
            os._exit(0)
        if self.stopping:
            return
        for queue in job_runner.due_queues(self._db) & self._slots.keys():
            if (free := self._slots[queue] - taken[queue]) > 0:
                for job_id in job_runner.take_due(self._db, queue, free):
                    self._sent[job_id] = _Slot(queue, time.monotonic() + _SLOT_HELD_SECONDS)
                    self._send(queue, job_id)

    def _slots_taken(self) -> Counter[Queue]:
        for job_id, slot in list(self._sent.items()):
            if slot.until < time.monotonic():
                self._sent.pop(job_id, None)
        return Counter(slot.queue for slot in [*self._sent.values(), *self._running.values()])

    def _vouch(self) -> None:
        time.sleep(_REPORT_SECONDS)
        running = {job_id: slot for (job_id, _), slot in list(self._running.items())}
        for job_id, slot in running.items():
            if slot.until < time.monotonic():
                # A thread cannot be stopped, but the process is restarted and its jobs run again.
                log.error("Job %s passed its time limit; ending this worker", job_id)
                os._exit(1)
        if running:
            job_runner.report_alive(self._db, list(running))


def _repeat(step: Callable[[], None]) -> None:
    while True:
        try:
            step()
        except Exception as error:
            log.warning("The database or broker is unavailable (%s)", type(error).__name__)
            time.sleep(1)
