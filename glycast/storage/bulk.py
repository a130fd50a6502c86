"""Inserting many rows in driver SQL: a dict for each would take longer than storing it."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any

from sqlalchemy import Connection, Table


def insert_columns(
    connection: Connection,
    table: Table,
    shared: Mapping[str, Any],
    columns: Mapping[str, Sequence[Any]],
    on_conflict: str = "",
) -> None:
    """Every row has the `shared` values too."""
    into = f"INSERT INTO {table.name} ({', '.join([*shared, *columns])})"
    if connection.dialect.name == "sqlite":
        marks = ", ".join("?" * (len(shared) + len(columns)))
        rows = list(zip(*map(repeat, shared.values()), *columns.values(), strict=False))
        connection.exec_driver_sql(f"{into} VALUES ({marks}) {on_conflict}", rows)
        return
    types = [table.c[name].type for name in columns]
    arrays = ", ".join(f"%b::{kind.compile(connection.dialect)}[]" for kind in types)
    values = [
        list(map(kind.python_type, column))
        for kind, column in zip(types, columns.values(), strict=True)
    ]
    statement = f"{into} SELECT {'%s, ' * len(shared)} * FROM unnest({arrays}) {on_conflict}"
    connection.exec_driver_sql(statement, (*shared.values(), *values))
