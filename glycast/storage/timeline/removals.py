"""The ids of rows that are gone, for clients that follow changes and still hold them."""

from collections.abc import Iterable, Iterator

import orjson
from sqlalchemy import BigInteger, Column, Connection, Table, Text, select

from glycast.storage.engine.schema import metadata, user_column
from glycast.storage.timeline.change_sequence import next_stamps

_ROWS_AT_A_TIME = 50

removals = Table(
    "removals",
    metadata,
    user_column(primary_key=True),
    Column("changed_ms", BigInteger, primary_key=True),
    # The name of the list, such as "readings".
    Column("type", Text, nullable=False),
    # All that one write removed, as a JSON array: an undone import leaves few rows.
    Column("ids", Text, nullable=False),
)


def note(connection: Connection, patient_key: int, type_name: str, ids: Iterable[str]) -> None:
    if listed := list(ids):
        [stamp] = next_stamps(connection, patient_key, 1)
        row = {"changed_ms": stamp, "type": type_name, "ids": orjson.dumps(listed).decode()}
        connection.execute(removals.insert(), row | {"patient_key": patient_key})


def between(
    connection: Connection, patient_key: int, first_ms: int, last_ms: int
) -> Iterator[tuple[int, str, list[str]]]:
    """Stamp, type and ids. A row can hold thousands, so few are read at a time."""
    query = select(*removals.c["changed_ms", "type", "ids"]).filter_by(patient_key=patient_key)
    query = query.order_by(removals.c.changed_ms).limit(_ROWS_AT_A_TIME)
    while rows := connection.execute(
        query.where(removals.c.changed_ms.between(first_ms, last_ms))
    ).all():
        yield from ((stamp, type_name, orjson.loads(ids)) for stamp, type_name, ids in rows)
        first_ms = rows[-1][0] + 1
