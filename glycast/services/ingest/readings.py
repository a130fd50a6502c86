"""Storing, correcting and deleting CGM readings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from glycast.analysis.duplicates import SAME_READING_SECONDS, same_reading
from glycast.domain.entries import Reading
from glycast.domain.errors import NotFoundError
from glycast.domain.ingest import IngestResult, Source, Unreadable
from glycast.domain.jobs import JobKind
from glycast.domain.limits import check_range, check_time
from glycast.domain.time import MINUTE, Instant, now
from glycast.domain.users import Patient
from glycast.services.ingest.batches import spans_around, valid_items
from glycast.storage import jobs, readings, users
from glycast.storage.database import Database
from glycast.storage.readings import StoredReading

LIVE_SECONDS = 15 * MINUTE

_CONFLICT = "time: already has a reading with another value; correct that one instead"
_DELETED = "was deleted by the patient"


def add_readings(
    db: Database, patient: Patient, items: Sequence[Reading | Unreadable], source: Source
) -> IngestResult:
    with db.write() as connection:
        return store_readings(connection, patient, items, source)


def store_readings(
    connection: Connection, patient: Patient, items: Sequence[Reading | Unreadable], source: Source
) -> IngestResult:
    result, arrival = IngestResult(), now()

    def check(reading: Reading) -> None:
        check_time(reading.time, arrival)
        check_range("mg_dl", reading.mg_dl)

    valid = valid_items(items, check, result)
    if not valid:
        return result
    users.lock(connection, patient.key)
    known = _Known(
        stored
        for span in spans_around((reading.time for _, reading in valid), SAME_READING_SECONDS)
        for stored in readings.stored_between(connection, patient.key, *span)
    )
    new = [reading for index, reading in valid if known.admit(index, reading, result)]
    result.rejected.sort(key=lambda rejection: rejection.index)
    if known.replaced:
        readings.forget(connection, patient.key, known.replaced)
    if new:
        readings.insert(connection, patient.key, new, source)
        users.note_new_data(connection, patient.key, arrival)
    if live := sorted(r.time for r in new if arrival - r.time < LIVE_SECONDS):
        jobs.enqueue(connection, JobKind.FORECAST, patient.key, {"times": live})
    return result


def correct_reading(db: Database, patient: Patient, reading: Reading) -> None:
    with db.write() as connection:
        if not readings.correct(connection, patient.key, reading):
            raise NotFoundError("There is no such reading.")
        users.note_new_data(connection, patient.key, now())


def delete_reading(db: Database, patient: Patient, time: Instant) -> None:
    with db.write() as connection:
        if not readings.mark_deleted(connection, patient.key, time):
            raise NotFoundError("There is no such reading.")
        users.note_new_data(connection, patient.key, now())


class _Known:
    """The readings near a batch, stored or just admitted from it."""

    def __init__(self, stored: Iterable[StoredReading]) -> None:
        self._by_slot: defaultdict[int, list[Reading]] = defaultdict(list)
        self._deleted: set[Instant] = set()
        # Deleted readings whose time a new one takes.
        self.replaced: list[Instant] = []
        for row in stored:
            slot = self._by_slot[row.time // SAME_READING_SECONDS]
            slot.append(Reading(row.time, row.mg_dl))
            if row.corrected_from_mg_dl is not None:
                slot.append(Reading(row.time, row.corrected_from_mg_dl))
            if row.deleted:
                self._deleted.add(row.time)

    def admit(self, index: int, reading: Reading, result: IngestResult) -> bool:
        slot, near = reading.time // SAME_READING_SECONDS, self._by_slot.get
        if neighbours := [*near(slot - 1, ()), *near(slot, ()), *near(slot + 1, ())]:
            if copies := {other.time for other in neighbours if same_reading(reading, other)}:
                if copies <= self._deleted:
                    result.reject(index, _DELETED)
                else:
                    result.duplicates += 1
                return False
            if reading.time in self._deleted:
                self._deleted.remove(reading.time)
                self.replaced.append(reading.time)
            elif any(other.time == reading.time for other in neighbours):
                result.reject(index, _CONFLICT)
                return False
        self._by_slot[slot].append(reading)
        result.accepted += 1
        return True
