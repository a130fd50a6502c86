"""Inserting rows that are tuples already: a dict for each would take longer than storing it."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Enum, Table


def insert_rows(
    connection: Connection,
    table: Table,
    shared: Mapping[str, Any],
    names: Sequence[str],
    rows: Sequence[Sequence[Any]],
) -> None:
    """Every row has the `shared` values too. A choice is stored as its text."""
    columns: dict[str, Sequence[Any]] = {
        name: [value] * len(rows) for name, value in shared.items()
    }
    for name, values in zip(names, zip(*rows, strict=True), strict=True):
        # Binding a null is slow, and most of these columns hold nothing else.
        if values.count(None) < len(values):
            is_choice = isinstance(table.c[name].type, Enum)
            columns[name] = [value and str(value) for value in values] if is_choice else values
    marks = ", ".join(["?" if connection.dialect.name == "sqlite" else "%s"] * len(columns))
    quoted = ", ".join(f'"{name}"' for name in columns)
    statement = f"INSERT INTO {table.name} ({quoted}) VALUES ({marks})"
    connection.exec_driver_sql(statement, list(zip(*columns.values(), strict=True)))
