"""Which therapy a patient's forecasts use.

A night's training fixes it, as it does the model. Until then, or if nights stop coming, it is
estimated from the history before the moment that is asked about.
"""

from zoneinfo import ZoneInfo

import orjson
from sqlalchemy import Connection

from glycast.domain.errors import NotFoundError
from glycast.domain.insulin import InsulinSettings, LoopProfile, Therapy
from glycast.domain.jobs import JobKind
from glycast.domain.nightscout import Collection
from glycast.domain.record import Record
from glycast.domain.time import DAY, END_OF_TIME, Instant, now
from glycast.domain.users import Patient
from glycast.formats.nightscout.therapy_profile import read_profile
from glycast.models.forecast.physiology.therapy import (
    HISTORY_SECONDS,
    estimate_therapy,
    history_end,
)
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.forecasts import recent, therapies
from glycast.storage.forecasts.therapies import Subject
from glycast.storage.jobs import jobs
from glycast.storage.nightscout import nightscout_rows
from glycast.storage.nightscout.nightscout_rows import Window
from glycast.storage.timeline import readings

_NIGHT_HOLDS_SECONDS = 4 * DAY


def subject_of(connection: Connection, patient_key: int) -> Subject:
    if subject := therapies.subjects(connection, [patient_key]).get(patient_key):
        return subject
    raise NotFoundError("The account has been erased.")


def therapy_at(db: Database, subject: Subject, at: Instant) -> Therapy:
    at = min(at, now())
    end, is_nightly = history_end(at), False
    if (
        subject.is_nightly
        and subject.history_end
        and at < subject.history_end + _NIGHT_HOLDS_SECONDS
    ):
        end, is_nightly = subject.history_end, True
    if end == subject.history_end and (stored := subject.therapy):
        return stored
    with db.read() as connection:
        zones, start = {subject.key: ZoneInfo(subject.timezone)}, end - HISTORY_SECONDS
        [history] = recent.records(connection, zones, start, start, end).values()
        therapy = estimated(connection, subject.key, history, end, now() if is_nightly else at)
    # Doses that have come ahead of their readings would leave an estimate that nothing renews.
    # Nor is an empty history a reason to drop the night's.
    is_worth_keeping = len(history.reading_times) or not (history.doses or subject.is_nightly)
    if is_worth_keeping and end >= (subject.history_end or end):
        with db.write(durable=False) as connection:
            therapies.keep(connection, subject, therapy, end, is_nightly)
    return therapy


def estimated(
    connection: Connection, patient_key: int, history: Record, end: Instant, at: Instant
) -> Therapy:
    """From the history before `end`, the settings, and the loop's profile as it was at `at`."""
    settings = therapies.settings_of(connection, patient_key)
    return estimate_therapy(history, end, settings, _profile(connection, patient_key, history, at))


def in_service(db: Database, patient: Patient) -> tuple[Subject, Therapy]:
    """As of the newest reading, so that an imported history has one too."""
    with db.read() as connection:
        subject = subject_of(connection, patient.key)
        newest = readings.newest(connection, patient.key, END_OF_TIME)
    return subject, therapy_at(db, subject, newest.time if newest else now())


def settings_of(db: Database, patient: Patient) -> InsulinSettings:
    with db.read() as connection:
        return therapies.settings_of(connection, patient.key)


def change_settings(db: Database, patient: Patient, settings: InsulinSettings) -> None:
    with db.write() as connection:
        users.lock(connection, patient.key)
        therapies.forget(connection, patient.key, settings=settings)
        jobs.enqueue(connection, JobKind.FORECAST, patient.key, {"times": []})


def _profile(
    connection: Connection, patient_key: int, history: Record, at: Instant
) -> LoopProfile | None:
    window = Window(patient_key, 0, at * 1000 + 999, limit=1, newest_first=True)
    for _, _, text in nightscout_rows.of_documents(connection, Collection.PROFILE, window):
        return read_profile(orjson.loads(text), history.zone, at)
    return None
