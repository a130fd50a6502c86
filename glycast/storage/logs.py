"""Meal logs, from what was said to what was confirmed."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import (
    JSON,
    Column,
    Connection,
    Dialect,
    Index,
    LargeBinary,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    select,
    update,
)

from glycast.domain.draft import Draft
from glycast.domain.time import Instant
from glycast.storage.schema import Time, choice, metadata, select_fields, user_column

_drafts = TypeAdapter(Draft)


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
    # Once confirmed, with the patient's corrections.
    draft: Draft | None
    error: str | None


class _DraftJson(TypeDecorator[Draft]):
    impl = JSON(none_as_null=True)
    cache_ok = True

    def process_bind_param(self, value: Draft | None, dialect: Dialect) -> Any:
        return value and _drafts.dump_python(value, mode="json")

    def process_result_value(self, value: Any, dialect: Dialect) -> Draft | None:
        return None if value is None else _drafts.validate_python(value)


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
    Column("draft", _DraftJson),
    Column("error", Text),
    # Only until it is transcribed.
    Column("audio", LargeBinary),
    UniqueConstraint("patient_key", "once_key"),
    Index(None, "patient_key", "time"),
)


def insert(connection: Connection, **values: Any) -> None:
    connection.execute(logs.insert(), values)


def find(connection: Connection, patient_key: int, **equal: str) -> Log | None:
    query = select_fields(logs, Log).filter_by(patient_key=patient_key, **equal)
    row = connection.execute(query).first()
    return None if row is None else Log(*row)


def audio(connection: Connection, log_id: str) -> bytes:
    return connection.scalar(select(logs.c.audio).filter_by(id=log_id)) or b""


def change(connection: Connection, log_id: str, **values: Any) -> None:
    connection.execute(update(logs).filter_by(id=log_id).values(values))
