"""Bring a database to this version's schema."""

import importlib
import pkgutil
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, MetaData

from glycast import storage
from glycast.domain.errors import ConflictError
from glycast.storage.database import Database
from glycast.storage.schema import metadata

_POSTGRESQL_LOCK = int.from_bytes(b"glycast")


def current_metadata() -> MetaData:
    """Tables are defined beside their queries, so every storage module must be loaded."""
    for module in pkgutil.walk_packages(storage.__path__, f"{storage.__name__}."):
        importlib.import_module(module.name)
    return metadata


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def upgrade(db: Database) -> None:
    """All or nothing, and safe when several processes start together."""
    with db.engine.begin() as connection:
        # What is set on this connection must not reach the pool.
        connection.detach()
        if db.is_sqlite:
            # Altering a table copies and drops it, which with keys on deletes its children.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql("BEGIN")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_POSTGRESQL_LOCK})")
        _run_revisions(connection)


def _run_revisions(connection: Connection) -> None:
    is_sqlite = connection.dialect.name == "sqlite"
    try:
        command.upgrade(alembic_config(connection), "head")
    except CommandError:
        raise ConflictError("The database is from a newer Glycast; install that one.") from None
    # The check reads every row, so it is run only if a revision changed something.
    if is_sqlite and connection.exec_driver_sql("SELECT total_changes()").scalar():
        broken = connection.exec_driver_sql("PRAGMA foreign_key_check").first()
        if broken:
            raise ConflictError(f"Upgrading would orphan rows of {broken[0]}; nothing was changed.")
