"""Treatments that pump apps were given, and must now be told to drop."""

from collections.abc import Sequence
from typing import Any

import orjson
from sqlalchemy import BigInteger, Column, Connection, Index, Table, Text, select

from glycast.domain.nightscout import SHARED_ID_MARK, Row
from glycast.storage.engine.schema import metadata, user_column
from glycast.storage.privacy.rules import rules
from glycast.storage.timeline.change_sequence import next_stamps

retired = Table(
    "retired_treatments",
    metadata,
    user_column(primary_key=True),
    Column("changed_ms", BigInteger, primary_key=True),
    Column("identifier", Text, nullable=False),
    Column("time_ms", BigInteger, nullable=False),
    # As it was given out: an app needs the amounts to know which kind of record to drop.
    Column("document", Text, nullable=False),
    Index(None, "patient_key", "identifier"),
    info=rules(aged_by="time_ms"),
)
_column = retired.c


def add(
    connection: Connection, patient_key: int, treatments: Sequence[tuple[int, dict[str, Any]]]
) -> None:
    """Each is its time in milliseconds, and its document."""
    if not treatments:
        return
    stamps = next_stamps(connection, patient_key, len(treatments))
    rows = [
        {
            "patient_key": patient_key,
            "changed_ms": stamp,
            "identifier": document.get("identifier") or document["_id"],
            "time_ms": time_ms,
            "document": orjson.dumps(document | {"isValid": False}).decode(),
        }
        for (time_ms, document), stamp in zip(treatments, stamps, strict=True)
    ]
    connection.execute(retired.insert(), rows)


def changed_between(
    connection: Connection, patient_key: int, first_ms: int, last_ms: int, limit: int, ours: bool
) -> list[Row]:
    """`ours` adds those that came by other routes, which only some apps are given."""
    query = select(*_column["time_ms", "changed_ms", "document"]).filter_by(patient_key=patient_key)
    query = query.where(_column.changed_ms.between(first_ms, last_ms), *_visible(ours))
    return list(connection.execute(query.order_by(_column.changed_ms).limit(limit)).tuples())


def last_change_ms(connection: Connection, patient_key: int, ours: bool) -> int | None:
    query = select(_column.changed_ms).filter_by(patient_key=patient_key).where(*_visible(ours))
    last: int | None = connection.scalar(query.order_by(_column.changed_ms.desc()).limit(1))
    return last


def holds(connection: Connection, patient_key: int, identifier: str) -> bool:
    query = select(_column.changed_ms).filter_by(patient_key=patient_key, identifier=identifier)
    return connection.scalar(query.limit(1)) is not None


def _visible(ours: bool) -> list[Any]:
    return [] if ours else [~_column.identifier.startswith(SHARED_ID_MARK)]


def of_ours_since(connection: Connection, patient_key: int, first_ms: int) -> list[Row]:
    """By the treatments' own times, in the order in which they were retired."""
    query = select(*_column["time_ms", "changed_ms", "document"]).filter_by(patient_key=patient_key)
    # One was retired no earlier than it was made, and that is what the key can find.
    query = query.where(_column.changed_ms >= first_ms, _column.time_ms >= first_ms)
    query = query.where(_column.identifier.startswith(SHARED_ID_MARK))
    return list(connection.execute(query.order_by(_column.changed_ms)).tuples())
