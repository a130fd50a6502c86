"""Wakes open streams when their patient's state changes, in whichever process that happened."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress

from glycast.api.http.threads import in_thread
from glycast.services.alerts import live
from glycast.storage.engine.database import UNAVAILABLE, Database

_POLL_SECONDS = 0.2
_Counts = Callable[[Database, Collection[int]], dict[int, int]]


class Changes:
    """One query serves all of this process's streams, and none runs while there are none."""

    def __init__(self, db: Database, counts: _Counts = live.change_counts) -> None:
        self._db, self._counts = db, counts
        self._watchers: defaultdict[int, set[asyncio.Event]] = defaultdict(set)
        self._polling: asyncio.Task[None] | None = None

    def watcher_count(self, patient_key: int) -> int:
        return len(self._watchers.get(patient_key, ()))

    @contextmanager
    def watching(self, *patient_keys: int) -> Iterator[asyncio.Event]:
        changed = asyncio.Event()
        for patient_key in patient_keys:
            self._watchers[patient_key].add(changed)
        if self._polling is None or self._polling.done():
            self._polling = asyncio.create_task(self._poll())
        try:
            yield changed
        finally:
            for patient_key in set(patient_keys):
                self._watchers[patient_key].remove(changed)
                if not self._watchers[patient_key]:
                    del self._watchers[patient_key]

    async def _poll(self) -> None:
        seen: dict[int, int] = {}
        while self._watchers:
            with suppress(*UNAVAILABLE):
                counts = await in_thread(self._counts, self._db, list(self._watchers))
                for patient_key, _ in counts.items() - seen.items():
                    for changed in self._watchers.get(patient_key, ()):
                        changed.set()
                seen = counts
            await asyncio.sleep(_POLL_SECONDS)
