"""A patient's newest reading, forecast and alerts, as server-sent events."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from fastapi import Request
from pydantic import BaseModel, Field
from sse_starlette import EventSourceResponse

from glycast.access import access
from glycast.api.changes import Changes
from glycast.api.http.credentials import presented_credential
from glycast.api.http.dependencies import Db, GlucoseReadablePatient, patient_router
from glycast.api.http.threads import in_thread
from glycast.api.native.alerts import alerts
from glycast.api.native.forecasts import forecasts
from glycast.api.native.shared.fields import TimeOut
from glycast.api.native.shared.paging import UnitQuery
from glycast.domain.errors import RateLimitedError, RefusalError
from glycast.domain.glucose import Unit
from glycast.domain.sharing import Scope
from glycast.domain.time import now
from glycast.services.accounts import logins
from glycast.services.alerts import channels, live
from glycast.storage.accounts.credentials import CredentialKind
from glycast.storage.engine.database import UNAVAILABLE, Database

router = patient_router("alerts")

MOST_STREAMS_PER_PATIENT = 50
# Access is checked before anything is sent; this only closes a quiet stream that has lost it.
_RECHECK_SECONDS = 15


class CurrentReading(BaseModel):
    time: TimeOut
    value: float
    rate: float | None = Field(description="In `unit` a minute, over the last 15 minutes")
    unit: Unit


class Delivery(BaseModel):
    warning: str | None


class _Feed:
    """What one stream has been told, and what is new to it."""

    def __init__(
        self, db: Database, credential: tuple[CredentialKind, str], patient_id: str, unit: Unit
    ) -> None:
        self._db, self._credential, self._patient_id, self._unit = db, credential, patient_id, unit
        self._told: dict[tuple[str, str], str] = {}
        self._followed: list[str] = []
        self._since = now()

    def news(self) -> list[dict[str, str]]:
        state = {key: body.model_dump_json() for key, body in self._state().items()}
        told, self._told = self._told, state
        return [
            {"event": key[0], "data": data} for key, data in state.items() if told.get(key) != data
        ]

    def _state(self) -> dict[tuple[str, str], BaseModel]:
        caller, unit = logins.caller_with(self._db, *self._credential), self._unit
        patient = access.check(self._db, caller, self._patient_id, Scope.GLUCOSE)
        # An alert is stamped before its commit, so each look overlaps the one before.
        next_since = max(self._since, now() - 2 * _RECHECK_SECONDS)
        state = live.state(self._db, patient, self._since, self._followed)
        self._since = next_since
        self._followed = [one.id for one in state.alerts if not one.ended_at or one.repeat_at]
        parts: dict[tuple[str, str], BaseModel] = {
            ("alert", alert.id): alerts.shown(alert, patient, unit) for alert in state.alerts
        }
        if reading := state.reading:
            rate = state.rate_mg_dl_per_minute and unit.from_mg_dl(state.rate_mg_dl_per_minute)
            value = unit.from_mg_dl(reading.mg_dl)
            parts["reading", ""] = CurrentReading(
                time=reading.time, value=value, rate=rate, unit=unit
            )
        if state.forecast:
            parts["forecast", ""] = forecasts.shown(state.forecast, unit)
        parts["delivery", ""] = Delivery(warning=channels.delivery_warning(self._db, patient))
        return parts


@router.get("/stream", response_class=EventSourceResponse, status_code=200)
async def stream(
    patient: GlucoseReadablePatient, request: Request, db: Db, unit: UnitQuery = Unit.MG_DL
) -> EventSourceResponse:
    """Events named `reading`, `forecast`, `alert` and `delivery`: the present state, then changes.

    It ends when the share is withdrawn or the credential revoked.
    """
    changes: Changes = request.app.state.changes
    if changes.watcher_count(patient.key) >= MOST_STREAMS_PER_PATIENT:
        raise RateLimitedError("Too many streams are open for this patient.", _RECHECK_SECONDS)
    feed = _Feed(db, await presented_credential(request), patient.id, unit)

    async def events() -> AsyncIterator[dict[str, str]]:
        with changes.watching(patient.key) as changed, suppress(RefusalError, *UNAVAILABLE):
            while True:
                changed.clear()
                for event in await in_thread(feed.news):
                    yield event
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), _RECHECK_SECONDS)

    return EventSourceResponse(events(), send_timeout=_RECHECK_SECONDS)
