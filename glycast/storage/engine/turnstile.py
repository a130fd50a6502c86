"""Fair turns at SQLite's one write lock.

A long write goes in slices, but left alone it takes the lock again before any waiter wakes. So
whoever waits for the lock holds a gate meanwhile, and the next slice has to wait at that gate.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import exc

from glycast.storage.engine.sqlite import BUSY_SECONDS


class Turnstile:
    def __init__(self, database_file: Path) -> None:
        self._thread_gate, self._writing = threading.Lock(), threading.Lock()
        self._process_gate = FileLock(
            f"{database_file}-turn", BUSY_SECONDS, 0o600, thread_local=False, poll_interval=0.002
        )

    @contextmanager
    def among_threads(self) -> Iterator[None]:
        """Hold it for the transaction. Threads wake from it at once; in SQLite they would sleep."""
        with self._thread_gate:
            self._writing.acquire()
        try:
            yield
        finally:
            self._writing.release()

    @contextmanager
    def among_processes(self) -> Iterator[None]:
        """Hold it until the transaction has begun."""
        try:
            with self._process_gate:
                yield
        except (Timeout, OSError) as error:
            raise exc.OperationalError(None, None, error) from None
