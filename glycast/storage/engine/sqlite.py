"""A SQLite that several processes can write without losing a commit."""

import sqlite3
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event

from glycast.domain.errors import InvalidInputError
from glycast.storage.engine.prepared import execute

BUSY_SECONDS = 30

_PRAGMAS = (
    f"busy_timeout = {BUSY_SECONDS * 1000}",
    "journal_mode = WAL",
    # NORMAL can lose the last commits when the power fails.
    "synchronous = FULL",
    # On macOS, fsync alone leaves a commit in the drive's cache.
    "fullfsync = ON",
    # Otherwise the WAL keeps the size of the largest transaction that there has been.
    f"journal_size_limit = {64 * 2**20}",
    "foreign_keys = ON",
    # Deleted audio and entries must not linger in free pages.
    "secure_delete = ON",
)


def is_safe(version: tuple[int, ...]) -> bool:
    """Whether the build has the fix for the race that corrupts a WAL which processes share."""
    backports = {(3, 44): 6, (3, 50): 7}
    return version >= (3, 51, 3) or version[2] >= backports.get((version[0], version[1]), 1000)


def _driver() -> ModuleType:
    driver: ModuleType = sqlite3
    if find_spec("pysqlite3"):
        from pysqlite3 import dbapi2

        driver = dbapi2
    if not is_safe(driver.sqlite_version_info):
        raise InvalidInputError(
            f"SQLite {driver.sqlite_version} can corrupt a database that several processes write. "
            "Use a Python with SQLite 3.51.3 or later (conda-forge's has it), "
            "or set GLYCAST_DATABASE_URL to a PostgreSQL database."
        )
    return driver


def engine(url: URL, **options: Any) -> Engine:
    if not url.database:
        raise InvalidInputError("GLYCAST_DATABASE_URL: a SQLite address must name a file")
    file = Path(url.database)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():
        # SQLite gives the WAL the same mode as the database.
        file.touch(mode=0o600)
    made = create_engine(url, module=_driver(), **options)

    @event.listens_for(made, "connect")
    def configure(connection: Any, _record: Any) -> None:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return made


def begin(connection: Connection, durable: bool) -> None:
    if connection.info.get("durable", True) != durable:
        execute(connection, f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        connection.info["durable"] = durable
    # A deferred transaction fails at once if another writer gets in before its first write.
    execute(connection, "BEGIN IMMEDIATE")
