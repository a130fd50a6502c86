"""Which rows, in every table, are one patient's."""

from collections.abc import Iterator

from sqlalchemy import Column, Connection, Table, select

from glycast.storage.privacy.copying import Row, rows_of

_OWNER_COLUMNS = ("patient_key", "user_key")
_SECRETS = {
    "users": {"password_hash"},
    "credentials": {"digest"},
    "channels": {"url"},
    "alert_deliveries": {"token"},
    "push_keys": {"private_key"},
    "uploaders": {"digest", "signing_secret"},
    "second_factors": {"secret"},
}
# The server's own numbering, which means nothing elsewhere.
_LOCAL = {"key", "invited_by_key", *_OWNER_COLUMNS}


def is_exported(table: Table) -> bool:
    # An upload waits there only until its readings are in their own tables.
    return owner_column(table) is not None and table.name != "import_files"


def owner_column(table: Table) -> Column[int] | None:
    names = ("key",) if table.name == "users" else _OWNER_COLUMNS
    return next((table.c[name] for name in names if name in table.c), None)


def exported(connection: Connection, table: Table, patient_key: int) -> Iterator[Row]:
    """Without secrets, and with other people named by email."""
    accounts = table.metadata.tables["users"]
    users = accounts.alias()
    columns = [
        select(users.c.email).where(users.c.key == column).label(column.name.removesuffix("_key"))
        if column.references(accounts.c.key)
        else column
        for column in table.c
        if column.name not in _LOCAL | _SECRETS.get(table.name, set())
    ]
    query = select(*columns).where(owner_column(table) == patient_key)  # type: ignore[arg-type]
    return rows_of(connection, table, query.order_by(*table.primary_key))


def can_move(table: Table) -> bool:
    """Credentials do not, nor grants and notes, whose other party has no account over there."""
    owner = owner_column(table)
    others = {key.column.table.name for key in table.foreign_keys if key.parent is not owner}
    return is_exported(table) and table.name not in _SECRETS and not others & {"users", "teams"}
