"""Keeping an import from filling the disk, which would stop every patient's uploads."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import exc

from glycast.domain.errors import TooLargeError
from glycast.storage.engine.database import UNAVAILABLE, Database

# For live uploads, and for the log through which SQLite writes, even to delete.
RESERVE_BYTES = 16 * 2**20
NO_ROOM = (
    "The server's disk has no room for this file, so nothing was imported. "
    "Ask whoever runs the server to make room."
)
_SQLITE_FULL, _POSTGRESQL_FULL = "SQLITE_FULL", "53100"


def check_room(db: Database, needed_bytes: int) -> None:
    """PostgreSQL does not tell its free space, so there only `refusing_if_full` applies."""
    if not db.is_sqlite:
        return
    free_bytes = shutil.disk_usage(Path(db.engine.url.database or "").parent).free
    if free_bytes >= RESERVE_BYTES + needed_bytes:
        return
    with db.read() as connection:
        pages, page_bytes = (
            connection.exec_driver_sql(f"PRAGMA {name}").scalar_one()
            for name in ("freelist_count", "page_size")
        )
    # Free pages can take the rows, but not the log.
    if free_bytes < RESERVE_BYTES + max(0, needed_bytes - pages * page_bytes):
        raise TooLargeError(NO_ROOM)


def give_back(db: Database) -> None:
    """SQLite uses deleted rows' pages again at once. PostgreSQL would wait for its next vacuum."""
    for table in () if db.is_sqlite else ("import_files", "import_rows", "readings"):
        # A vacuum needs a little room itself, and the import must end even if there is none.
        with suppress(*UNAVAILABLE), db.read() as connection:
            connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED) {table}")


@contextmanager
def refusing_if_full() -> Iterator[None]:
    """Other work waits for room to be made. An import gives up its own instead."""
    try:
        yield
    except exc.DBAPIError as error:
        code = getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", "")
        if code in (_SQLITE_FULL, _POSTGRESQL_FULL):
            raise TooLargeError(NO_ROOM) from None
        raise
