"""Patients' grants of read access."""

from dataclasses import dataclass

from sqlalchemy import Column, Connection, Table, Text, UniqueConstraint, delete, select

from glycast.domain.ids import new_id
from glycast.domain.time import Instant
from glycast.domain.users import Patient, Role, User
from glycast.storage.schema import Time, metadata, upsert, user_column
from glycast.storage.users import select_users, users


@dataclass(frozen=True, slots=True)
class Share:
    id: str
    email: str
    role: Role
    created_at: Instant


shares = Table(
    "shares",
    metadata,
    Column("id", Text, primary_key=True),
    user_column(),
    user_column("reader_key", index=True),
    Column("created_at", Time, nullable=False),
    UniqueConstraint("patient_key", "reader_key"),
)


def insert(connection: Connection, patient_key: int, reader_key: int, now: Instant) -> None:
    values = {"id": new_id(), "patient_key": patient_key, "reader_key": reader_key}
    statement = upsert(connection, shares).values(**values, created_at=now)
    connection.execute(statement.on_conflict_do_nothing())


def of_patient(connection: Connection, patient_key: int) -> list[Share]:
    query = (
        select(shares.c.id, users.c.email, users.c.role, shares.c.created_at)
        .join(users, users.c.key == shares.c.reader_key)
        .where(shares.c.patient_key == patient_key)
        .order_by(users.c.email)
    )
    return [Share(*row) for row in connection.execute(query)]


def remove(connection: Connection, patient_key: int, share_id: str) -> None:
    connection.execute(delete(shares).filter_by(patient_key=patient_key, id=share_id))


def patients_of(
    connection: Connection, reader_key: int, patient_id: str | None = None
) -> list[Patient]:
    query = select_users.join(shares, shares.c.patient_key == users.c.key)
    query = query.where(shares.c.reader_key == reader_key).order_by(users.c.email)
    if patient_id is not None:
        query = query.where(users.c.id == patient_id)
    return [User(*row) for row in connection.execute(query)]
