"""A patient's whole history in order of time, a page in memory at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import merge
from typing import Any

from glycast.domain.entries import ENTRY_TYPES, Entry, Reading
from glycast.domain.errors import NotFoundError
from glycast.domain.ingest import E
from glycast.domain.sensors import ListedReading, ReadingId
from glycast.domain.stored_entries import Stored
from glycast.domain.time import END_OF_TIME, MINUTE, Instant
from glycast.domain.trend import LONGEST_STEP_SECONDS, SHORTEST_STEP_SECONDS
from glycast.domain.users import Patient
from glycast.services.timeline.ingest.ledger import Ledger
from glycast.storage.engine.database import Database
from glycast.storage.timeline import devices
from glycast.storage.timeline import readings as stored_readings
from glycast.storage.timeline.entries import table_of

_PAGE_ITEMS = 5000


def readings_page(
    db: Database,
    patient: Patient,
    start: Instant,
    end: Instant,
    limit: int,
    newest_first: bool = False,
) -> list[Reading]:
    read = stored_readings.newest_first if newest_first else stored_readings.between
    with db.read() as connection:
        return read(connection, patient.key, start, end, limit)


def all_sensors_page(
    db: Database, patient: Patient, first: ReadingId, end: Instant, limit: int
) -> tuple[list[ListedReading], dict[int, str]]:
    """The readings of every sensor, and the names of their devices."""
    with db.read() as connection:
        span = first.time, end, limit + first.slot
        rows = stored_readings.of_all_sensors(connection, patient.key, *span)
        skipped = sum(row[:2] < first for row in rows[: first.slot])
        page = rows[skipped : skipped + limit]
        return page, devices.names(connection, patient.key, {row.device for row in page})


def latest_reading(db: Database, patient: Patient) -> tuple[Reading, float | None]:
    """Of the sensor that is followed, with its change in five minutes if that is known."""
    with db.read() as connection:
        newest = stored_readings.newest(connection, patient.key, END_OF_TIME)
        if newest is None:
            raise NotFoundError("There is no reading yet.")
        span = newest.time - LONGEST_STEP_SECONDS, newest.time - SHORTEST_STEP_SECONDS + 1
        for earlier in stored_readings.newest_first(connection, patient.key, *span, 1):
            return newest, (newest.mg_dl - earlier.mg_dl) * 5 * MINUTE / (
                newest.time - earlier.time
            )
    return newest, None


def entries_page(
    db: Database,
    patient: Patient,
    kind: type[E],
    first: tuple[Instant, str],
    end: Instant,
    limit: int,
) -> list[Stored[E]]:
    with db.read() as connection:
        return table_of(kind).page(connection, patient.key, first, end, limit)


def copies_of(
    db: Database, patient: Patient, kind: type[E], heads: Sequence[Stored[E]]
) -> dict[str, list[str]]:
    """The ids of each head's other records."""
    copies: defaultdict[str, list[str]] = defaultdict(list)
    if ids := [head.id for head in heads if head.has_copies]:
        with db.read() as connection:
            for copy in table_of(kind).copies_of(connection, patient.key, ids):
                copies[str(copy.merged_into)].append(copy.id)
    return {head_id: sorted(found) for head_id, found in copies.items()}


def event_with(db: Database, patient: Patient, kind: type[E], entry_id: str) -> list[Stored[E]]:
    """The records of an event that counts, beginning with its head."""
    with db.read() as connection:
        ledger = Ledger(connection, patient, kind)
        ledger.load([entry_id.replace("\0", " ")])
    head = ledger.head_with(entry_id)
    if not (head and head.is_counted):
        raise NotFoundError("There is no such entry, or it has been deleted.")
    return ledger.event_of(head)


def count_readings(db: Database, patient: Patient, start: Instant, end: Instant) -> int:
    with db.read() as connection:
        return stored_readings.count(connection, patient.key, start, end)


def readings(db: Database, patient: Patient, start: Instant, end: Instant) -> Iterator[Reading]:
    while page := readings_page(db, patient, start, end, _PAGE_ITEMS):
        yield from page
        start = page[-1].time + 1


def everything(
    db: Database, patient: Patient, start: Instant, end: Instant
) -> Iterator[Reading | Entry]:
    entries = [_entries(db, patient, kind, start, end) for kind in ENTRY_TYPES.values()]
    yield from merge(readings(db, patient, start, end), *entries, key=lambda item: item.time)


def _entries(
    db: Database, patient: Patient, kind: type[Any], start: Instant, end: Instant
) -> Iterator[Entry]:
    first = (start, "")
    while True:
        page = entries_page(db, patient, kind, first, end, _PAGE_ITEMS + 1)
        yield from (stored.entry for stored in page[:_PAGE_ITEMS])
        if len(page) <= _PAGE_ITEMS:
            return
        first = (page[-1].entry.time, page[-1].id)
