"""Statements that run on every upload or poll, compiled once and run by the driver itself.

SQLAlchemy's work on each execution takes ten times as long as SQLite's on a few rows.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from enum import Enum
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import sqlalchemy
from sqlalchemy import ClauseElement, Connection, Dialect, exc
from sqlalchemy.sql.compiler import SQLCompiler

# By column. Only choices and booleans have one, so each has few values to remember.
_Converters: TypeAlias = list[tuple[int, Callable[[Any], Any]]]


class _Compiled(NamedTuple):
    sql: str
    constants: dict[str, Any]
    # None for a driver that takes parameters by name.
    order: Sequence[str] | None
    converters: _Converters


class Prepared:
    """Its parameters must be plain numbers and text."""

    def __init__(self, statement: ClauseElement) -> None:
        self._statement = statement
        self._compiled: dict[str, _Compiled] = {}

    def run(self, connection: Connection, /, **parameters: Any) -> Sequence[tuple[Any, ...]]:
        compiled = self._compiled.get(connection.dialect.name) or self._compile(connection.dialect)
        sql, constants, order, converters = compiled
        values = constants | parameters
        rows = execute(connection, sql, values if order is None else [values[n] for n in order])
        return _converted(rows, converters) if rows and converters else rows

    def _compile(self, dialect: Dialect) -> _Compiled:
        compiled = self._statement.compile(dialect=dialect)
        assert isinstance(compiled, SQLCompiler)
        constants = {
            name: bound.value.value if isinstance(bound.value, Enum) else bound.value
            for bound, name in compiled.bind_names.items()
            if not bound.required
        }
        converters: _Converters = [
            (index, cache(convert))
            for index, column in enumerate(getattr(self._statement, "exported_columns", ()))
            if type(column.type) in (sqlalchemy.Enum, sqlalchemy.Boolean)
            and (convert := column.type.result_processor(dialect, None))
        ]
        self._compiled[dialect.name] = _Compiled(
            compiled.string, constants, compiled.positiontup, converters
        )
        return self._compiled[dialect.name]


def execute(
    connection: Connection, sql: str, values: Any = (), for_each: bool = False
) -> Sequence[tuple[Any, ...]]:
    """Driver SQL, with SQLAlchemy's errors. With `for_each`, `values` holds many rows."""
    dialect, driver = connection.dialect, connection.connection
    try:
        with closing(driver.cursor()) as cursor:
            (cursor.executemany if for_each else cursor.execute)(sql, values)
            # psycopg's `description` would tell too, but makes an object for each column.
            has_rows = dialect.name == "sqlite" or cursor.rownumber is not None
            return cursor.fetchall() if has_rows else ()
    except dialect.loaded_dbapi.Error as error:
        if dialect.is_disconnect(error, driver, None):
            # As SQLAlchemy does: the pool's other connections went with the server.
            connection.invalidate(error)
            connection.engine.dispose()
        raise exc.DBAPIError.instance(sql, None, error, dialect.loaded_dbapi.Error) from error


def _converted(rows: Sequence[tuple[Any, ...]], converters: _Converters) -> list[tuple[Any, ...]]:
    columns: list[Iterable[Any]] = list(zip(*rows, strict=True))
    for index, convert in converters:
        columns[index] = map(convert, columns[index])
    return list(zip(*columns, strict=True))
