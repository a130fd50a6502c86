"""The workers of `glycast serve`, as child processes."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import NamedTuple

from glycast.domain.jobs import Queue
from glycast.domain.time import DAY, MINUTE
from glycast.services.jobs import job_runner
from glycast.storage.engine.database import UNAVAILABLE, Database

log = logging.getLogger(__name__)


class _Worker(NamedTuple):
    queues: tuple[Queue, ...]
    # It starts when there is work and ends when idle, so that torch holds no memory between jobs.
    idle_seconds: int | None = None

    def __str__(self) -> str:
        return self.queues[0]


_ALWAYS_ON = _Worker((Queue.ALERTS, Queue.NOTIFICATIONS, Queue.FORECASTS))
_WORKERS = (
    _ALWAYS_ON,
    # Meals are hours apart, and a cold start takes seconds.
    _Worker((Queue.MEALS, Queue.LLM), DAY),
    _Worker((Queue.SPEECH,), 10 * MINUTE),
    _Worker((Queue.TRAINING,), 30),
    _Worker((Queue.IMPORTS,), 10),
)
_POLL_SECONDS = 0.25
_RESTART_SECONDS = 1
_GRACE_SECONDS = 5


class Supervisor:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._children: dict[_Worker, subprocess.Popen[bytes]] = {}
        self._started_at = dict.fromkeys(_WORKERS, float("-inf"))
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """A job that outlasts the grace is cut short, and runs again after the next start."""
        self._stopping.set()
        self._thread.join()
        for child in self._children.values():
            child.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for child in self._children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(0, deadline - time.monotonic()))
            child.kill()
            child.communicate()

    def _watch(self) -> None:
        while not self._stopping.wait(_POLL_SECONDS):
            try:
                due = job_runner.due_queues(self._db)
                for worker in _WORKERS:
                    is_wanted = worker is _ALWAYS_ON or due.intersection(worker.queues)
                    if not self._is_running(worker) and is_wanted:
                        self._spawn(worker)
            except (OSError, *UNAVAILABLE) as error:
                log.warning("Cannot look after the workers (%s)", type(error).__name__)
                self._stopping.wait(_RESTART_SECONDS)

    def _is_running(self, worker: _Worker) -> bool:
        child = self._children.get(worker)
        if child and child.poll() is not None:
            self._children.pop(worker).communicate()
            if child.returncode:
                log.warning("The %s worker ended with status %d", worker, child.returncode)
        return worker in self._children

    def _spawn(self, worker: _Worker) -> None:
        if time.monotonic() - self._started_at[worker] < _RESTART_SECONDS:
            return
        # -P: a folder named glycast in the working directory must not be imported.
        command = [sys.executable, "-P", "-m", "glycast", "worker", *worker.queues, "--supervised"]
        if worker.idle_seconds:
            command += ["--exit-when-idle", str(worker.idle_seconds)]
        else:
            command += ["--beat"]
        self._started_at[worker] = time.monotonic()
        self._children[worker] = subprocess.Popen(command, stdin=subprocess.PIPE)


def end_with_supervisor() -> None:
    """For a child: its standard input closes when the supervisor dies, even by `kill -9`."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()
