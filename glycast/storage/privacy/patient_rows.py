"""Which rows, in every table, are one patient's."""

from collections.abc import Iterable, Iterator

from sqlalchemy import Column, ColumnElement, Connection, Table, delete, exists, select, tuple_

from glycast.storage.engine.catalogue import all_metadata
from glycast.storage.privacy import rules
from glycast.storage.privacy.copying import Row, rows_at_once, rows_of

_OWNER_COLUMNS = ("patient_key", "user_key")
# The server's own numbering, which means nothing elsewhere.
_LOCAL = {"key", "invited_by_key", "invited_for_key", *_OWNER_COLUMNS}
# The operator who adopts an account vouches for it, whatever its standing was.
_LOCAL |= {"email_proof", "disabled_at"}


def is_exported(table: Table) -> bool:
    # There is no query for no columns.
    has_content = not {*_LOCAL, *rules.of(table).secrets}.issuperset(table.c.keys())
    return owner_column(table) is not None and rules.of(table).is_exported and has_content


def owner_column(table: Table) -> Column[int] | None:
    names = ("key",) if table.name == "users" else _OWNER_COLUMNS
    return next((table.c[name] for name in names if name in table.c), None)


def belongs_to(table: Table, user_key: int) -> ColumnElement[bool]:
    owner = owner_column(table)
    assert owner is not None, table.name
    return owner == user_key


def has_any(connection: Connection, user_key: int, table_names: Iterable[str]) -> bool:
    tables = all_metadata().tables
    found = (exists().where(belongs_to(tables[name], user_key)) for name in table_names)
    return any(connection.execute(select(*found)).one())


def delete_some(connection: Connection, table: Table, *conditions: ColumnElement[bool]) -> bool:
    """So few rows that a write which waits for it is not held up. False if there were none."""
    some = select(*table.primary_key).where(*conditions).limit(rows_at_once(table)).correlate(None)
    statement = delete(table).where(tuple_(*table.primary_key).in_(some))
    return connection.execute(statement).rowcount > 0


def exported(connection: Connection, table: Table, patient_key: int) -> Iterator[Row]:
    """Without secrets, and with other people named by email."""
    accounts = table.metadata.tables["users"]
    users = accounts.alias()
    columns = [
        select(users.c.email).where(users.c.key == column).label(column.name.removesuffix("_key"))
        if column.references(accounts.c.key) or column.name == "made_by_key"
        else column
        for column in table.c
        if column.name not in {*_LOCAL, *rules.of(table).secrets}
    ]
    query = select(*columns).where(belongs_to(table, patient_key))
    return rows_of(connection, table, query.order_by(*table.primary_key))


def can_move(table: Table) -> bool:
    """Credentials do not, nor grants and notes, whose other party has no account over there."""
    owner = owner_column(table)
    others = {key.column.table.name for key in table.foreign_keys if key.parent is not owner}
    return is_exported(table) and not rules.of(table).secrets and not others & {"users", "teams"}
