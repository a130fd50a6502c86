"""Moving rows between databases, by the tables that are really there, so that none is missed."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any, TypeAlias

from sqlalchemy import (
    JSON,
    Connection,
    Engine,
    LargeBinary,
    MetaData,
    Select,
    Table,
    exc,
    select,
    text,
)

Row: TypeAlias = Mapping[str, Any]

_DEADLOCK = "40P01"
_ROWS_AT_ONCE = 5000
# A row can hold a model or a clip of audio.
_ROWS_WITH_FILES_AT_ONCE = 20


def tables_in(connection: Connection) -> dict[str, Table]:
    """Each after those that it refers to."""
    metadata = MetaData()
    metadata.reflect(connection, only=lambda name, _: name != "alembic_version")
    for table in metadata.tables.values():
        for column in table.c:
            if isinstance(column.type, JSON):
                column.type.none_as_null = True
    return {table.name: table for table in metadata.sorted_tables}


def revision_of(connection: Connection) -> str:
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")))


@contextmanager
def snapshot(engine: Engine) -> Iterator[Connection]:
    """The database as it is at one moment, while others go on writing."""
    with engine.connect() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def rows_of(
    connection: Connection, table: Table, query: Select[Any] | None = None
) -> Iterator[Row]:
    """Streamed, so that memory does not grow with the table."""
    query = select(table) if query is None else query
    result = connection.execute(query.execution_options(yield_per=rows_at_once(table)))
    names = list(map(str, result.keys()))
    return (dict(zip(names, row, strict=True)) for row in result)


def insert_rows(connection: Connection, table: Table, rows: Iterable[Row]) -> None:
    remaining = iter(rows)
    while some := list(islice(remaining, rows_at_once(table))):
        connection.execute(table.insert(), some)


def replace_everything(source: Connection, target: Connection) -> None:
    """Both must be at one revision."""
    sources, targets = tables_in(source), tables_in(target)
    if target.dialect.name == "sqlite":
        for table in reversed(targets.values()):
            target.execute(table.delete())
    else:
        _truncate(target, targets.values())
    for name, table in targets.items():
        insert_rows(target, table, rows_of(source, sources[name]))
    if target.dialect.name != "sqlite":
        for table in targets.values():
            _resume_numbering(target, table)


def replace_pages(source: Connection, target: Connection) -> None:
    """From one SQLite file to another, in one transaction, and far faster than row by row."""
    into: Any = target.connection.driver_connection
    # Both ends must belong to one build of SQLite.
    with closing(type(into)(source.engine.url.database)) as pages:
        try:
            pages.backup(into)
        except into.OperationalError as error:
            raise exc.OperationalError(None, None, error) from error


def _truncate(connection: Connection, tables: Iterable[Table]) -> None:
    """A running service locks them in other orders, and PostgreSQL may end either side's wait."""
    names = ", ".join(map(connection.dialect.identifier_preparer.format_table, tables))
    while True:
        try:
            with connection.begin_nested():
                connection.exec_driver_sql(f"TRUNCATE {names}")
            return
        except exc.OperationalError as error:
            if getattr(error.orig, "sqlstate", None) != _DEADLOCK:
                raise


def _resume_numbering(connection: Connection, table: Table) -> None:
    if "key" in table.c:
        sequence = f"pg_get_serial_sequence('{table.name}', 'key')"
        connection.exec_driver_sql(f"SELECT setval({sequence}, max(key)) FROM {table.name}")


def rows_at_once(table: Table) -> int:
    holds_files = any(isinstance(c.type, LargeBinary) and c.name != "points" for c in table.c)
    return _ROWS_WITH_FILES_AT_ONCE if holds_files else _ROWS_AT_ONCE
