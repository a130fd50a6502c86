"""Bring a database to this version's schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection, Engine

from glycast.domain.errors import ConflictError
from glycast.storage.privacy.scrub_postgresql import DISCARD_COPY

_POSTGRESQL_LOCK = int.from_bytes(b"glycast")


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def upgrade(engine: Engine, revision: str = "head") -> None:
    """All or nothing, and safe when several processes start together."""
    with engine.begin() as connection:
        # What is set on this connection must not reach the pool.
        connection.detach()
        if connection.dialect.name == "sqlite":
            # Altering a table copies and drops it, which with keys on deletes its children.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql("BEGIN")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_POSTGRESQL_LOCK})")
            if _is_behind(connection):
                connection.exec_driver_sql(DISCARD_COPY)
        _run_revisions(connection, revision)


def _is_behind(connection: Connection) -> bool:
    head = ScriptDirectory.from_config(alembic_config(connection)).get_current_head()
    return MigrationContext.configure(connection).get_current_revision() != head


def _run_revisions(connection: Connection, revision: str) -> None:
    is_sqlite = connection.dialect.name == "sqlite"
    try:
        command.upgrade(alembic_config(connection), revision)
    except CommandError:
        raise ConflictError("The database is from a newer Glycast; install that one.") from None
    # The check reads every row, so it is run only if a revision changed something.
    if is_sqlite and connection.exec_driver_sql("SELECT total_changes()").scalar():
        broken = connection.exec_driver_sql("PRAGMA foreign_key_check").first()
        if broken:
            raise ConflictError(f"Upgrading would orphan rows of {broken[0]}; nothing was changed.")
