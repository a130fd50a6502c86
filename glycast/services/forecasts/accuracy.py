"""Scoring recorded forecasts against what happened."""

from collections import defaultdict
from statistics import mode

from sqlalchemy import Connection

from glycast.analysis.accuracy import errors_by_horizon
from glycast.domain.accuracy import DailyErrors
from glycast.domain.forecast import ModelKind, RecordedForecast
from glycast.domain.jobs import Job
from glycast.domain.time import DAY, END_OF_TIME, Instant, now, utc_midnight
from glycast.domain.users import Patient
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.storage.forecasts import accuracy, forecasts
from glycast.storage.jobs import jobs
from glycast.storage.timeline import readings

FORECASTS_KEPT_SECONDS = 30 * DAY


def daily(db: Database, patient: Patient, start: Instant, end: Instant) -> list[DailyErrors]:
    """Stored days, then the newest ones worked out afresh, since their readings still arrive."""
    start = utc_midnight(start)
    with db.read() as connection:
        last_stored = accuracy.last_day(connection, patient.key) or 0
        settled_until = min(last_stored + DAY, utc_midnight(now()) - DAY)
        stored = accuracy.between(connection, patient.key, start, min(end, settled_until))
        fresh = _score(connection, patient.key, max(start, settled_until))
    return stored + [scores for scores in fresh if scores.day < end]


def score_and_expire(db: Database, _settings: Settings, job: Job) -> None:
    """Every day whose forecasts are still kept is scored again, so late readings count.

    The days that are over are then packed.
    """
    with db.read() as connection:
        scores = _score(connection, job.patient_key, 0)
    with db.write() as connection:
        if scores:
            accuracy.replace_from(connection, job.patient_key, scores[0].day, scores)
        # Whole days only: half a day's forecasts would overwrite that day's score.
        oldest_kept = utc_midnight(now() - FORECASTS_KEPT_SECONDS)
        forecasts.forget_before(connection, job.patient_key, oldest_kept)
    # A day at a time, so that uploads get in between.
    while True:
        with db.write() as connection:
            if not forecasts.pack_oldest_day(connection, job.patient_key, utc_midnight(now())):
                return jobs.complete(connection, job)


def _score(connection: Connection, patient_key: int, start: Instant) -> list[DailyErrors]:
    by_day: defaultdict[tuple[Instant, ModelKind], list[RecordedForecast]] = defaultdict(list)
    for recorded in forecasts.page(connection, patient_key, (start, ""), END_OF_TIME):
        if recorded.forecast:
            by_day[utc_midnight(recorded.based_on), recorded.kind].append(recorded)
    return [
        DailyErrors(day, kind, errors, mode(one.version for one in made))
        for (day, kind), made in sorted(by_day.items())
        for errors in errors_by_horizon(
            [one.forecast for one in made if one.forecast],
            readings.between(connection, patient_key, day, day + 2 * DAY),
        )
    ]
