"""The present state, as an open stream shows it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from glycast.analysis import alert_sensors
from glycast.analysis.alert_conditions import rate_mg_dl_per_minute
from glycast.domain.alerts import Alert
from glycast.domain.entries import Reading
from glycast.domain.forecast import RecordedForecast
from glycast.domain.sharing import Scope
from glycast.domain.time import END_OF_TIME, HOUR, Instant, now
from glycast.domain.users import Patient, User
from glycast.notifications import wording
from glycast.services.alerts import telling
from glycast.storage.alerts import alert_state, alerts
from glycast.storage.engine.database import Database
from glycast.storage.forecasts import forecasts
from glycast.storage.timeline import change_sequence, readings


@dataclass(frozen=True)
class LiveState:
    reading: Reading | None
    rate_mg_dl_per_minute: float | None
    # For that reading, by the model in service.
    forecast: RecordedForecast | None
    alerts: list[Alert]
    # It moves whenever the patient's record does.
    last_change: int


class Followed(NamedTuple):
    """One whose alerts a user gets, with those that now wait for that user."""

    patient: Patient
    scope: Scope
    alerts: list[Alert]


def state(db: Database, patient: Patient, since: Instant, known: Collection[str]) -> LiveState:
    """With the alerts that are active, were raised since then, or have one of the known ids."""
    rate, made = None, []
    with db.read() as connection:
        shown = {alert.id: alert for alert in alerts.active(connection, patient.key).values()}
        shown |= {a.id: a for a in alerts.page(connection, patient.key, (since, ""), END_OF_TIME)}
        ended = (alerts.find(connection, patient.key, id_) for id_ in set(known) - set(shown))
        shown |= {alert.id: alert for alert in ended if alert}
        if newest := readings.newest(connection, patient.key, END_OF_TIME):
            recent = readings.between(connection, patient.key, newest.time - HOUR, newest.time)
            rate = rate_mg_dl_per_minute([*recent, newest], len(recent))
            recorded = forecasts.page(connection, patient.key, (newest.time, ""), newest.time + 1)
            made = [one for one in recorded if one.forecast]
        last_change = change_sequence.latest(connection, [patient.key]).get(patient.key, 0)
    # The personal forecast, if there is one, sorts last.
    return LiveState(newest, rate, made[-1] if made else None, list(shown.values()), last_change)


def followed(db: Database, user: User, tests_since: Instant) -> list[Followed]:
    """The user's own alerts, their dependants', and others' that have been passed on to them."""
    with db.read() as connection:
        scopes = telling.followed(connection, user)
        keys = [patient.key for patient in scopes]
        active = alerts.active_of(connection, keys)
        tests = alerts.tests_of(connection, keys, tests_since)
    return [
        Followed(
            patient,
            scope,
            [
                alert
                for alert in (*active[patient.key].values(), *tests[patient.key])
                if not alert.acknowledged_at and (scope is Scope.MANAGE or alert.escalated_at)
            ],
        )
        for patient, scope in scopes.items()
    ]


def clock_warning(db: Database, patient: Patient) -> str | None:
    """Names each sender whose clock was wrong when it last sent, within the hour."""
    with db.read() as connection:
        sensors = alert_state.get(connection, patient.key).sensors.values()
    recent = (sensor for sensor in sensors if now() - sensor.arrived_at < HOUR)
    wrong = filter(alert_sensors.has_wrong_clock, recent)
    return " ".join(dict.fromkeys(map(wording.wrong_clock, wrong))) or None


def change_counts(db: Database, patient_keys: Collection[int]) -> dict[int, int]:
    """For each patient, a number that grows with any change to their alerts or their record."""
    with db.read() as connection:
        counts = Counter(alert_state.changes(connection, patient_keys))
        counts.update(change_sequence.latest(connection, patient_keys))
    return counts
