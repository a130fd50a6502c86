"""What one stream has been told, and what is new to it."""

from typing import TypeAlias

from pydantic import BaseModel, Field

from glycast.access import access
from glycast.api.native.alerts import alerts
from glycast.api.native.forecasts import forecasts
from glycast.api.native.shared.fields import TimeOut
from glycast.domain.glucose import Unit
from glycast.domain.sharing import Scope
from glycast.domain.time import MINUTE, now
from glycast.domain.users import User
from glycast.notifications import wording
from glycast.services.accounts import logins
from glycast.services.alerts import live, reach, responding
from glycast.storage.accounts.credentials import CredentialKind
from glycast.storage.engine.database import Database

# Access is checked before anything is sent; this only closes a quiet stream that has lost it.
RECHECK_SECONDS = 15
_TEST_SHOWN_SECONDS = 2 * MINUTE

# By the event's name and, where there may be several, an id.
_Parts: TypeAlias = dict[tuple[str, str], BaseModel]


class CurrentReading(BaseModel):
    time: TimeOut
    value: float
    rate: float | None = Field(description="In `unit` a minute, over the last 15 minutes")
    unit: Unit


class Delivery(BaseModel):
    warning: str | None
    clock_warning: str | None


class RecordChange(BaseModel):
    sequence: int = Field(description="It grows whenever `GET {p}/changes` has more")


class FollowedAlert(alerts.Alert):
    patient_id: str
    patient_name: str


class FollowedAlerts(BaseModel):
    alerts: list[FollowedAlert]
    gets_alerts: bool = Field(description="Whether the caller is told of anyone's")
    warning: str | None = Field(description="Set while none of their own channels works")


class Feed:
    def __init__(
        self,
        db: Database,
        credential: tuple[CredentialKind, str],
        unit: Unit,
        patient_id: str | None,
        with_followed: bool,
    ) -> None:
        self._db, self._credential, self._unit = db, credential, unit
        self._patient_id, self._with_followed = patient_id, with_followed
        self._told: dict[tuple[str, str], str] = {}
        self._active_ids: list[str] = []
        self._followed_ids: set[str] = set()
        self._opened_at = self._since = now()
        self.followed_keys: frozenset[int] = frozenset()

    def news(self) -> list[dict[str, str]]:
        caller = logins.caller_with(self._db, *self._credential)
        parts = self._of_patient(caller, self._patient_id) if self._patient_id else {}
        if self._with_followed:
            parts["followed", ""] = self._followed(caller)
        state = {key: body.model_dump_json() for key, body in parts.items()}
        told, self._told = self._told, state
        return [
            {"event": key[0], "data": data} for key, data in state.items() if told.get(key) != data
        ]

    def _of_patient(self, caller: User, patient_id: str) -> _Parts:
        db, unit = self._db, self._unit
        patient = access.check(db, caller, patient_id, Scope.GLUCOSE)
        sees_entries = responding.sees_entries(db, caller, patient)
        # An alert is stamped before its commit, so each look overlaps the one before.
        next_since = max(self._since, now() - 2 * RECHECK_SECONDS)
        state = live.state(db, patient, self._since, self._active_ids)
        self._since = next_since
        self._active_ids = [alert.id for alert in state.alerts if alert.is_active]
        parts: _Parts = {
            ("alert", alert.id): alerts.shown(alert, patient, unit, sees_entries)
            for alert in state.alerts
        }
        if reading := state.reading:
            rate = state.rate_mg_dl_per_minute and unit.from_mg_dl(state.rate_mg_dl_per_minute)
            value = unit.from_mg_dl(reading.mg_dl)
            parts["reading", ""] = CurrentReading(
                time=reading.time, value=value, rate=rate, unit=unit
            )
        if state.forecast:
            parts["forecast", ""] = forecasts.shown(state.forecast, unit)
        parts["delivery", ""] = Delivery(
            warning=reach.warning(db, patient, caller),
            clock_warning=live.clock_warning(db, patient),
        )
        if sees_entries:
            parts["changes", ""] = RecordChange(sequence=state.last_change)
        return parts

    def _followed(self, caller: User) -> FollowedAlerts:
        tests_since = max(self._opened_at, now() - _TEST_SHOWN_SECONDS)
        followed = live.followed(self._db, caller, tests_since)
        self.followed_keys = frozenset([caller.key, *(one.patient.key for one in followed)])
        waiting = [
            FollowedAlert(
                **dict(alerts.shown(alert, patient, self._unit, scope.includes(Scope.ALL))),
                patient_id=patient.id,
                patient_name=wording.name_of(patient),
            )
            for patient, scope, theirs in followed
            for alert in theirs
        ]
        # The patient's access log shows each alert that a page was told of.
        for patient_id in {one.patient_id for one in waiting if one.id not in self._followed_ids}:
            access.open_patient(self._db, caller, patient_id, Scope.GLUCOSE, "stream")
        self._followed_ids = {one.id for one in waiting}
        warning = reach.own_warning(self._db, caller) if followed else None
        return FollowedAlerts(alerts=waiting, gets_alerts=bool(followed), warning=warning)
