"""Forecasts on request, and on record for every live reading."""

from sqlalchemy import Connection

from glycast.domain.forecast import Forecast, ModelKind, NoForecastError
from glycast.domain.jobs import Job
from glycast.domain.record import Record
from glycast.domain.time import END_OF_TIME, Instant, now
from glycast.domain.users import Patient
from glycast.models.forecast.forecaster import READINGS_LOOKBACK_SECONDS
from glycast.services.alerts import raising
from glycast.services.forecasts import models
from glycast.services.forecasts.models import ServedModel
from glycast.services.timeline.records import load_record
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.forecasts import forecasts
from glycast.storage.forecasts.forecasts import RecordedForecast
from glycast.storage.jobs import jobs


def forecast_at(
    db: Database, patient: Patient, at: Instant | None, kind: ModelKind
) -> tuple[ServedModel, Forecast]:
    model = models.general() if kind is ModelKind.GENERAL else models.in_service(db, patient)
    start = (now() if at is None else at) - READINGS_LOOKBACK_SECONDS
    with db.read() as connection:
        record = load_record(connection, patient, start, END_OF_TIME if at is None else at + 1)
    if at is None:
        # A phone whose clock runs fast must get the forecast for the reading that it just sent.
        at = max([now(), *record.reading_times[-1:].tolist()])
    return model, model.forecaster.forecast(record, at)


def recorded(
    db: Database, patient: Patient, first: tuple[Instant, str], end: Instant, limit: int
) -> list[RecordedForecast]:
    with db.read() as connection:
        return forecasts.page(connection, patient.key, first, end, limit)


def record_forecasts(db: Database, _settings: Settings, job: Job) -> None:
    if not (times := job.payload["times"]):
        with db.write(durable=False) as connection:
            return jobs.complete(connection, job)
    with db.read() as connection:
        patient = users.get(connection, job.patient_key)
        start = times[0] - READINGS_LOOKBACK_SECONDS
        record = load_record(connection, patient, start, times[-1] + 1)
    both = {ModelKind.GENERAL: models.general(), ModelKind.PERSONAL: models.personal(db, patient)}
    made = [_attempt(kind, model, record, time) for time in times for kind, model in both.items()]
    with db.write(durable=False) as connection:
        # The newest reading's, by the personal model if there is one.
        if usable := [recorded.forecast for recorded in made if recorded.forecast]:
            raising.check_forecast(connection, patient.key, usable[-1])
        forecasts.insert(connection, patient.key, made)
        jobs.complete(connection, job)


def record_failure(connection: Connection, job: Job, _error: str) -> None:
    reason = "The forecaster failed."
    missed = [
        RecordedForecast(time, kind, reason=reason)
        for time in job.payload["times"]
        for kind in ModelKind
    ]
    forecasts.insert(connection, job.patient_key, missed)


def _attempt(
    kind: ModelKind, model: ServedModel | None, record: Record, time: Instant
) -> RecordedForecast:
    if model is None:
        return RecordedForecast(time, kind, reason="No personal model is in service yet.")
    try:
        forecast = model.forecaster.forecast(record, time)
    except NoForecastError as refusal:
        return RecordedForecast(time, kind, model.version, reason=str(refusal))
    if forecast.based_on != time:
        return RecordedForecast(time, kind, model.version, reason="The reading was deleted.")
    return RecordedForecast(time, kind, model.version, forecast)
