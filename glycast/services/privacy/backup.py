"""Backups. From either database a backup is one SQLite file, so the migrations upgrade it too."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from sqlalchemy import URL, Engine, NullPool, create_engine, exc

from glycast.domain.errors import ConflictError, InvalidInputError
from glycast.migrations.upgrade import upgrade
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.privacy import copying, scrub_postgresql


def back_up(db: Database, file: Path) -> None:
    """An earlier file of that name is replaced only by a complete one."""
    if db.is_sqlite and file.resolve() == Path(db.engine.url.database or "").resolve():
        raise InvalidInputError(f"{file} is the database itself.")
    if not file.parent.is_dir():
        raise InvalidInputError(f"There is no folder {file.parent}.")
    with (
        _writing(f"{file} could not be written", "An earlier backup of that name is unchanged."),
        TemporaryDirectory(dir=file.parent, prefix=".glycast-") as folder,
    ):
        _write_copy(db, partial := Path(folder) / "backup")
        partial.replace(file)


@contextmanager
def _writing(failure: str, comfort: str) -> Iterator[None]:
    """Turns a disk that is full, or refuses, into a message."""
    try:
        yield
    except (OSError, exc.OperationalError) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error.orig).splitlines()[0]
        raise ConflictError(
            f"{failure}: {cause}. The disk needs room for a copy of the database. {comfort}"
        ) from None


def _write_copy(db: Database, file: Path) -> None:
    file.touch(mode=0o600)
    if db.is_sqlite:
        with db.read() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(file),))
    else:
        with copying.snapshot(db.engine) as source:
            upgrade(copy := file_engine(file), copying.revision_of(source))
            with copy.begin() as target:
                copying.replace_everything(source, target)
    with file.open("rb") as written:
        os.fsync(written.fileno())


def restore(db: Database, file: IO[bytes], replace: bool, scratch: Path) -> int:
    """A failure leaves the database as it was. Gives the number of accounts."""
    with db.read() as connection:
        if not replace and users.count(connection):
            raise ConflictError("This database has accounts; --replace overwrites all it holds.")
    with (
        _writing("The backup could not be restored", "The database is unchanged."),
        _upgraded_copy(file, scratch) as copy,
        copy.connect() as source,
    ):
        if db.is_sqlite:
            with db.read() as target:
                copying.replace_pages(source, target)
        else:
            with db.write() as target:
                target.exec_driver_sql(scrub_postgresql.DISCARD_COPY)
                copying.replace_everything(source, target)
        return users.count(source)


def file_engine(file: Path) -> Engine:
    """For a file that only this process opens."""
    url = URL.create("sqlite", database=str(file))
    return create_engine(url, poolclass=NullPool, hide_parameters=True)


@contextmanager
def _upgraded_copy(file: IO[bytes], scratch: Path) -> Iterator[Engine]:
    scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch) as folder:
        with (path := Path(folder) / "backup").open("wb") as written:
            shutil.copyfileobj(file, written)
        copy = file_engine(path)
        try:
            with copy.connect() as connection:
                copying.revision_of(connection)
                is_whole = connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        except exc.DatabaseError:
            is_whole = False
        if not is_whole:
            raise InvalidInputError("That is not a Glycast backup, or it is damaged.")
        upgrade(copy)
        yield copy
