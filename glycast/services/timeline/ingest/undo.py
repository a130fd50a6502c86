"""Taking back one import."""

from typing import NamedTuple

from sqlalchemy import Connection

from glycast.domain.ingest import Origin, Source
from glycast.domain.time import END_OF_TIME, Instant
from glycast.domain.users import Patient
from glycast.services.timeline.ingest import sensors
from glycast.services.timeline.ingest.changes import readings_changed
from glycast.services.timeline.ingest.entries import withdraw_entries
from glycast.storage.accounts import users
from glycast.storage.timeline import entries, reading_claims, readings

# Each slice holds the patient's lock for tens of milliseconds, since live uploads wait for it.
READINGS_PER_SLICE = 5_000
_ENTRIES_PER_SLICE = 500


class Undone(NamedTuple):
    # How many left the timeline.
    readings: int
    entries: int
    # The `start` of the next slice; None after the last.
    next: Instant | None


def undo_import(
    connection: Connection, patient: Patient, import_id: str, start: Instant = -END_OF_TIME
) -> Undone:
    """One slice of the work. Whatever another import or route was also acknowledged for stays."""
    users.lock(connection, patient.key)
    end = readings.end_of_slice(connection, patient.key, start, READINGS_PER_SLICE)
    gone = reading_claims.remove_import(connection, patient.key, import_id, start, end)
    if removed_readings := len(gone):
        sensors.rearrange(connection, patient.key, gone)
        readings_changed(connection, patient)
    removed_entries, is_last = 0, end == END_OF_TIME
    for kind, table in entries.TABLES.items():
        origin = Origin(Source.IMPORT, import_id)
        found = table.stored_from(connection, patient.key, origin, _ENTRIES_PER_SLICE)
        removed_entries += withdraw_entries(connection, patient, kind, found)
        is_last &= len(found) < _ENTRIES_PER_SLICE
    return Undone(removed_readings, removed_entries, None if is_last else end)
