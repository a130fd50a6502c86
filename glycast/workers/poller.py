"""Takes jobs straight from the table: with no broker, and always for the live queues."""

import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor

from glycast.domain.jobs import QUEUES, Job, Queue
from glycast.services.jobs import job_runner
from glycast.storage.engine.database import Database
from glycast.workers.runner import Runner
from glycast.workers.timers import repeat


class Poller:
    """Claims only as many jobs as it has free threads for, so the rest stay for other workers."""

    def __init__(
        self,
        db: Database,
        runner: Runner,
        queues: Collection[Queue],
        exit_when_idle_seconds: float | None = None,
        is_needed: Callable[[], bool] = lambda: True,
    ) -> None:
        self._db, self._runner, self._queues = db, runner, set(queues)
        self._idle_limit_seconds = exit_when_idle_seconds or float("inf")
        self._is_needed = is_needed
        self._threads = ThreadPoolExecutor(sum(QUEUES[queue].threads for queue in queues), "job")
        self._lock = threading.Lock()
        self._busy_threads: Counter[Queue] = Counter()
        self._is_stopping = False
        self._last_busy = self.last_polled = time.monotonic()
        self._gathering_until = dict.fromkeys(queues, 0.0)
        # Someone is watching the screen for a draft.
        self._wake = repeat(self._poll, 0.025 if Queue.MEALS in queues else 0.1)
        db.listeners.append(self._wake_if_ours)

    def stop(self) -> None:
        """Takes no more jobs, and ends the process once those under way are done."""
        self._is_stopping = True

    def _wake_if_ours(self, queues: set[str]) -> None:
        if queues & self._queues:
            self._wake()

    def _poll(self) -> None:
        is_idle = time.monotonic() - self._last_busy > self._idle_limit_seconds
        if (self._is_stopping or is_idle) and not self._busy_threads.total():
            # Nothing is held here that the table lacks, so there is nothing to wind down.
            os._exit(0)
        if not self._is_stopping and self._is_needed():
            for queue in job_runner.due_queues(self._db) & self._queues:
                if self._gathering_until[queue] <= time.monotonic():
                    self._fill(queue)
        self.last_polled = time.monotonic()

    def _fill(self, queue: Queue) -> None:
        policy = QUEUES[queue]
        if room := (policy.threads - self._busy_threads[queue]) * policy.batch_size:
            claimed = job_runner.claim_due(self._db, queue, room)
            if len(claimed) < room and not _has_a_retry(claimed):
                self._gathering_until[queue] = time.monotonic() + policy.gather_seconds
            for start in range(0, len(claimed), policy.batch_size):
                with self._lock:
                    self._busy_threads[queue] += 1
                self._threads.submit(self._run, queue, claimed[start : start + policy.batch_size])

    def _run(self, queue: Queue, batch: list[Job]) -> None:
        self._runner.run(batch)
        with self._lock:
            self._last_busy = time.monotonic()
            self._busy_threads[queue] -= 1
        if len(batch) == QUEUES[queue].batch_size or _has_a_retry(batch):
            self._wake()


def _has_a_retry(batch: list[Job]) -> bool:
    """A retry may have been claimed alone, with others waiting behind it."""
    return any(job.attempts > 1 for job in batch)
