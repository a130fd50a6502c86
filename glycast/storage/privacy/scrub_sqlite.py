"""Clearing deleted rows out of a SQLite file of any size, while it is in use.

`secure_delete` zeroes a row as it is deleted. But when SQLite rebalances pages it leaves old
copies of rows in the unallocated middle of a page, where they outlive the row. VACUUM would drop
them, and stop every writer until it had rewritten the file. So those middles are zeroed in place,
a slice at a time. SQLite never reads them (sqlite.org/fileformat.html, "B-tree Pages"), so neither
a reader nor a power cut can be harmed by a write that is half done.
"""

import os
import struct
from functools import cache
from io import FileIO
from pathlib import Path
from threading import Lock

from sqlalchemy import Connection

from glycast.storage.engine.database import Database

_SLICE_BYTES = 8 * 2**20
# By a page's first byte: interior pages of indexes and tables, and then their leaves.
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
# Other pages begin with a page's number, whose first byte is below 2 in a file of fewer pages.
_MOST_PAGES = 2**25
_TRIES_PER_SLICE = 50
_WAIT_FOR_READERS_MS = 200
_one_at_a_time = Lock()


def size(connection: Connection) -> int:
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(connection.exec_driver_sql(query).scalar_one())


def scrub(db: Database) -> bool:
    """False while a long read, such as a backup, still holds the old pages."""
    _forget_samples(db)
    path = Path(db.engine.url.database or "")
    with _one_at_a_time, db.read() as side:
        file = _opened(path, path.stat().st_ino)
        page_size: int = side.exec_driver_sql("PRAGMA page_size").scalar_one()
        if not _empty_wal(side):
            return False
        start = page_size
        while start < size(side) < _MOST_PAGES * page_size:
            if not any(_clear(db, side, file, start, page_size) for _ in range(_TRIES_PER_SLICE)):
                return False
            start += _SLICE_BYTES
        return _empty_wal(side)


def _forget_samples(db: Database) -> None:
    """If an operator has run ANALYZE, the planner keeps samples of each index, such as emails."""
    with db.write() as connection:
        if connection.exec_driver_sql("PRAGMA table_info(sqlite_stat4)").all():
            connection.exec_driver_sql("DELETE FROM sqlite_stat4")


def _clear(db: Database, side: Connection, file: FileIO, start: int, page_size: int) -> bool:
    # Most of the WAL is copied to the file before writers are made to wait.
    _is_all_in_file(side)
    with db.write(durable=False) as writer:
        # With no writer and nothing left to checkpoint, the file is current and nobody changes it.
        if not _is_all_in_file(side):
            return False
        file.seek(start)
        pages = file.read(_SLICE_BYTES)
        for page_start in range(0, len(pages), page_size):
            first, end = _unallocated(pages, page_start, page_size)
            if pages.count(0, first, end) < end - first:
                file.seek(start + first)
                file.write(bytes(end - first))
        _drop_cached_pages(writer)
    os.fsync(file.fileno())
    return True


def _unallocated(pages: bytes, start: int, page_size: int) -> tuple[int, int]:
    """From the end of the page's cell pointers to its first cell."""
    if pages[start] not in _HEADER_BYTES:
        return start, start
    cells, content_start = struct.unpack_from(">HH", pages, start + 3)
    first = _HEADER_BYTES[pages[start]] + 2 * cells
    # The format writes 65,536 as 0.
    return start + first, start + min(content_start or 65_536, page_size)


def _drop_cached_pages(writer: Connection) -> None:
    """Or a connection could write the old bytes back. Any commit empties the others' caches."""
    version = writer.exec_driver_sql("PRAGMA user_version").scalar_one()
    writer.exec_driver_sql(f"PRAGMA user_version = {version}")
    writer.exec_driver_sql("PRAGMA shrink_memory")


def _is_all_in_file(connection: Connection) -> bool:
    is_busy, frames, copied = connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
    return not is_busy and frames == copied >= 0


def _empty_wal(connection: Connection) -> bool:
    """Writers are held up for as long as this waits."""
    _is_all_in_file(connection)
    usual = connection.exec_driver_sql("PRAGMA busy_timeout").scalar_one()
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {_WAIT_FOR_READERS_MS}")
    try:
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {usual}")


@cache
def _opened(path: Path, _inode: int) -> FileIO:
    """Never closed: closing any descriptor of a file drops all of the process's locks on it."""
    return FileIO(os.open(path, os.O_RDWR), "r+", closefd=False)
