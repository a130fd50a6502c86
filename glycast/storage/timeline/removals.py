"""The ids of rows that are gone, for clients that follow changes and still hold them."""

from collections.abc import Iterable

import orjson
from sqlalchemy import BigInteger, Column, Connection, Table, Text

from glycast.storage.engine.schema import metadata, user_column
from glycast.storage.timeline.change_sequence import next_stamps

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
