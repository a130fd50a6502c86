"""The workers of `glycast serve`, as child processes."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

from glycast.domain.jobs import Queue
from glycast.domain.time import MINUTE
from glycast.services import job_runner
from glycast.storage.database import UNAVAILABLE, Database

log = logging.getLogger(__name__)

# These start when there is work and end when idle, so that torch holds no memory between jobs.
_IDLE_SECONDS = {Queue.MEALS: 30 * MINUTE, Queue.SPEECH: 10 * MINUTE, Queue.TRAINING: 30}
_POLL_SECONDS = 0.1
_RESTART_SECONDS = 1
_GRACE_SECONDS = 5


class Supervisor:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._children: dict[Queue, subprocess.Popen[bytes]] = {}
        self._started_at = dict.fromkeys(Queue, float("-inf"))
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
            for queue in Queue:
                try:
                    if not self._is_running(queue) and self._is_wanted(queue):
                        self._spawn(queue)
                except (OSError, *UNAVAILABLE) as error:
                    log.warning("Cannot start the %s worker (%s)", queue, type(error).__name__)
                    self._stopping.wait(_RESTART_SECONDS)

    def _is_running(self, queue: Queue) -> bool:
        child = self._children.get(queue)
        if child and child.poll() is not None:
            self._children.pop(queue).communicate()
            if child.returncode:
                log.warning("The %s worker ended with status %d", queue, child.returncode)
        return queue in self._children

    def _is_wanted(self, queue: Queue) -> bool:
        if time.monotonic() - self._started_at[queue] < _RESTART_SECONDS:
            return False
        return queue not in _IDLE_SECONDS or job_runner.has_due(self._db, queue)

    def _spawn(self, queue: Queue) -> None:
        # -P: a folder named glycast in the working directory must not be imported.
        command = [sys.executable, "-P", "-m", "glycast", "worker", queue.value, "--supervised"]
        if queue in _IDLE_SECONDS:
            command += ["--exit-when-idle", str(_IDLE_SECONDS[queue])]
        if queue is Queue.LIVE:
            command += ["--beat"]
        self._started_at[queue] = time.monotonic()
        self._children[queue] = subprocess.Popen(command, stdin=subprocess.PIPE)


def end_with_supervisor() -> None:
    """For a child: its standard input closes when the supervisor dies, even by `kill -9`."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()
