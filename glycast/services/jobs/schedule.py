"""What falls due by the clock. Running it late catches up, and running it twice adds nothing."""

from collections.abc import Callable
from functools import partial

from glycast.domain.jobs import JobKind, Priority
from glycast.domain.time import DAY, Instant, format_time, now, utc_midnight
from glycast.services.accounts import endings
from glycast.services.alerts import raising
from glycast.services.clinic import triage_cache
from glycast.services.imports import imports
from glycast.services.jobs import job_runner
from glycast.services.privacy import erasure
from glycast.services.reports import weekly
from glycast.services.vendors import pulling
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.forecasts import forecasts
from glycast.storage.jobs import jobs, nightly_runs

TICK_SECONDS = 5
FINISHED_JOBS_KEPT_SECONDS = 30 * DAY
# Short transactions, so that uploads never wait for the night's queueing.
_PATIENTS_PER_TRANSACTION = 200


def timers(db: Database, settings: Settings) -> list[tuple[Callable[[], object], float]]:
    """What every worker for alerts repeats, each on its own thread, with the seconds between.

    These need only the database, so they go on while Redis or beat is down.
    """
    return [
        (partial(raising.check_clock, db), 1),
        (partial(raising.check_devices, db), TICK_SECONDS),
        (partial(job_runner.follow_a_clock_set_back, db), TICK_SECONDS),
        (partial(endings.follow_up_run_out, db), TICK_SECONDS),
        (partial(erasure.finish_interrupted, db), TICK_SECONDS),
        (partial(triage_cache.refresh, db), TICK_SECONDS),
        (pulling.Puller(db, settings).step, pulling.STEP_SECONDS),
        (partial(weekly.send_due, db), TICK_SECONDS),
    ]


def queue_due_work(db: Database, retention_days: int | None = None) -> None:
    midnight = utc_midnight(now())
    while _queue_some_trainings(db, midnight):
        pass
    _queue_upkeep(db, midnight, retention_days)
    imports.discard_abandoned(db)


def _queue_some_trainings(db: Database, midnight: Instant) -> bool:
    night = format_time(midnight)[:10]
    with db.write() as connection:
        due = users.with_new_data_before(connection, midnight, _PATIENTS_PER_TRANSACTION)
        for patient_key in due:
            jobs.enqueue(
                connection,
                JobKind.TRAIN,
                patient_key,
                {"night": night},
                once_key=f"night:{night}",
                priority=Priority.NIGHTLY,
            )
            users.change(connection, patient_key, new_data_since=None)
    return bool(due)


def _queue_upkeep(db: Database, midnight: Instant, retention_days: int | None) -> None:
    with db.write() as connection:
        if nightly_runs.begin(connection, midnight):
            jobs.forget_finished_before(connection, midnight - FINISHED_JOBS_KEPT_SECONDS)
            for patient_key in forecasts.patients_with_any(connection):
                jobs.enqueue(connection, JobKind.SCORE, patient_key, priority=Priority.NIGHTLY)
            for patient_key in users.patient_keys(connection) if retention_days else ():
                jobs.enqueue(connection, JobKind.EXPIRE, patient_key, priority=Priority.NIGHTLY)
