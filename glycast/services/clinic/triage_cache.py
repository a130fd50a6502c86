"""The last two weeks of many patients at once, never older than their readings."""

from collections.abc import Sequence

from pydantic import TypeAdapter
from sqlalchemy import Connection

from glycast.analysis.periods import Period, period_of
from glycast.analysis.targets import Targets
from glycast.analysis.triage import WEEK_DAYS, Weeks, weeks_of
from glycast.domain.ids import new_id
from glycast.domain.time import END_OF_TIME, MINUTE, Instant, now
from glycast.domain.users import Patient
from glycast.services.reports import targets
from glycast.services.reports.reports import load_report
from glycast.storage.clinic import triage_cache
from glycast.storage.clinic.triage_cache import StoredWeeks
from glycast.storage.engine.database import Database
from glycast.storage.timeline import readings

# One refresh must end before the scheduler's next tick.
_PATIENTS_PER_REFRESH = 1000
_PATIENTS_PER_BATCH = 100

# The next day's figures are stored this long before midnight, or everyone's would lapse at once.
_AHEAD_SECONDS = 30 * MINUTE

_figures = TypeAdapter(Weeks)


def of_patients(
    connection: Connection, patients: Sequence[Patient], all_targets: Sequence[Targets], at: Instant
) -> list[Weeks]:
    """Anyone whose readings or target range changed since the last refresh is worked out now."""
    stored = triage_cache.current(connection, [patient.key for patient in patients], at)
    found = []
    for patient, chosen in zip(patients, all_targets, strict=True):
        weeks = _on_the_day(stored[patient.key], at) if patient.key in stored else None
        is_true = weeks and weeks.target == chosen.range
        found.append(
            weeks if weeks and is_true else _from_readings(connection, patient, chosen, at)
        )
    return found


def _on_the_day(lines: str, at: Instant) -> Weeks:
    days = map(_figures.validate_json, lines.splitlines())
    return next(day for day in days if at < day.latest.end)


def refresh(db: Database) -> None:
    """Store the weeks of everyone who has new readings, or whose day is about to end."""
    with db.read() as connection:
        keys = triage_cache.patients_without(
            connection, now(), now() + _AHEAD_SECONDS, _PATIENTS_PER_REFRESH
        )
    for start in range(0, len(keys), _PATIENTS_PER_BATCH):
        _refresh_batch(db, keys[start : start + _PATIENTS_PER_BATCH])


def _refresh_batch(db: Database, keys: Sequence[int]) -> None:
    """The work is done between two short transactions, so no upload waits for it."""
    token = new_id()
    with db.write(durable=False) as connection:
        patients = triage_cache.claim(connection, keys, token)
    with db.read() as connection:
        rows = [_to_store(connection, patient) for patient in patients]
    if rows:
        with db.write(durable=False) as connection:
            triage_cache.fill(connection, rows, token)


def _to_store(connection: Connection, patient: Patient) -> StoredWeeks:
    at = now()
    today = period_of(patient.zone, at, days=1)
    moments = [at] if at + _AHEAD_SECONDS < today.end else [at, today.end]
    chosen = targets.of_patient(connection, patient)
    days = [_from_readings(connection, patient, chosen, moment) for moment in moments]
    lines = b"\n".join(map(_figures.dump_json, days)).decode()
    return StoredWeeks(patient.key, patient.timezone, today.start, days[-1].latest.end, lines)


def _from_readings(connection: Connection, patient: Patient, chosen: Targets, at: Instant) -> Weeks:
    latest = period_of(patient.zone, at, days=WEEK_DAYS)
    previous = latest.previous()
    fortnight = Period(previous.start, latest.end, latest.zone)
    both = load_report(connection, patient, fortnight, at, chosen)
    last = readings.newest(connection, patient.key, END_OF_TIME)
    return weeks_of(both.within(latest), both.within(previous), last and last.time)
