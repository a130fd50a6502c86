"""Workers as child processes: those of `glycast serve`, or one for each Celery queue."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from glycast.domain.jobs import BROKERED_QUEUES, LIVE_QUEUES, Queue
from glycast.domain.time import DAY, MINUTE
from glycast.services.jobs import job_runner
from glycast.storage.engine.database import UNAVAILABLE, Database

log = logging.getLogger(__name__)


class Child(NamedTuple):
    queues: tuple[Queue, ...]
    # It starts when there is work and ends when idle, so that torch holds no memory between jobs.
    idle_seconds: int | None = None
    with_schedule: bool = False

    def __str__(self) -> str:
        return self.queues[0]


EMBEDDED_CHILDREN = (
    Child(LIVE_QUEUES, with_schedule=True),
    # Meals are hours apart, and a cold start takes seconds.
    Child((Queue.MEALS, Queue.LLM), DAY),
    Child((Queue.SPEECH,), 10 * MINUTE),
    Child((Queue.PHOTOS,), 10 * MINUTE),
    Child((Queue.TRAINING,), 30),
    Child((Queue.IMPORTS,), 10),
)
_POLL_SECONDS = 0.25
_RESTART_SECONDS = 1
_GRACE_SECONDS = 5


def celery_children(queues: Collection[Queue], with_schedule: bool = False) -> list[Child]:
    """A Celery worker has one pool of threads, so each queue needs its own to keep its size."""
    live = tuple(queue for queue in LIVE_QUEUES if queue in queues)
    brokered = [Child((queue,)) for queue in BROKERED_QUEUES if queue in queues]
    return [Child(live, with_schedule=with_schedule), *brokered] if live else brokered


class Supervisor:
    def __init__(self, db: Database, wanted: Sequence[Child]) -> None:
        self._db, self._wanted = db, wanted
        self._processes: dict[Child, subprocess.Popen[bytes]] = {}
        self._started_at = dict.fromkeys(wanted, float("-inf"))
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """A job that outlasts the grace is cut short, and runs again after the next start."""
        self._stopping.set()
        self._thread.join()
        for process in self._processes.values():
            process.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for process in self._processes.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
            process.kill()
            process.communicate()

    def run_until_stopped(self) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        self.start()
        with suppress(KeyboardInterrupt):
            threading.Event().wait()
        self.stop()

    def _watch(self) -> None:
        while not self._stopping.wait(_POLL_SECONDS):
            try:
                ended = [child for child in self._wanted if not self._is_running(child)]
                due = job_runner.due_queues(self._db) if ended else set()
                for child in ended:
                    if child.idle_seconds is None or due.intersection(child.queues):
                        self._spawn(child)
            except (OSError, *UNAVAILABLE) as error:
                log.warning("Cannot look after the workers (%s)", type(error).__name__)
                self._stopping.wait(_RESTART_SECONDS)

    def _is_running(self, child: Child) -> bool:
        process = self._processes.get(child)
        if process and process.poll() is not None:
            self._processes.pop(child).communicate()
            if process.returncode:
                log.warning("The %s worker ended with status %d", child, process.returncode)
        return child in self._processes

    def _spawn(self, child: Child) -> None:
        if time.monotonic() - self._started_at[child] < _RESTART_SECONDS:
            return
        # -P: a folder named glycast in the working directory must not be imported.
        command = [sys.executable, "-P", "-m", "glycast", "worker", *child.queues, "--supervised"]
        command += ["--exit-when-idle", str(child.idle_seconds)] if child.idle_seconds else []
        command += ["--schedule"] if child.with_schedule else []
        self._started_at[child] = time.monotonic()
        self._processes[child] = subprocess.Popen(command, stdin=subprocess.PIPE)


def end_with_supervisor() -> None:
    """For a child: its standard input closes when the supervisor dies, even by `kill -9`."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()
