"""Readings, forecasts and alerts as server-sent events."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import Query, Request
from sse_starlette import EventSourceResponse

from glycast.api.changes import Changes
from glycast.api.http.credentials import presented_credential
from glycast.api.http.dependencies import Caller, Db, GlucoseReadablePatient, authenticated_router
from glycast.api.http.threads import in_thread
from glycast.api.native.alerts.stream_feed import RECHECK_SECONDS, Feed
from glycast.api.native.shared.paging import UnitQuery
from glycast.domain.errors import RateLimitedError, RefusalError
from glycast.domain.glucose import Unit
from glycast.domain.users import User
from glycast.storage.engine.database import UNAVAILABLE

router = authenticated_router("/v1", "alerts")

MOST_STREAMS_PER_PATIENT = 50


@router.get("/patients/{patient_id}/stream", response_class=EventSourceResponse, status_code=200)
async def stream(
    patient: GlucoseReadablePatient,
    request: Request,
    db: Db,
    unit: UnitQuery = Unit.MG_DL,
    followed: Annotated[bool, Query(description="Add the event of `GET /v1/stream`")] = False,
) -> EventSourceResponse:
    """Events named `reading`, `forecast`, `alert`, `delivery` and `changes`.

    The present state comes first, then what changes. It ends when the share is withdrawn or the
    credential revoked.
    """
    feed = Feed(db, await presented_credential(request), unit, patient.id, followed)
    return _events(request.app.state.changes, feed, patient)


@router.get("/stream", response_class=EventSourceResponse, status_code=200)
async def stream_followed(
    caller: Caller, request: Request, db: Db, unit: UnitQuery = Unit.MG_DL
) -> EventSourceResponse:
    """Events named `followed`: every alert that waits for the caller, whoever it is about."""
    feed = Feed(db, await presented_credential(request), unit, None, with_followed=True)
    return _events(request.app.state.changes, feed, caller)


def _events(changes: Changes, feed: Feed, counted_for: User) -> EventSourceResponse:
    if changes.watcher_count(counted_for.key) >= MOST_STREAMS_PER_PATIENT:
        raise RateLimitedError("Too many streams are open for this person.", RECHECK_SECONDS)

    async def events() -> AsyncIterator[dict[str, str]]:
        with suppress(RefusalError, *UNAVAILABLE):
            while True:
                # Whom the caller follows may change, and then so does whom the stream watches.
                keys = feed.followed_keys
                with changes.watching(counted_for.key, *keys) as changed:
                    while True:
                        changed.clear()
                        for event in await in_thread(feed.news):
                            yield event
                        if feed.followed_keys != keys:
                            break
                        with suppress(TimeoutError):
                            await asyncio.wait_for(changed.wait(), RECHECK_SECONDS)

    return EventSourceResponse(events(), send_timeout=RECHECK_SECONDS)
