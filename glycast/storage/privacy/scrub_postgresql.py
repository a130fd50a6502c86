"""Clearing deleted rows out of PostgreSQL's tables, while they are in use.

Plain VACUUM frees a row's space and leaves its bytes there, so each table is written anew. VACUUM
FULL does that for a small one. It would lock a large one for too long, so that is copied in
slices, while a trigger repeats every change in the copy, which then takes its place.
"""

import logging
import time
from collections.abc import Callable, Iterator
from typing import Any

from sqlalchemy import Connection, Table, column, exc, select, table, text, tuple_
from sqlalchemy.dialects.postgresql import insert

from glycast.storage.engine.database import Database
from glycast.storage.privacy import copying

log = logging.getLogger(__name__)

# VACUUM FULL rewrites this much in about a tenth of a second.
LARGEST_LOCKED_BYTES = 8 * 2**20
# A copy needs as much disk again, and one that filled the disk would stop the service.
LARGEST_COPIED_BYTES = 10 * 2**30
_SCHEMA = "glycast_scrub"
# A crash leaves the copy and its trigger, which are harmless until the table is altered or emptied.
DISCARD_COPY = f"DROP SCHEMA IF EXISTS {_SCHEMA} CASCADE"
_LOCK = int.from_bytes(b"scrub")
# Under deadlock_timeout, so that it is always this work that gives way, and never an upload.
_LOCK_TIMEOUT = "200ms"
_LOCK_NOT_AVAILABLE = "55P03"
_TRIES = 20

_FACTS = text("""
    SELECT pg_total_relation_size(oid),
        EXISTS (SELECT FROM pg_constraint WHERE confrelid = c.oid),
        relacl IS NOT NULL OR relrowsecurity
            OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal)
            OR EXISTS (SELECT FROM pg_depend WHERE refobjid = c.oid AND classid
                IN ('pg_rewrite'::regclass, 'pg_publication_rel'::regclass))
            OR EXISTS (SELECT FROM pg_publication WHERE puballtables),
        EXISTS (SELECT FROM pg_stats WHERE (schemaname, tablename) = (current_schema, relname))
    FROM pg_class c WHERE oid = CAST(:name AS regclass)""")
_CONSTRAINTS = text("""
    SELECT format('ADD CONSTRAINT %I %s', conname, pg_get_constraintdef(oid)) FROM pg_constraint
    WHERE conrelid = CAST(:name AS regclass) AND contype IN ('p', 'u', 'f')""")
_INDEXES = text("""
    SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = CAST(:name AS regclass)
    AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)""")
_OLDER_READERS = text("""
    SELECT count(*) FROM pg_stat_activity WHERE pid <> pg_backend_pid()
    AND backend_type IS DISTINCT FROM 'autovacuum worker'
    AND greatest(age(backend_xid), CASE datname WHEN current_database() THEN age(backend_xmin) END)
        >= age(CAST(:xid AS xid))""")


class _BusyError(Exception):
    """Something else holds a table, or an old snapshot, for longer than is worth waiting."""


def size(connection: Connection) -> int:
    return int(connection.scalar(text("SELECT pg_database_size(current_database())")))


def scrub(db: Database) -> bool:
    """False if it must be tried again later."""
    with db.engine.connect() as connection:
        # Closing it for good releases the lock and forgets the setting.
        connection.detach()
        if not connection.scalar(text(f"SELECT pg_try_advisory_lock({_LOCK})")):
            return False
        connection.exec_driver_sql(f"SET lock_timeout = '{_LOCK_TIMEOUT}'")
        try:
            _run(connection, DISCARD_COPY)
            _outwait_readers(connection)
            for one in copying.tables_in(connection).values():
                _rewrite(connection, one)
            # The planner's samples of each column are rows too.
            _outwait_readers(connection)
            _run(connection, "VACUUM FULL pg_statistic")
        except _BusyError:
            return False
    return True


def _rewrite(connection: Connection, source: Table) -> None:
    name = _quoted(connection, source.name)
    size, is_referred_to, is_customised, has_samples = connection.execute(
        _FACTS, {"name": name}
    ).one()
    is_plain = len(source.primary_key) > 0 and not (is_referred_to or is_customised)
    can_copy = is_plain and size <= LARGEST_COPIED_BYTES
    # ANALYZE leaves the old samples of a table that is now empty.
    keeps_samples = has_samples and not connection.scalar(select(select(source).exists()))
    if can_copy and (size > LARGEST_LOCKED_BYTES or keeps_samples):
        _replace_by_copy(connection, source)
    elif is_referred_to or size <= LARGEST_LOCKED_BYTES:
        _run(connection, f"VACUUM FULL {name}")
    else:
        log.warning("An erasure could not rewrite %s; use pg_repack or VACUUM FULL", source.name)
        _run(connection, f"VACUUM {name}")
    _run(connection, f"ANALYZE {name}")


