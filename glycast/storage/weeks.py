"""Each patient's last two weeks, worked out ahead for triage.

A row is deleted by the transaction that changes the readings, so one that exists is true.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Column, ColumnElement, Connection, Table, Text, select

from glycast.domain.time import Instant
from glycast.domain.users import Role
from glycast.storage.schema import Time, metadata, upsert, user_column
from glycast.storage.users import users

_KEYS_PER_QUERY = 10_000

weeks = Table(
    "weeks",
    metadata,
    user_column(primary_key=True),
    # The weeks are the patient's local days, so they move at midnight and with the zone.
    Column("timezone", Text, nullable=False),
    Column("valid_from", Time, nullable=False),
    Column("valid_until", Time, nullable=False),
    Column("figures", Text, nullable=False),
)


class StoredWeeks(NamedTuple):
    patient_key: int
    timezone: str
    valid_from: Instant
    valid_until: Instant
    figures: str


def forget(connection: Connection, patient_key: int) -> None:
    """Call it, with `users.lock` held, in every transaction that changes a patient's readings."""
    # Driver SQL, as it runs for every upload.
    mark = "?" if connection.dialect.name == "sqlite" else "%s"
    connection.exec_driver_sql(f"DELETE FROM weeks WHERE patient_key = {mark}", (patient_key,))


def store(connection: Connection, rows: Sequence[StoredWeeks]) -> None:
    statement = upsert(connection, weeks)
    changed = {name: statement.excluded[name] for name in StoredWeeks._fields[1:]}
    statement = statement.on_conflict_do_update(index_elements=["patient_key"], set_=changed)
    connection.execute(statement, [row._asdict() for row in rows])


def current(connection: Connection, patient_keys: Sequence[int], now: Instant) -> dict[int, str]:
    query = select(weeks.c.patient_key, weeks.c.figures).join(users, _is_current(now))
    found: dict[int, str] = {}
    for start in range(0, len(patient_keys), _KEYS_PER_QUERY):
        among = weeks.c.patient_key.in_(patient_keys[start : start + _KEYS_PER_QUERY])
        found.update(connection.execute(query.where(among)).all())
    return found


def patients_without(connection: Connection, now: Instant) -> list[int]:
    query = select(users.c.key).outerjoin(weeks, _is_current(now)).order_by(users.c.key)
    lacking = query.where(users.c.role == Role.PATIENT, weeks.c.patient_key.is_(None))
    return list(connection.scalars(lacking))


def _is_current(now: Instant) -> ColumnElement[bool]:
    of_patient = (weeks.c.patient_key == users.c.key) & (weeks.c.timezone == users.c.timezone)
    return of_patient & (weeks.c.valid_from <= now) & (weeks.c.valid_until > now)
