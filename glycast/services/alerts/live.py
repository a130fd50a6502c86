"""A patient's present state, as an open stream shows it."""

from collections.abc import Collection
from dataclasses import dataclass

from glycast.analysis.alert_conditions import rate_mg_dl_per_minute
from glycast.domain.alerts import Alert
from glycast.domain.entries import Reading
from glycast.domain.time import END_OF_TIME, HOUR, Instant
from glycast.domain.users import Patient
from glycast.storage.alerts import alert_state, alerts
from glycast.storage.engine.database import Database
from glycast.storage.forecasts import forecasts
from glycast.storage.forecasts.forecasts import RecordedForecast
from glycast.storage.timeline import readings


@dataclass(frozen=True)
class LiveState:
    reading: Reading | None
    rate_mg_dl_per_minute: float | None
    # For that reading, by the model in service.
    forecast: RecordedForecast | None
    alerts: list[Alert]


def state(db: Database, patient: Patient, since: Instant, followed: Collection[str]) -> LiveState:
    """With the alerts that are active, were raised since then, or have one of the ids."""
    rate, made = None, []
    with db.read() as connection:
        shown = {alert.id: alert for alert in alerts.active(connection, patient.key).values()}
        shown |= {a.id: a for a in alerts.page(connection, patient.key, (since, ""), END_OF_TIME)}
        ended = (alerts.find(connection, patient.key, id_) for id_ in set(followed) - set(shown))
        shown |= {alert.id: alert for alert in ended if alert}
        if newest := readings.newest(connection, patient.key, END_OF_TIME):
            recent = readings.between(connection, patient.key, newest.time - HOUR, newest.time)
            rate = rate_mg_dl_per_minute([*recent, newest], len(recent))
            recorded = forecasts.page(connection, patient.key, (newest.time, ""), newest.time + 1)
            made = [one for one in recorded if one.forecast]
    # The personal forecast, if there is one, sorts last.
    return LiveState(newest, rate, made[-1] if made else None, list(shown.values()))


def change_counts(db: Database, patient_keys: Collection[int]) -> dict[int, int]:
    with db.read() as connection:
        return alert_state.changes(connection, patient_keys)
