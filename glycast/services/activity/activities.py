"""What a patient did, as recognised in their motion."""

from sqlalchemy import Connection

from glycast.analysis.activity.profile import Profile, profile_of, thinned
from glycast.analysis.periods import Period
from glycast.domain.errors import InvalidInputError
from glycast.domain.motion import ActivitySpan
from glycast.domain.time import Instant
from glycast.domain.users import Patient
from glycast.storage.accounts import users
from glycast.storage.activity import activities
from glycast.storage.engine.database import Database

LONGEST_PERIOD_DAYS = 366


def page(
    db: Database, patient: Patient, start: Instant, end: Instant, limit: int
) -> list[ActivitySpan]:
    with db.read() as connection:
        return within(connection, patient.key, start, end, limit)


def within(
    connection: Connection, patient_key: int, start: Instant, end: Instant, limit: int | None = None
) -> list[ActivitySpan]:
    """Cut to the span, so that the seconds of adjoining spans add up."""
    found = (
        activities.overlapping(connection, patient_key, start, end, limit) if start < end else []
    )
    return [ActivitySpan(max(s.start, start), min(s.end, end), s.label) for s in found]


def on_timeline(
    connection: Connection, patient_key: int, start: Instant, end: Instant, most: int
) -> tuple[list[ActivitySpan], bool]:
    """And whether they were thinned."""
    spans = within(connection, patient_key, start, end)
    return (thinned(spans, most), True) if len(spans) > most else (spans, False)


def forget(db: Database, patient: Patient, start: Instant, end: Instant) -> None:
    if start < end:
        with db.write() as connection:
            users.lock(connection, patient.key)
            activities.replace(connection, patient.key, start, end)


def profile(db: Database, patient: Patient, period: Period) -> Profile:
    if period.day_count > LONGEST_PERIOD_DAYS:
        raise InvalidInputError(f"from: the period may be at most {LONGEST_PERIOD_DAYS} days long")
    with db.read() as connection:
        return profile_of(within(connection, patient.key, period.start, period.end), period)
