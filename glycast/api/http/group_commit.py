"""Requests that arrive during one commit share the next, and none is answered before its own."""

import asyncio
from collections import deque
from typing import TypeAlias

from starlette.applications import Starlette

from glycast.api.http.threads import in_thread
from glycast.domain.ingest import Verdict
from glycast.services.timeline.ingest.group_commit import Batch, add_together
from glycast.storage.engine.database import UNAVAILABLE, Database

_Waiting: TypeAlias = tuple[Batch, asyncio.Future[list[Verdict]]]

_MOST_ITEMS_PER_COMMIT = 10_000
# Readings that lie far apart are judged one by one, and this many hold the lock for 0.25 s.
_ITEMS_PER_SLICE = 1000


class GroupCommit:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._lanes: dict[object, tuple[deque[_Waiting], asyncio.Task[None]]] = {}

    async def add(self, batch: Batch) -> list[Verdict]:
        verdicts: list[Verdict] = []
        for start in range(0, len(batch.items), _ITEMS_PER_SLICE):
            items = batch.items[start : start + _ITEMS_PER_SLICE]
            verdicts += await self._add_slice(batch._replace(items=items))
        return verdicts

    async def _add_slice(self, batch: Batch) -> list[Verdict]:
        loop = asyncio.get_running_loop()
        # SQLite has one writer for everyone; PostgreSQL has one for each patient.
        lane = (loop, None if self._db.is_sqlite else batch.patient.key)
        if lane not in self._lanes:
            self._lanes[lane] = deque(), loop.create_task(self._drain(lane))
        done: asyncio.Future[list[Verdict]] = loop.create_future()
        self._lanes[lane][0].append((batch, done))
        return await done

    async def _drain(self, lane: object) -> None:
        waiting = self._lanes[lane][0]
        try:
            while waiting:
                group = [waiting.popleft()]
                size = len(group[0][0].items)
                while (
                    waiting and (size := size + len(waiting[0][0].items)) <= _MOST_ITEMS_PER_COMMIT
                ):
                    group.append(waiting.popleft())
                await self._commit(group)
        finally:
            del self._lanes[lane]

    async def _commit(self, group: list[_Waiting]) -> None:
        try:
            verdicts = await in_thread(add_together, self._db, [batch for batch, _ in group])
        except Exception as error:
            for waiting in group:
                if len(group) > 1 and not isinstance(error, UNAVAILABLE):
                    # One request's fault, such as a patient erased meanwhile, must fail no other.
                    await self._commit([waiting])
                elif not waiting[1].done():
                    waiting[1].set_exception(error)
        else:
            for (_, done), own in zip(group, verdicts, strict=True):
                if not done.done():
                    done.set_result(own)


def group_commit(app: Starlette) -> GroupCommit:
    commits: GroupCommit = app.state.group_commit
    return commits
