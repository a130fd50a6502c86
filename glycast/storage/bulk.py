"""Inserting many rows in driver SQL: building a dict for each would take longer than storing it."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Table


def insert_columns(
    connection: Connection,
    table: Table,
    shared: Mapping[str, Any],
    columns: Sequence[str],
    rows: Sequence[tuple[Any, ...]],
    on_conflict: str = "",
) -> None:
    """Each row fills `columns`, and has the `shared` values too."""
    into, same = f"INSERT INTO {table.name} ({', '.join([*shared, *columns])})", (*shared.values(),)
    if connection.dialect.name == "sqlite":
        marks = ", ".join("?" * (len(shared) + len(columns)))
        filled = [same + row for row in rows]
        connection.exec_driver_sql(f"{into} VALUES ({marks}) {on_conflict}", filled)
        return
    types = [table.c[name].type for name in columns]
    arrays = ", ".join(f"%b::{kind.compile(connection.dialect)}[]" for kind in types)
    values = [
        list(map(kind.python_type, column))
        for kind, column in zip(types, zip(*rows, strict=True), strict=True)
    ]
    statement = f"{into} SELECT {'%s, ' * len(shared)} * FROM unnest({arrays}) {on_conflict}"
    connection.exec_driver_sql(statement, (*same, *values))
