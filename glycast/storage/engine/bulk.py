"""Inserting many rows in driver SQL: a dict for each would take longer than storing it."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import Connection, Table

from glycast.storage.engine.prepared import execute

# Binding the shared values once for this many rows is four times as fast as once for each.
_ROWS_PER_STATEMENT = 250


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
    if all(len(column) == 1 for column in columns.values()):
        marks = ", ".join(["?" if is_sqlite else "%s"] * len(names))
        row = (*shared.values(), *(column[0] for column in columns.values()))
        execute(connection, f"{into} VALUES ({marks}) {on_conflict}", row)
        return
    if is_sqlite:
        cells, width = list(chain.from_iterable(zip(*columns.values(), strict=True))), len(columns)
        for start in range(0, len(cells), _ROWS_PER_STATEMENT * width):
            some = cells[start : start + _ROWS_PER_STATEMENT * width]
            rows = ", ".join([f"({', '.join('?' * width)})"] * (len(some) // width))
            # Without the WHERE, SQLite would take ON CONFLICT for the start of a join.
            query = f"SELECT {'?, ' * len(shared)} * FROM (VALUES {rows}) WHERE true"
            execute(connection, f"{into} {query} {on_conflict}", (*shared.values(), *some))
        return
    types = [table.c[name].type for name in columns]
    arrays = ", ".join(f"%b::{kind.compile(connection.dialect)}[]" for kind in types)
    values = [
        list(map(kind.python_type, column))
        for kind, column in zip(types, columns.values(), strict=True)
    ]
    statement = f"{into} SELECT {'%s, ' * len(shared)} * FROM unnest({arrays}) {on_conflict}"
    execute(connection, statement, (*shared.values(), *values))
