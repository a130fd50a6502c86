"""Who wants their week's summary sent, and when the next is due."""

from sqlalchemy import Column, Connection, Table, delete, select, update

from glycast.domain.time import Instant
from glycast.domain.users import Patient, User
from glycast.storage.accounts.users import select_users, users
from glycast.storage.engine.schema import Time, metadata, upsert, user_column
from glycast.storage.privacy.rules import rules

weekly_summaries = Table(
    "weekly_summaries",
    metadata,
    user_column(primary_key=True),
    Column("due_at", Time, nullable=False, index=True),
    info=rules(aged_by=None),
)
_due_at = weekly_summaries.c.due_at


def due_at(connection: Connection, patient_key: int) -> Instant | None:
    found: Instant | None = connection.scalar(select(_due_at).filter_by(patient_key=patient_key))
    return found


def start(connection: Connection, patient_key: int, first: Instant) -> None:
    row = upsert(connection, weekly_summaries).values(patient_key=patient_key, due_at=first)
    connection.execute(row.on_conflict_do_nothing())


def stop(connection: Connection, patient_key: int) -> None:
    connection.execute(delete(weekly_summaries).filter_by(patient_key=patient_key))


def due(connection: Connection, now: Instant, limit: int) -> list[Patient]:
    query = select_users.join(weekly_summaries, weekly_summaries.c.patient_key == users.c.key)
    query = query.where(_due_at <= now).order_by(_due_at).limit(limit)
    return [User(*row) for row in connection.execute(query)]


def postpone(connection: Connection, patient_key: int, now: Instant, until: Instant) -> bool:
    """False if it is no longer due: another worker has sent it, or the patient has stopped it."""
    statement = update(weekly_summaries).filter_by(patient_key=patient_key).where(_due_at <= now)
    return bool(connection.execute(statement.values(due_at=until)).rowcount)
