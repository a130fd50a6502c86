"""A patient's whole history in order of time, a page in memory at once."""

from collections.abc import Iterator
from heapq import merge
from typing import Any

from glycast.domain.entries import ActivityEpoch, Dose, Entry, Event, Meal, Reading, Sleep
from glycast.domain.time import Instant
from glycast.domain.users import Patient
from glycast.services import records
from glycast.storage import traces
from glycast.storage.database import Database

_PAGE_ITEMS = 5000


def readings(db: Database, patient: Patient, start: Instant, end: Instant) -> Iterator[Reading]:
    while page := records.readings_page(db, patient, start, end, _PAGE_ITEMS):
        yield from page
        start = page[-1].time + 1


def readings_page(
    db: Database, patient: Patient, start: Instant, end: Instant, limit: int, newest_first: bool
) -> list[Reading]:
    if not newest_first:
        return records.readings_page(db, patient, start, end, limit)
    with db.read() as connection:
        return traces.newest_first(connection, patient.key, start, end, limit)


def count_readings(db: Database, patient: Patient, start: Instant, end: Instant) -> int:
    with db.read() as connection:
        return traces.count(connection, patient.key, start, end)


def everything(
    db: Database, patient: Patient, start: Instant, end: Instant
) -> Iterator[Reading | Entry]:
    kinds = (Meal, Dose, ActivityEpoch, Sleep, Event)
    entries = [_entries(db, patient, kind, start, end) for kind in kinds]
    yield from merge(readings(db, patient, start, end), *entries, key=lambda item: item.time)


def _entries(
    db: Database, patient: Patient, kind: type[Any], start: Instant, end: Instant
) -> Iterator[Entry]:
    first = (start, "")
    while True:
        page = records.entries_page(db, patient, kind, first, end, _PAGE_ITEMS + 1)
        yield from (stored.entry for stored in page[:_PAGE_ITEMS])
        if len(page) <= _PAGE_ITEMS:
            return
        first = (page[-1].entry.time, page[-1].id)
