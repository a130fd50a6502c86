"""The forecast job: both models' forecasts for each live reading, and the alerts that follow."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
from sqlalchemy import Connection

from glycast.domain.alerts import AlertKind, Finding, Outlook
from glycast.domain.forecast import Forecast, ModelKind, NoForecastError, RecordedForecast
from glycast.domain.insulin import Therapy
from glycast.domain.jobs import Job
from glycast.domain.record import Record
from glycast.domain.time import END_OF_TIME, MINUTE, Instant, now
from glycast.models.forecast import insulin_notes
from glycast.models.forecast.forecaster import READINGS_LOOKBACK_SECONDS, question_at
from glycast.models.forecast.inputs import SLOT_SECONDS
from glycast.services.alerts import raising
from glycast.services.forecasts import models
from glycast.services.forecasts.models import LoadedModel
from glycast.services.forecasts.therapies import therapy_at
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.storage.forecasts import forecasts, recent, therapies
from glycast.storage.jobs import jobs

_NO_PERSONAL_MODEL = "No personal model is in service yet."
_ASSUMED_MG_DL = 140.0


def record_forecasts(db: Database, _settings: Settings, batch: Sequence[Job]) -> None:
    """A job with no times comes from a dose or a meal, and only has the insulin judged again."""
    at, times = now(), defaultdict[int, set[Instant]](set)
    for job in batch:
        times[job.patient_key].update(job.payload["times"])
    start = min(min(own, default=at) for own in times.values()) - READINGS_LOOKBACK_SECONDS
    with db.read() as connection:
        subjects = therapies.subjects(connection, times.keys())
        zones = {key: ZoneInfo(subject.timezone) for key, subject in subjects.items()}
        records = recent.records(connection, zones, start, start - SLOT_SECONDS, END_OF_TIME)
        personal = {key: models.personal(connection, subjects[key]) for key in subjects}
    therapy = {key: therapy_at(db, subject, at) for key, subject in subjects.items()}
    reminders = _reminders(db, therapy, zones, at)
    made, outlooks = {}, {}
    for key, record in records.items():
        made[key] = [
            one
            for time in sorted(times[key])
            for one in _both_forecasts(personal[key], record, therapy[key], time)
        ]
        # The newest reading's, by the personal model if there is one.
        newest = next((one.forecast for one in reversed(made[key]) if one.forecast), None)
        insulin = _insulin(personal[key] or models.general(), record, therapy[key], newest, at)
        outlooks[key] = Outlook(newest, (insulin, reminders[key]))
    with db.write(durable=False) as connection:
        raising.check_outlooks(connection, outlooks)
        forecasts.insert_all(connection, made)
        jobs.complete_all(connection, batch)


def record_failure(connection: Connection, job: Job, _error: str) -> None:
    missed = [
        RecordedForecast(time, kind, reason="The forecaster failed.")
        for time in job.payload["times"]
        for kind in ModelKind
    ]
    forecasts.insert(connection, job.patient_key, missed)


def _both_forecasts(
    personal: LoadedModel | None, record: Record, therapy: Therapy, time: Instant
) -> list[RecordedForecast]:
    serving = [models.general(), personal] if personal else [models.general()]
    absent = (
        [] if personal else [RecordedForecast(time, ModelKind.PERSONAL, reason=_NO_PERSONAL_MODEL)]
    )
    try:
        question = question_at(record, time, therapy)
        if question.based_on != time:
            raise NoForecastError("The reading was deleted, or is not from the followed sensor.")
    except NoForecastError as why:
        return [
            RecordedForecast(time, m.kind, m.version, reason=str(why)) for m in serving
        ] + absent
    return [
        RecordedForecast(time, m.kind, m.version, m.forecaster.answer(question)) for m in serving
    ] + absent


def _insulin(
    model: LoadedModel, record: Record, therapy: Therapy, newest: Forecast | None, at: Instant
) -> Finding:
    """As of now, and so with the doses and meals that were logged after the newest reading."""
    if not record.doses:
        return Finding(AlertKind.INSULIN, None)
    # A phone whose clock runs fast stamps its entries ahead of ours.
    last = max(entries[-1].time for entries in (record.doses, record.meals) if entries)
    last = max([last, *record.reading_times[-1:].tolist()])
    at = max(at, last)
    if not newest or newest.based_on < last or at - newest.based_on > SLOT_SECONDS:
        try:
            newest = model.forecaster.forecast(record, at, therapy)
        except NoForecastError:
            newest = model.forecaster.forecast(_with_level_glucose(record, at), at, therapy)
    if newest.insulin_warning:
        return insulin_notes.insulin_seen(record, therapy, at)
    return Finding(AlertKind.INSULIN, None)


def _with_level_glucose(record: Record, at: Instant) -> Record:
    """An overdose is no less dangerous while the sensor is off, or warming up."""
    times = at + np.array([-30, -15, 0]) * MINUTE
    known = record.reading_mg_dl[record.reading_times >= times[0]]
    level = np.full(len(times), known[-1] if len(known) else _ASSUMED_MG_DL)
    return replace(record, reading_times=times, reading_mg_dl=level)


def _reminders(
    db: Database, therapy: dict[int, Therapy], zones: dict[int, ZoneInfo], at: Instant
) -> dict[int, Finding]:
    due = {key: insulin_notes.long_acting_due(therapy[key], zones[key], at) for key in therapy}
    reminders = dict.fromkeys(due, Finding(AlertKind.MISSED_LONG_ACTING, None))
    if waiting := {key: time for key, time in due.items() if time}:
        with db.read() as connection:
            start = at - insulin_notes.DOSES_NEEDED_SECONDS
            doses = recent.injections(connection, waiting.keys(), start, END_OF_TIME)
        for key, time in waiting.items():
            reminders[key] = insulin_notes.missed_long_acting(doses[key], time, zones[key])
    return reminders
