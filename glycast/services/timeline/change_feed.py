"""All that has changed on a timeline since a client last asked, in the order of the commits.

Every write stamps its rows from one counter, which stays locked until the commit. So whatever is
stamped at or below the counter's committed value is visible, and none turns up behind a cursor.
"""

from collections.abc import Iterator
from heapq import nsmallest
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection

from glycast.domain.sensors import MOST_SENSORS_AT_ONCE, ListedReading, ReadingId
from glycast.domain.stored_entries import Stored
from glycast.domain.time import END_OF_TIME
from glycast.domain.users import Patient
from glycast.storage.engine.database import Database
from glycast.storage.timeline import change_sequence, devices, entries, readings, removals

READINGS = "readings"
_OF_READINGS, _OF_REMOVALS, _AFTER_ALL = 0, len(entries.TABLES) + 1, 99
_LAST_READING = END_OF_TIME * MOST_SENSORS_AT_ONCE


class Position(NamedTuple):
    """A change's place in the feed. Rows share a stamp when one write of an import made them."""

    stamp: int = -1
    table: int = _AFTER_ALL
    # Orders the readings of one stamp, and the ids of one removal.
    number: int = 0
    entry_id: str = ""


class Change(NamedTuple):
    position: Position
    type: str
    id: str
    # None once it no longer counts.
    item: ListedReading | Stored[Any] | None


class Changes(NamedTuple):
    changes: list[Change]
    next: Position
    device_names: dict[int, str]


def after(db: Database, patient: Patient, cursor: Position, limit: int) -> Changes:
    key = patient.key
    with db.read() as connection:
        # A row that changes while we read moves past this, and comes with a later page.
        settled = change_sequence.latest(connection, [key]).get(key, 0)
        caught_up = Position(settled)
        if cursor == caught_up:
            return Changes([], cursor, {})
        found = [
            *_of_readings(connection, key, cursor, settled, limit),
            *_of_entries(connection, key, cursor, settled, limit),
        ]
        found += islice(_of_removals(connection, key, cursor, settled), limit)
        page = nsmallest(limit, found, key=itemgetter(0))
        numbers = {one.item.device for one in page if isinstance(one.item, ListedReading)}
        names = devices.names(connection, key, numbers)
    return Changes(page, page[-1].position if len(page) == limit else caught_up, names)


def _of_readings(
    connection: Connection, key: int, cursor: Position, settled: int, limit: int
) -> Iterator[Change]:
    number = cursor.number if cursor.table == _OF_READINGS else _LAST_READING
    last_given = ReadingId(*divmod(number, MOST_SENSORS_AT_ONCE))
    for row, is_deleted in readings.changed_from(
        connection, key, cursor.stamp, last_given, settled, limit
    ):
        position = Position(
            row.changed_ms, _OF_READINGS, row.time * MOST_SENSORS_AT_ONCE + row.slot
        )
        yield Change(position, READINGS, str(ReadingId(*row[:2])), None if is_deleted else row)


def _of_entries(
    connection: Connection, key: int, cursor: Position, settled: int, limit: int
) -> Iterator[Change]:
    for rank, table in enumerate(entries.TABLES.values(), 1):
        first = (cursor.stamp + (rank < cursor.table), cursor.entry_id * (rank == cursor.table))
        # The database's order of ids need not be Python's, so its own is kept as a number.
        for number, record in enumerate(table.changed_from(connection, key, first, settled, limit)):
            position = Position(record.changed_ms, rank, number, record.id)
            yield Change(position, table.name, record.id, record if record.is_counted else None)


def _of_removals(
    connection: Connection, key: int, cursor: Position, settled: int
) -> Iterator[Change]:
    for stamp, type_name, ids in removals.between(connection, key, cursor.stamp, settled):
        for number, removed_id in enumerate(ids):
            if (position := Position(stamp, _OF_REMOVALS, number)) > cursor:
                yield Change(position, type_name, removed_id, None)
