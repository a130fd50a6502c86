"""A Celery worker on one shared queue."""

import os
import socket
import time
from collections.abc import Callable
from typing import Any

from celery import Celery, signals

from glycast.domain.jobs import BROKERED_QUEUES, QUEUES, Queue
from glycast.services.jobs import job_runner
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.workers import timers
from glycast.workers.celery_app import RUN_JOB, TICK, TICK_QUEUE, celery_app
from glycast.workers.publisher import Publisher
from glycast.workers.runner import Runner

# Celery's loop sends a thread's acknowledgement only when it next wakes, and takes no new job
# until then. Left alone it would sleep for a second or two.
_WAKE_SECONDS = 0.05
_BROKER_AWAY_AFTER_SECONDS = 3


class Consumer:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db = db
        self._app: Celery = celery_app(settings)
        self._publisher = Publisher(self._app, db)
        self._last_connected, self._is_stopping = time.monotonic(), False

    def is_broker_away(self) -> bool:
        silent_seconds = time.monotonic() - self._last_connected
        return silent_seconds > _BROKER_AWAY_AFTER_SECONDS and not self._is_stopping

    def sweep(self) -> None:
        self._publisher.publish(BROKERED_QUEUES)

    def consume_jobs(self, queue: Queue, runner: Runner) -> None:
        def run_job(job_id: str) -> None:
            job = job_runner.claim(self._db, job_id)
            self._publisher.publish([queue])
            if job:
                runner.run([job])
                self._publisher.publish([queue])

        self._consume(queue.value, RUN_JOB, run_job, QUEUES[queue].threads)

    def consume_ticks(self, tick: Callable[[], None]) -> None:
        self._consume(TICK_QUEUE, TICK, tick, threads=1)

    def _consume(self, queue: str, task_name: str, task: Callable[..., None], threads: int) -> None:
        def run(*arguments: str) -> None:
            # Celery would log an exception's message.
            timers.attempt(lambda: task(*arguments))

        def note_connected() -> None:
            self._last_connected = time.monotonic()

        def keep_awake(sender: Any, **_: object) -> None:
            # The timer runs inside the loop that reads the broker, so it stops with the broker.
            sender.timer.call_repeatedly(_WAKE_SECONDS, note_connected)

        def note_stopping(**_: object) -> None:
            self._is_stopping = True

        signals.worker_shutting_down.connect(note_stopping, weak=False)
        self._app.task(name=task_name)(run)
        signals.worker_ready.connect(keep_awake, weak=False)
        self._app.Worker(
            hostname=f"{queue}.{os.getpid()}@{socket.gethostname()}",
            queues=[queue],
            # Forking after torch has started its own threads hangs.
            pool="threads",
            concurrency=threads,
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
