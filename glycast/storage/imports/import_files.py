"""An import's file, kept until its job is done.

It is in compressed pieces, each with a transaction of its own, so that neither storing nor
deleting a large one holds up other writers.
"""

import io
import zlib
from collections.abc import Callable
from typing import Any

from sqlalchemy import (
    Column,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    delete,
    func,
    select,
)

from glycast.storage.engine.database import Database
from glycast.storage.engine.schema import metadata, user_column

PIECE_BYTES = 2**21

import_files = Table(
    "import_files",
    metadata,
    Column("import_id", ForeignKey("imports.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    user_column(index=True),
    Column("deflated", LargeBinary, nullable=False),
)


def add_piece(db: Database, patient_key: int, import_id: str, number: int, piece: bytes) -> None:
    identity = {"patient_key": patient_key, "import_id": import_id, "number": number}
    deflated = zlib.compress(piece, level=1)
    # Queueing the job, which acknowledges the upload, makes the pieces durable too.
    with db.write(durable=False) as connection:
        connection.execute(import_files.insert(), {**identity, "deflated": deflated})


def remove_a_piece(connection: Connection, import_id: str) -> bool:
    """Whether there was one."""
    last = select(func.max(import_files.c.number)).filter_by(import_id=import_id)
    statement = delete(import_files).filter_by(import_id=import_id, number=connection.scalar(last))
    return connection.execute(statement).rowcount > 0


class StoredFile(io.RawIOBase):
    """Reads like the file that was uploaded. `on_progress` hears the share fetched so far."""

    def __init__(
        self, db: Database, import_id: str, size_bytes: int, on_progress: Callable[[float], None]
    ) -> None:
        self._db, self._import_id, self._size_bytes = db, import_id, size_bytes
        self._on_progress = on_progress
        self._position, self._number, self._piece = 0, -1, b""
        self._fetched: set[int] = set()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size_bytes)[whence]
        if position < 0:
            raise OSError("negative position")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size_bytes:
            return 0
        number, start = divmod(self._position, PIECE_BYTES)
        if number != self._number:
            self._fetch(number)
        part = self._piece[start : start + len(buffer)]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)

    def _fetch(self, number: int) -> None:
        query = select(import_files.c.deflated).filter_by(import_id=self._import_id, number=number)
        self._fetched.add(number)
        self._on_progress((len(self._fetched) - 1) * PIECE_BYTES / self._size_bytes)
        with self._db.read() as connection:
            self._piece = zlib.decompress(connection.execute(query).scalar_one())
        self._number = number