def _replace_by_copy(connection: Connection, source: Table) -> None:
    name = _quoted(connection, source.name)
    copy, schema = (
        f"{_SCHEMA}.{name}",
        connection.scalar(text("SELECT quote_ident(current_schema)")),
    )
    try:
        _begin_copy(connection, source, schema)
        _copy_rows(connection, source)
        # A backup that began earlier would find the copy short of rows.
        _outwait_readers(connection)
        is_whole = f"SELECT (SELECT count(*) FROM {name}) = (SELECT count(*) FROM {copy})"
        if not connection.exec_driver_sql(is_whole).scalar():
            raise _BusyError
        swap = [f"LOCK TABLE {name}"]
        sequences = list(_sequences(connection, source))
        swap += [f"ALTER SEQUENCE {sequence} OWNED BY NONE" for _, sequence in sequences]
        swap += [f"DROP TABLE {name}", f"ALTER TABLE {copy} SET SCHEMA {schema}"]
        swap += [f"ALTER SEQUENCE {sequence} OWNED BY {name}.{of}" for of, sequence in sequences]
        _run(connection, *swap)
    finally:
        _run(connection, DISCARD_COPY)


def _begin_copy(connection: Connection, source: Table, schema: str) -> None:
    name = _quoted(connection, source.name)
    copy, about = f"{_SCHEMA}.{name}", {"name": name}
    key = [_quoted(connection, one.name) for one in source.primary_key]
    same_row = " AND ".join(f"{one} = OLD.{one}" for one in key)
    indexes = connection.scalars(_INDEXES, about).all()
    _run(
        connection,
        f"CREATE SCHEMA {_SCHEMA}",
        f"CREATE TABLE {copy} (LIKE {name} INCLUDING ALL EXCLUDING INDEXES)",
        *(f"ALTER TABLE {copy} {one}" for one in connection.scalars(_CONSTRAINTS, about)),
        *(one.replace(f" ON {schema}.", f" ON {_SCHEMA}.", 1) for one in indexes),
        f"""CREATE FUNCTION {_SCHEMA}.mirror() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_OP <> 'INSERT' THEN DELETE FROM {copy} WHERE {same_row}; END IF;
            IF TG_OP <> 'DELETE' THEN INSERT INTO {copy} SELECT NEW.*; END IF;
            RETURN NULL; END $$""",
        f"""CREATE TRIGGER mirror AFTER INSERT OR UPDATE OR DELETE ON {name}
            FOR EACH ROW EXECUTE FUNCTION {_SCHEMA}.mirror()""",
    )


def _copy_rows(connection: Connection, source: Table) -> None:
    """Each row is locked while it is copied, so the trigger sees any change to it afterwards."""
    copy = table(source.name, *(column(one.name) for one in source.c), schema=_SCHEMA)
    key, at_once = list(source.primary_key), copying.rows_at_once(source)
    after: list[Any] = []
    while True:
        last = connection.execute(
            select(*key).where(*after).order_by(*key).offset(at_once).limit(1)
        ).first()
        upto = [tuple_(*key) <= tuple(last)] if last else []
        rows = select(source).where(*after, *upto).with_for_update(read=True)
        statement = insert(copy).from_select(source.c.keys(), rows)
        _giving_way(connection.execute, statement.on_conflict_do_nothing())
        if last is None:
            return
        after = [tuple_(*key) > tuple(last)]


def _sequences(connection: Connection, source: Table) -> Iterator[tuple[str, str]]:
    query = text("SELECT pg_get_serial_sequence(:table, :column)")
    for one in source.c:
        about = {"table": _quoted(connection, source.name), "column": one.name}
        if sequence := connection.scalar(query, about):
            yield _quoted(connection, one.name), sequence


def _outwait_readers(connection: Connection) -> None:
    """A rewrite keeps every deleted row that an open snapshot could still see."""
    xid = connection.scalar(text("SELECT CAST(CAST(pg_current_xact_id() AS xid) AS text)"))
    for _ in range(_TRIES):
        if not connection.scalar(_OLDER_READERS, {"xid": xid}):
            return
        time.sleep(0.1)
    raise _BusyError


def _run(connection: Connection, *statements: str) -> None:
    """Sent together, which makes them one transaction."""
    _giving_way(connection.exec_driver_sql, "; ".join(statements).replace("%", "%%"))


def _giving_way(execute: Callable[[Any], object], statement: Any) -> None:
    for _ in range(_TRIES):
        try:
            execute(statement)
            return
        except exc.OperationalError as error:
            if getattr(error.orig, "sqlstate", None) != _LOCK_NOT_AVAILABLE:
                raise
            time.sleep(0.2)
    raise _BusyError


def _quoted(connection: Connection, name: str) -> str:
    return connection.dialect.identifier_preparer.quote(name)
