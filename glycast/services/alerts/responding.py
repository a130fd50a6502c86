"""What patients and followers do about alerts: set rules, read, acknowledge, test."""

from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import Connection

from glycast.access import access
from glycast.analysis import alert_episodes
from glycast.domain.alerts import URGENT_LOW_LONGEST_SNOOZE_MINUTES, Alert, AlertKind, Rules
from glycast.domain.errors import ForbiddenError, InvalidInputError, NotFoundError, RateLimitedError
from glycast.domain.ids import new_id
from glycast.domain.sharing import Scope
from glycast.domain.time import END_OF_TIME, HOUR, Instant, now
from glycast.domain.users import Patient, User
from glycast.services.alerts import raising, telling
from glycast.storage.alerts import alert_state, alerts
from glycast.storage.engine.database import Database

_TESTS_PER_HOUR = 20


def rules(db: Database, patient: Patient) -> Rules:
    with db.read() as connection:
        return alert_state.rules(connection, patient.key)


def change_rules(db: Database, patient: Patient, changed: Callable[[Rules], Rules]) -> Rules:
    with db.write() as connection:
        state = _lock(connection, patient)
        new = changed(state.rules)
        alert_state.set_rules(connection, patient.key, new)
        alert_state.note_change(connection, patient.key, devices_due_at=now())
        if state.silence_due_at:
            # A silence that has already begun is judged by the new rule.
            alert_state.note_change(connection, patient.key, silence_due_at=now())
        raising.check_new_rules(connection, patient.key)
    return new


def page(
    db: Database, patient: Patient, first: tuple[Instant, str], end: Instant, limit: int
) -> list[Alert]:
    with db.read() as connection:
        return alerts.page(connection, patient.key, first, end, limit)


def sees_entries(db: Database, caller: User, patient: Patient) -> bool:
    """Whether one who may read the alerts may also read what they say of meals and doses."""
    try:
        access.check(db, caller, patient.id, Scope.ALL)
    except ForbiddenError:
        return False
    return True


def acknowledge(
    db: Database, patient: Patient, by: User, alert_id: str, snooze_minutes: int | None
) -> Alert:
    with db.write() as connection:
        state = _lock(connection, patient)
        alert = alerts.find(connection, patient.key, alert_id)
        if alert is None:
            raise NotFoundError("There is no such alert.")
        if snooze_minutes is None and alert.acknowledged_at:
            return alert
        rule = state.rules.get(alert.kind)
        minutes = snooze_minutes or (rule.snooze_minutes if rule else 0)
        if alert.kind is AlertKind.URGENT_LOW and minutes > URGENT_LOW_LONGEST_SNOOZE_MINUTES:
            longest = URGENT_LOW_LONGEST_SNOOZE_MINUTES
            raise InvalidInputError(f"snooze_minutes: is at most {longest} for an urgent low")
        alert = alert_episodes.acknowledged(alert, by.email, minutes, now())
        alerts.save(connection, patient.key, alert)
        alert_state.note_change(connection, patient.key)
    return alert


def send_test(db: Database, patient: Patient, to_followers: bool) -> Alert:
    """It goes where a real one first goes: to the patient's and guardians' pages and channels."""
    alert = Alert(new_id(), AlertKind.TEST, now(), None, None, now(), ended_at=now())
    if to_followers:
        alert = replace(alert, escalated_at=now())
    with db.write() as connection:
        _lock(connection, patient)
        recent = alerts.page(connection, patient.key, (now() - HOUR, ""), END_OF_TIME)
        tests = [earlier for earlier in recent if earlier.kind is AlertKind.TEST]
        if len(tests) >= _TESTS_PER_HOUR:
            wait = max(1, tests[0].raised_at + HOUR - now())
            raise RateLimitedError(f"At most {_TESTS_PER_HOUR} test alerts an hour.", wait)
        alerts.save(connection, patient.key, alert)
        telling.tell_patient_and_guardians(connection, patient, alert)
        if to_followers:
            telling.tell_followers(connection, patient, alert)
        alert_state.note_change(connection, patient.key)
    return alert


def _lock(connection: Connection, patient: Patient) -> alert_state.AlertState:
    for state in alert_state.lock(connection, [patient.key]).values():
        return state
    raise NotFoundError("The account has been erased.")
