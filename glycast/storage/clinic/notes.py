"""Clinicians' notes on their patients."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import (
    Column,
    Connection,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    delete,
    func,
    select,
)

from glycast.domain.ids import new_id
from glycast.domain.time import Instant
from glycast.storage.accounts.users import users
from glycast.storage.engine.schema import Time, metadata, upsert, user_column

notes = Table(
    "notes",
    metadata,
    # Orders the notes of one second.
    Column("key", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    user_column(),
    user_column("clinician_key", index=True),
    Column("once_key", Text, nullable=False),
    Column("time", Time, nullable=False),
    Column("text", Text, nullable=False),
    UniqueConstraint("patient_key", "clinician_key", "once_key"),
)


class Note(NamedTuple):
    id: str
    time: Instant
    clinician_key: int
    by: str
    text: str


_select_notes = select(
    *notes.c["id", "time", "clinician_key"],
    func.coalesce(users.c.name, users.c.email),
    notes.c.text,
).join(users, users.c.key == notes.c.clinician_key)


def insert(
    connection: Connection,
    patient_key: int,
    clinician_key: int,
    time: Instant,
    text: str,
    once_key: str | None,
) -> Note:
    """A key that this clinician has used for this patient gives the earlier note."""
    identity = {"patient_key": patient_key, "clinician_key": clinician_key}
    keys = identity | {"once_key": once_key or new_id()}
    statement = upsert(connection, notes).values(id=new_id(), time=time, text=text, **keys)
    connection.execute(statement.on_conflict_do_nothing())
    same = (notes.c[name] == value for name, value in keys.items())
    return Note._make(connection.execute(_select_notes.where(*same)).one())


def page(
    connection: Connection,
    patient_key: int,
    clinician_keys: Collection[int],
    from_id: str | None,
    limit: int,
) -> list[Note]:
    """Newest first."""
    query = _select_notes.where(
        notes.c.patient_key == patient_key, notes.c.clinician_key.in_(clinician_keys)
    )
    if from_id is not None:
        first = select(notes.c.key).filter_by(id=from_id).correlate(None).scalar_subquery()
        query = query.where(notes.c.key <= first)
    rows = connection.execute(query.order_by(notes.c.key.desc()).limit(limit))
    return list(map(Note._make, rows))


def count_by_patient(connection: Connection, clinician_keys: Collection[int]) -> dict[int, int]:
    query = select(notes.c.patient_key, func.count()).group_by(notes.c.patient_key)
    return dict(connection.execute(query.where(notes.c.clinician_key.in_(clinician_keys))).all())


def remove(connection: Connection, patient_key: int, note_id: str) -> None:
    connection.execute(delete(notes).filter_by(patient_key=patient_key, id=note_id))


def author_of(connection: Connection, patient_key: int, note_id: str) -> int | None:
    query = select(notes.c.clinician_key).filter_by(patient_key=patient_key, id=note_id)
    author: int | None = connection.scalar(query)
    return author
