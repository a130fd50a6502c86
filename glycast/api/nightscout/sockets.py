"""AAPS's live updates over socket.io: changed documents on /storage, alerts on /alarm.

Each subscription reads what it sends from the database, under its own credential. So it sends
what the REST routes would, whichever process stored it, and ends when that is revoked.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Protocol, TypeAlias

import socketio
from starlette.types import ASGIApp

from glycast.api.changes import Changes
from glycast.api.http.threads import in_thread
from glycast.domain.errors import RefusalError
from glycast.domain.nightscout import Access, Collection
from glycast.services.nightscout import reading, uploaders
from glycast.services.nightscout.feeds import AlarmFeed, Event, StorageFeed
from glycast.storage.engine.database import UNAVAILABLE, Database

MOST_SUBSCRIPTIONS_PER_PATIENT = 50
# Access is checked before anything is sent; this only closes a quiet socket that has lost it.
_RECHECK_SECONDS = 15
_MAX_MESSAGE_BYTES = 16 * 1024
_REFUSED = {"success": False, "message": "Missing or bad accessToken"}


class _Feed(Protocol):
    @property
    def seconds_to_wait(self) -> float | None: ...

    def news(self, access: Access) -> list[Event]: ...


_Opener: TypeAlias = Callable[[Access, dict[str, Any]], Awaitable[tuple[_Feed, dict[str, Any]]]]


class _Subscriptions:
    """Those of one namespace."""

    def __init__(
        self, server: Any, namespace: str, db: Database, changes: Changes, open_feed: _Opener
    ) -> None:
        self._server, self._namespace, self._db = server, namespace, db
        self._changes, self._open_feed = changes, open_feed
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._counts: Counter[int] = Counter()
        self.held: dict[str, tuple[str, Any]] = {}
        server.on("subscribe", self._subscribe, namespace)
        server.on("disconnect", self._end, namespace)

    async def _subscribe(self, sid: str, message: Any = None, *_: Any) -> dict[str, Any]:
        token = message.get("accessToken") if isinstance(message, dict) else None
        try:
            access = await in_thread(uploaders.access_with, self._db, str(token))
        except RefusalError:
            return _REFUSED
        if self._counts[access.patient.key] >= MOST_SUBSCRIPTIONS_PER_PATIENT:
            return {"success": False, "message": "Too many sockets are open for this patient."}
        feed, answer = await self._open_feed(access, message)
        self._end(sid)
        if self._server.manager.is_connected(sid, self._namespace):
            self.held[sid] = str(token), feed
            self._tasks[sid] = asyncio.create_task(self._follow(sid, access.patient.key))
        return {"success": True, **answer}

    def _end(self, sid: str, *_: Any) -> None:
        self.held.pop(sid, None)
        if (task := self._tasks.pop(sid, None)) and task is not asyncio.current_task():
            task.cancel()

    async def _follow(self, sid: str, patient_key: int) -> None:
        token, feed = self.held[sid]

        def news() -> list[Event]:
            return list(feed.news(uploaders.access_with(self._db, token)))

        self._counts[patient_key] += 1
        try:
            with (
                self._changes.watching(patient_key) as changed,
                suppress(RefusalError, *UNAVAILABLE),
            ):
                while True:
                    changed.clear()
                    while events := await in_thread(news):
                        for name, body in events:
                            await self._server.emit(name, body, sid, namespace=self._namespace)
                    wait = _RECHECK_SECONDS if (own := feed.seconds_to_wait) is None else own
                    with suppress(TimeoutError):
                        await asyncio.wait_for(changed.wait(), wait)
        finally:
            self._counts[patient_key] -= 1
        # Closing the transport, not the namespace, makes a client reconnect and catch up.
        transport = self._server.manager.eio_sid_from_sid(sid, self._namespace)
        await self._server.eio.disconnect(transport)


def socket_app(db: Database, alert_changes: Changes) -> ASGIApp:
    # The libraries' errors quote what the client sent.
    silent = logging.getLogger(f"{__name__}.library")
    silent.disabled = True
    # No cookie is used, so a page of another origin has no more than it brings.
    server = socketio.AsyncServer(
        async_mode="asgi",
        cors_allowed_origins="*",
        max_http_buffer_size=_MAX_MESSAGE_BYTES,
        logger=silent,
        engineio_logger=silent,
    )

    async def open_storage(access: Access, message: dict[str, Any]) -> tuple[_Feed, dict[str, Any]]:
        asked = message.get("collections")
        wanted = [c for c in Collection if not isinstance(asked, list) or c.value in asked]
        return await in_thread(StorageFeed, db, access, wanted), {"collections": wanted}

    async def open_alarms(_access: Access, _message: Any) -> tuple[_Feed, dict[str, Any]]:
        return AlarmFeed(db), {"message": "Subscribed for alarms"}

    _Subscriptions(server, "/storage", db, Changes(db, reading.latest_stamps), open_storage)
    alarms = _Subscriptions(server, "/alarm", db, alert_changes, open_alarms)

    async def acknowledge(sid: str, _level: Any, group: Any, snooze_ms: Any = 0, *_: Any) -> None:
        if held := alarms.held.get(sid):
            with suppress(RefusalError):
                access = await in_thread(uploaders.access_with, db, held[0])
                await in_thread(held[1].acknowledge, access, group, snooze_ms)

    server.on("ack", acknowledge, "/alarm")
    # Left unanswered, AAPS's NSClientV1 would upload nothing and say nothing. This makes it warn.
    server.on("authorize", lambda *_: dict.fromkeys(("read", "write", "write_treatment"), False))
    app: ASGIApp = socketio.ASGIApp(server)
    return app
