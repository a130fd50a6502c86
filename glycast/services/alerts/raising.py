"""Raising alerts: on a live reading, on its forecast, and as time passes."""

from dataclasses import replace

from sqlalchemy import Connection

from glycast.analysis import alert_conditions, alert_episodes
from glycast.analysis.alert_conditions import Condition
from glycast.domain.alerts import Alert, AlertKind, Rule
from glycast.domain.entries import Reading
from glycast.domain.forecast import Forecast
from glycast.domain.jobs import Job, JobKind
from glycast.domain.time import DAY, END_OF_TIME, MINUTE, now
from glycast.services.alerts import activity_alert, delivery
from glycast.services.timeline.ingest.readings import LIVE_SECONDS
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.alerts import alert_state, alerts
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs
from glycast.storage.timeline import readings

_READING_KINDS = (
    AlertKind.URGENT_LOW,
    AlertKind.LOW,
    AlertKind.FAST_FALL,
    AlertKind.HIGH,
    AlertKind.FAST_RISE,
)


def check_live_readings(db: Database, _settings: Settings, job: Job) -> None:
    """No model is involved until this is committed, so none can hold a threshold alert back."""
    with db.write(durable=False) as connection:
        _Watch(connection, job.patient_key).on_readings()
        queue_forecasts(connection, job)
        jobs.complete(connection, job)


def queue_forecasts(connection: Connection, job: Job, _error: str = "") -> None:
    jobs.enqueue(connection, JobKind.FORECAST, job.patient_key, job.payload)


def check_forecast(connection: Connection, patient_key: int, forecast: Forecast) -> None:
    _Watch(connection, patient_key).on_forecast(forecast)


def check_clock(db: Database) -> None:
    with db.read() as connection:
        due = {
            *alerts.patients_with_any_due(connection, now()),
            *alert_state.patients_gone_silent(connection, now()),
        }
    for patient_key in due:
        with db.write() as connection:
            _Watch(connection, patient_key).on_clock()


class _Watch:
    """One patient's alerts, within one transaction."""

    def __init__(self, connection: Connection, patient_key: int) -> None:
        self._connection, self._now = connection, now()
        self._patient = users.lock(connection, patient_key)
        self._rules = alert_state.rules(connection, patient_key)
        self._active = alerts.active(connection, patient_key)
        self._newest = readings.newest(connection, patient_key, END_OF_TIME)

    def on_readings(self) -> None:
        """Only the newest reading counts, and only while it is current: the rest is history."""
        if not (newest := self._current()):
            return
        start = newest.time - alert_conditions.READINGS_NEEDED_SECONDS
        recent = readings.between(self._connection, self._patient.key, start, END_OF_TIME)
        for kind in _READING_KINDS:
            condition = alert_conditions.of_readings(kind, self._rule(kind), recent)
            self._advance(kind, condition, newest)
        self._advance(AlertKind.NO_DATA, Condition.PASSED, newest)
        self._check_silence(newest)

    def on_forecast(self, forecast: Forecast) -> None:
        if (newest := self._current()) and newest.time == forecast.based_on:
            rule = self._rule(AlertKind.PREDICTED_LOW)
            condition = alert_conditions.of_forecast(rule, forecast, newest.mg_dl)
            self._advance(AlertKind.PREDICTED_LOW, condition, newest)
            rule, key = self._rule(AlertKind.UNUSUAL_ACTIVITY), self._patient.key
            condition = activity_alert.condition(
                self._connection, key, rule, forecast, newest.mg_dl
            )
            self._advance(AlertKind.UNUSUAL_ACTIVITY, condition, newest)
        alert_state.note_change(self._connection, self._patient.key)

    def on_clock(self) -> None:
        for alert in list(self._active.values()):
            if alert.repeat_at is not None and alert.repeat_at <= self._now:
                alert = alert_episodes.sent_again(alert, self._rule(alert.kind), self._now)
            self._save(alert)
        due_at = alert_state.silence_due_at(self._connection, self._patient.key)
        if due_at is not None and due_at <= self._now:
            self._check_silence(self._newest)
        else:
            alert_state.note_change(self._connection, self._patient.key)

    def _check_silence(self, newest: Reading | None) -> None:
        due_at, rule = None, self._rule(AlertKind.NO_DATA)
        if newest and rule.enabled and self._now - newest.time >= rule.for_minutes * MINUTE:
            # Once only: someone who has taken their sensor off should not be nagged for ever.
            self._advance(AlertKind.NO_DATA, Condition.HOLDS, newest)
        elif newest and self._now - newest.time < DAY:
            # The rule may change, or change with the time of day, while the silence lasts.
            due_at = max(newest.time + LIVE_SECONDS, self._now + MINUTE)
        alert_state.note_change(self._connection, self._patient.key, silence_due_at=due_at)

    def _current(self) -> Reading | None:
        is_current = self._newest and self._now - self._newest.time < LIVE_SECONDS
        return self._newest if is_current else None

    def _rule(self, kind: AlertKind) -> Rule:
        return alert_conditions.rule_at(self._rules[kind], self._now, self._patient.zone)

    def _advance(self, kind: AlertKind, condition: Condition, reading: Reading) -> None:
        rule = self._rule(kind)
        for alert in alert_episodes.advance(
            kind, rule, condition, self._active, reading, self._now
        ):
            self._save(alert)

    def _save(self, alert: Alert) -> None:
        """Stores what changed, and notifies whoever is due to hear of it."""
        before = self._active.get(alert.kind)
        is_news = before is None or before.id != alert.id or before.times_sent < alert.times_sent
        escalates = alert.escalate_at is not None and alert.escalate_at <= self._now
        if escalates:
            alert = replace(alert, escalate_at=None, escalated_at=self._now)
        if alert != before:
            alerts.save(self._connection, self._patient.key, alert)
            self._active[alert.kind] = alert
        if is_news:
            delivery.queue_for_patient(self._connection, self._patient, alert)
        if escalates or (is_news and alert.escalated_at and not alert.ended_at):
            delivery.queue_for_followers(self._connection, self._patient, alert)
