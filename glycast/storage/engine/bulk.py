"""Inserting many rows in driver SQL: a dict for each would take longer than storing it."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any

from sqlalchemy import Connection, Table

from glycast.storage.engine.prepared import execute


def insert_columns(
    connection: Connection,
    table: Table,
    shared: Mapping[str, Any],
    columns: Mapping[str, Sequence[Any]],
    on_conflict: str = "",
) -> None:
    """Every row has the `shared` values too."""
    names = [f'"{name}"' for name in (*shared, *columns)]
    is_sqlite = connection.dialect.name == "sqlite"
    into = f"INSERT INTO {table.name} ({', '.join(names)})"
    if is_sqlite or all(len(column) == 1 for column in columns.values()):
        marks = ", ".join(["?" if is_sqlite else "%s"] * len(names))
        rows = list(zip(*map(repeat, shared.values()), *columns.values(), strict=False))
        statement = f"{into} VALUES ({marks}) {on_conflict}"
        execute(connection, statement, rows if is_sqlite else rows[0], for_each=is_sqlite)
        return
    types = [table.c[name].type for name in columns]
    arrays = ", ".join(f"%b::{kind.compile(connection.dialect)}[]" for kind in types)
    values = [
        list(map(kind.python_type, column))
        for kind, column in zip(types, columns.values(), strict=True)
    ]
    statement = f"{into} SELECT {'%s, ' * len(shared)} * FROM unnest({arrays}) {on_conflict}"
    execute(connection, statement, (*shared.values(), *values))
