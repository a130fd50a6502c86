"""Meal logs, from what was said to what was confirmed."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    delete,
    false,
    func,
    select,
    tuple_,
    update,
)

from glycast.domain.draft import Draft
from glycast.domain.time import Instant
from glycast.storage.engine.schema import Time, choice, metadata, select_fields, user_column
from glycast.storage.engine.value_json import ValueJson


class LogStatus(StrEnum):
    PENDING = "pending"
    DRAFT = "draft"
    CONFIRMED = "confirmed"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Log:
    id: str
    job_id: str
    status: LogStatus
    time: Instant
    text: str | None
    draft: Draft | None
    # The draft with the patient's corrections.
    confirmed: Draft | None
    error: str | None
    has_photo: bool = False

    @property
    def shown(self) -> Draft | None:
        """A pending log may hold a draft that the LLM has yet to add to."""
        return self.confirmed or (self.draft if self.status is LogStatus.DRAFT else None)


logs = Table(
    "logs",
    metadata,
    Column("id", Text, primary_key=True),
    user_column(),
    Column("once_key", Text),
    Column("job_id", Text, nullable=False),
    Column("status", choice(LogStatus), nullable=False),
    Column("time", Time, nullable=False),
    Column("text", Text),
    Column("draft", ValueJson(Draft)),
    Column("confirmed", ValueJson(Draft)),
    # Counts the patient's confirmations, so that the latest correction is known within a second.
    Column("confirmation_number", Integer),
    Column("meal_digest", Text),
    Column("error", Text),
    # Only until it is transcribed.
    Column("audio", LargeBinary),
    Column("has_photo", Boolean, nullable=False, server_default=false()),
    UniqueConstraint("patient_key", "once_key"),
    Index(None, "patient_key", "time", "id"),
    Index(None, "patient_key", "confirmation_number"),
    Index(None, "patient_key", "meal_digest"),
)


def insert(connection: Connection, **values: Any) -> None:
    connection.execute(logs.insert(), values)


def find(connection: Connection, patient_key: int, **equal: str) -> Log | None:
    query = select_fields(logs, Log).filter_by(patient_key=patient_key, **equal)
    row = connection.execute(query).first()
    return None if row is None else Log(*row)


def page(
    connection: Connection,
    patient_key: int,
    first: tuple[Instant, str],
    end: Instant,
    limit: int,
    status: LogStatus | None,
) -> list[Log]:
    query = select_fields(logs, Log).filter_by(patient_key=patient_key)
    query = query.where(tuple_(logs.c.time, logs.c.id) >= first, logs.c.time < end)
    query = query.filter_by(status=status) if status else query
    rows = connection.execute(query.order_by(logs.c.time, logs.c.id).limit(limit))
    return [Log(*row) for row in rows]


def next_confirmation_number(connection: Connection, patient_key: int) -> int:
    last = select(func.max(logs.c.confirmation_number)).filter_by(patient_key=patient_key)
    return (connection.scalar(last) or 0) + 1


def remove(connection: Connection, log_id: str) -> None:
    connection.execute(delete(logs).filter_by(id=log_id))


def audio(connection: Connection, log_id: str) -> bytes:
    return connection.scalar(select(logs.c.audio).filter_by(id=log_id)) or b""


def change(connection: Connection, log_id: str, **values: Any) -> None:
    connection.execute(update(logs).filter_by(id=log_id).values(values))
