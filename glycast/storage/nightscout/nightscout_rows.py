"""Readings, documents and shared treatments, read by time or by the order of their changes."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Select,
    Table,
    Text,
    bindparam,
    case,
    cast,
    false,
    func,
    or_,
    select,
)

from glycast.domain.entries import Dose, Meal
from glycast.domain.nightscout import Collection
from glycast.domain.time import MINUTE
from glycast.domain.trend import LONGEST_STEP_SECONDS, SHORTEST_STEP_SECONDS
from glycast.storage.engine.prepared import Prepared
from glycast.storage.nightscout import retired_treatments
from glycast.storage.nightscout.nightscout_documents import documents
from glycast.storage.timeline import entries
from glycast.storage.timeline.entries import EntryTable
from glycast.storage.timeline.readings import readings

SHARED_TABLES: tuple[EntryTable[Any], ...] = (entries.meals, entries.doses)


class Window(NamedTuple):
    patient_key: int
    # Both inclusive: times, or for `by_change` stamps.
    first_ms: int
    last_ms: int
    limit: int
    newest_first: bool = False
    # Deleted ones are then given too.
    by_change: bool = False
    # Texts of which a document must contain one.
    names: tuple[str, ...] = ()
    with_echoes: bool = False


def of_readings(connection: Connection, window: Window) -> Sequence[tuple[Any, ...]]:
    """Time, stamp, document and slot; `by_change` adds whether it is deleted.

    In place of a document that is missing or outdated stands "MG_DL [CHANGE IN FIVE MINUTES]".
    """
    query = _readings(window.newest_first, window.by_change, len(window.names))
    rows = query.run(connection, **_parameters(window, 1000))
    if not window.by_change:
        return rows
    # History is no news: it is given as if it had arrived at its own time.
    last_ms = rows[-1][1] if len(rows) == window.limit else window.last_ms
    by_time = window._replace(by_change=False, last_ms=last_ms)
    return [*rows, *_history().run(connection, **_parameters(by_time, 1000))]


def of_documents(
    connection: Connection, collection: Collection, window: Window
) -> Sequence[tuple[Any, ...]]:
    """Time, stamp and document."""
    shape = (window.newest_first, window.by_change, len(window.names), window.with_echoes)
    return _documents(collection, *shape).run(connection, **_parameters(window, 1))


def of_shared(
    connection: Connection, table: EntryTable[Any], window: Window
) -> list[tuple[int, str, int, Meal | Dose]]:
    """Stamp, id, edition, and the meal or dose, for those that count and have no document."""
    query = _shared(table, window.newest_first, window.by_change)
    rows = query.run(connection, **_parameters(window, 1000))
    return [(stamp, id_, edition, table.entry_type(*rest)) for stamp, id_, edition, *rest in rows]


def last_change_ms(
    connection: Connection, patient_key: int, collection: Collection, with_shared: bool
) -> int | None:
    tables = [readings] if collection is Collection.ENTRIES else []
    if collection is Collection.TREATMENTS and with_shared:
        tables = [shared.table for shared in SHARED_TABLES]
    queries = [select(func.max(table.c.changed_ms)) for table in tables]
    if collection is Collection.ENTRIES:
        newest = select(func.max(readings.c.time) * 1000)
        queries = [queries[0].where(readings.c.is_history == false()), newest]
    queries.append(select(func.max(documents.c.changed_ms)).filter_by(collection=collection))
    found = (connection.scalar(query.filter_by(patient_key=patient_key)) for query in queries)
    is_of_treatments = collection is Collection.TREATMENTS
    retired = is_of_treatments and retired_treatments.last_change_ms(
        connection, patient_key, with_shared
    )
    return max(filter(None, (*found, retired)), default=None)


def _parameters(window: Window, ms_per_tick: int) -> dict[str, Any]:
    tick = 1 if window.by_change else ms_per_tick
    return {
        "patient_key": window.patient_key,
        "first": -(-window.first_ms // tick),
        "last": window.last_ms // tick,
        "limit": window.limit,
    } | {f"name_{n}": f"%{name}%" for n, name in enumerate(window.names)}


@cache
def _readings(newest_first: bool, by_change: bool, name_count: int) -> Prepared:
    columns = readings.c
    query = select(columns.time * 1000, columns.changed_ms, _served(), columns.slot)
    if by_change:
        query = query.add_columns(columns.deleted).where(columns.is_history == false())
        return _within(query, readings, [columns.changed_ms], newest_first)
    query = query.where(*_containing(readings, name_count), ~columns.deleted)
    return _within(query, readings, [columns.time], newest_first)


@cache
def _history() -> Prepared:
    columns = readings.c
    time_ms = columns.time * 1000
    query = select(time_ms, time_ms.label("stamp"), _served(), columns.slot, columns.deleted)
    # As a sum, so that the database goes by time and not through the index of all history.
    is_history = cast(columns.is_history, Integer) + 0 == 1
    return _within(query.where(is_history), readings, [columns.time], newest_first=False)


def _served() -> ColumnElement[str]:
    uploaded = case((readings.c.corrected_from_mg_dl.is_(None), readings.c.document))
    values = cast(readings.c.mg_dl, Text) + " " + func.coalesce(cast(_change_mg_dl(), Text), "")
    return func.coalesce(uploaded, values)


def _change_mg_dl() -> ColumnElement[float]:
    own, earlier = readings.c, readings.alias().c
    return (
        select((own.mg_dl - earlier.mg_dl) * (5 * MINUTE) / (own.time - earlier.time))
        .where(earlier.patient_key == own.patient_key, ~earlier.deleted)
        .where(earlier.followed == own.followed)
        .where(
            earlier.time.between(own.time - LONGEST_STEP_SECONDS, own.time - SHORTEST_STEP_SECONDS)
        )
        .order_by(earlier.time.desc())
        .limit(1)
        .correlate(readings)
        .scalar_subquery()
    )


@cache
def _documents(
    collection: Collection, newest_first: bool, by_change: bool, name_count: int, with_echoes: bool
) -> Prepared:
    columns = documents.c
    query = select(columns.time_ms, columns.changed_ms, columns.document)
    query = query.where(columns.collection == collection, *_containing(documents, name_count))
    if not with_echoes:
        query = query.where(columns.echo_of.is_(None))
    if by_change:
        return _within(query, documents, [columns.changed_ms], newest_first)
    order = [columns.time_ms, columns.changed_ms]
    return _within(query.where(~columns.deleted), documents, order, newest_first)


@cache
def _shared(entry_table: EntryTable[Any], newest_first: bool, by_change: bool) -> Prepared:
    table = entry_table.table
    columns = table.c["changed_ms", "id", "edition", *entry_table.entry_type.__dataclass_fields__]
    query = select(*columns).where(table.c.edition.is_not(None))
    order = [table.c.changed_ms] if by_change else [table.c.time, table.c.id]
    return _within(query, table, order, newest_first)


def _containing(table: Table, name_count: int) -> list[ColumnElement[bool]]:
    choices = [table.c.document.like(bindparam(f"name_{n}")) for n in range(name_count)]
    return [or_(*choices)] if choices else []


def _within(
    query: Select[*tuple[Any, ...]],
    table: Table,
    order: Sequence[ColumnElement[Any]],
    newest_first: bool,
) -> Prepared:
    own = table.c.patient_key == bindparam("patient_key")
    query = query.where(own, order[0].between(bindparam("first"), bindparam("last")))
    ordered = (column.desc() if newest_first else column for column in order)
    return Prepared(query.order_by(*ordered).limit(bindparam("limit")))
