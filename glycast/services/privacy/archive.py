"""Everything about one account as a ZIP, and the way from it into another Glycast."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import orjson
from sqlalchemy import Connection, LargeBinary, Table, exc

from glycast.domain.errors import ConflictError, InvalidInputError
from glycast.domain.time import format_time, now
from glycast.domain.users import Patient
from glycast.storage.accounts import shares, users
from glycast.storage.engine.database import Database
from glycast.storage.privacy import copying, patient_rows
from glycast.storage.privacy.copying import Row

MANIFEST = "glycast-export.json"
_ABOUT = (
    "Each file in tables/ has one JSON object a line. Times are seconds since 1970 UTC "
    "(milliseconds where a name ends in _ms), glucose is mg/dL, and files are base64. "
    "Passwords, tokens and notification addresses are left out."
)


def written(db: Database, patient: Patient) -> IO[bytes]:
    """A temporary file, so that a slow download holds no snapshot of the database open."""
    try:
        with ExitStack() as on_failure:
            write(db, patient, file := on_failure.enter_context(TemporaryFile()))
            file.flush()
            on_failure.pop_all()
    except OSError as error:
        raise ConflictError(f"The server could not write the export: {error.strerror}.") from None
    return file


def write(db: Database, patient: Patient, file: IO[bytes]) -> None:
    with (
        copying.snapshot(db.engine) as connection,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive,
    ):
        about: dict[str, Any] = {"about": _ABOUT, "patient": patient.id}
        about["exported_at"] = format_time(now())
        about["revision"] = copying.revision_of(connection)
        about["reads"] = [
            {"patient": other.name or other.email, "scope": scope}
            for other, scope in shares.granted_to(connection, patient.key).items()
        ]
        archive.writestr(MANIFEST, orjson.dumps(about, option=orjson.OPT_INDENT_2))
        for table in copying.tables_in(connection).values():
            if patient_rows.is_exported(table):
                with archive.open(_member(table), "w", force_zip64=True) as lines:
                    for row in patient_rows.exported(connection, table, patient.key):
                        lines.write(orjson.dumps(row, _base64, orjson.OPT_APPEND_NEWLINE))


def adopt(db: Database, file: Path, scratch: Path) -> Patient:
    """A new account with all that the archive holds. The rows are trusted, as a backup's are."""
    from glycast.migrations.upgrade import upgrade
    from glycast.services.privacy.backup import file_engine

    scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch) as folder:
        # By way of a database of the archive's own revision, so that migrations upgrade it.
        staging = file_engine(Path(folder) / "staging")
        try:
            with ZipFile(file) as archive:
                upgrade(staging, orjson.loads(archive.read(MANIFEST))["revision"])
                with staging.begin() as connection:
                    _insert(connection, lambda table: _read(archive, table))
        except (BadZipFile, KeyError, ValueError, zlib.error, exc.StatementError):
            raise InvalidInputError(f"{file} is not a Glycast export, or is damaged.") from None
        upgrade(staging)
        try:
            with staging.connect() as source, db.write() as target:
                staged = copying.tables_in(source)
                key = _insert(target, lambda t: patient_rows.exported(source, staged[t.name], 1))
                return users.get(target, key)
        except exc.IntegrityError:
            raise ConflictError("That patient or email already has an account here.") from None


def _insert(connection: Connection, rows_for: Callable[[Table], Iterator[Row]]) -> int:
    tables = copying.tables_in(connection)
    [account] = rows_for(tables["users"])
    statement = tables["users"].insert().returning(tables["users"].c.key)
    key: int = connection.execute(statement, account).scalar_one()
    for table in filter(patient_rows.can_move, tables.values()):
        copying.insert_rows(connection, table, ({**r, "patient_key": key} for r in rows_for(table)))
    return key


def _read(archive: ZipFile, table: Table) -> Iterator[Row]:
    files = [column.name for column in table.c if isinstance(column.type, LargeBinary)]
    with archive.open(_member(table)) as lines:
        for row in map(orjson.loads, lines):
            yield row | {name: b64decode(row[name]) for name in files if row[name] is not None}


def _member(table: Table) -> str:
    return f"tables/{table.name}.jsonl"


def _base64(file: Any) -> str:
    return b64encode(file).decode()
