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
    update,
)

from glycast.domain.ids import new_id
from glycast.domain.time import Instant
from glycast.storage.accounts.users import users
from glycast.storage.clinic.audiences import AUTHOR_NAME, audience_column, author_column
from glycast.storage.engine.schema import Time, metadata, upsert, user_column

notes = Table(
    "notes",
    metadata,
    # Orders the notes of one second.
    Column("key", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    user_column(),
    author_column(),
    audience_column(index=True),
    Column("once_key", Text, nullable=False),
    Column("time", Time, nullable=False),
    Column("text", Text, nullable=False),
    UniqueConstraint("patient_key", "clinician_key", "once_key"),
)


class Note(NamedTuple):
    id: str
    time: Instant
    clinician_key: int | None
    audience: str
    by: str
    text: str


_select_notes = select(
    *notes.c["id", "time", "clinician_key", "audience"], AUTHOR_NAME, notes.c.text
).outerjoin(users, users.c.key == notes.c.clinician_key)


def insert(
    connection: Connection,
    patient_key: int,
    clinician_key: int,
    audience: str,
    time: Instant,
    text: str,
    once_key: str | None,
) -> Note:
    """A key that this clinician has used for this patient gives the earlier note."""
    identity = {"patient_key": patient_key, "clinician_key": clinician_key}
    keys = identity | {"once_key": once_key or new_id()}
    statement = upsert(connection, notes).values(
        id=new_id(), time=time, text=text, audience=audience, **keys
    )
    connection.execute(statement.on_conflict_do_nothing())
    same = (notes.c[name] == value for name, value in keys.items())
    return Note._make(connection.execute(_select_notes.where(*same)).one())


def page(
    connection: Connection,
    patient_key: int,
    audiences: Collection[str],
    from_id: str | None,
    limit: int,
) -> list[Note]:
    """Newest first."""
    query = _select_notes.where(notes.c.patient_key == patient_key, notes.c.audience.in_(audiences))
    if from_id is not None:
        first = select(notes.c.key).filter_by(id=from_id).correlate(None).scalar_subquery()
        query = query.where(notes.c.key <= first)
    rows = connection.execute(query.order_by(notes.c.key.desc()).limit(limit))
    return list(map(Note._make, rows))


def count_by_patient(connection: Connection, audiences: Collection[str]) -> dict[int, int]:
    query = select(notes.c.patient_key, func.count()).group_by(notes.c.patient_key)
    return dict(connection.execute(query.where(notes.c.audience.in_(audiences))).all())


def remove(connection: Connection, patient_key: int, note_id: str) -> None:
    connection.execute(delete(notes).filter_by(patient_key=patient_key, id=note_id))


def find(
    connection: Connection, patient_key: int, audiences: Collection[str], note_id: str
) -> Note | None:
    wanted = (notes.c.patient_key == patient_key, notes.c.audience.in_(audiences))
    row = connection.execute(_select_notes.where(*wanted, notes.c.id == note_id)).first()
    return None if row is None else Note._make(row)


def return_to_authors(connection: Connection, team_id: str) -> None:
    author_id = select(users.c.id).where(users.c.key == notes.c.clinician_key).scalar_subquery()
    written = update(notes).filter_by(audience=team_id).where(notes.c.clinician_key.is_not(None))
    connection.execute(written.values(audience=author_id))
