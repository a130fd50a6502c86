"""Taking back one import."""

from typing import NamedTuple

from sqlalchemy import Connection

from glycast.domain.ingest import Origin, Source
from glycast.domain.users import Patient
from glycast.services.ingest.changes import readings_changed
from glycast.services.ingest.entries import withdraw_entries
from glycast.storage import entries, readings, users

_ENTRIES_AT_A_TIME = 10_000


class Undone(NamedTuple):
    """How many left the timeline."""

    readings: int
    entries: int


def undo_import(connection: Connection, patient: Patient, import_id: str) -> Undone:
    """Whatever another import or route was also acknowledged for stays."""
    users.lock(connection, patient.key)
    span = readings.span_of_import(connection, patient.key, import_id)
    removed_readings = readings.remove_import(connection, patient.key, import_id)
    if span:
        readings_changed(connection, patient, *span)
    removed_entries, origin = 0, Origin(Source.IMPORT, import_id)
    for kind, table in entries.TABLES.items():
        while found := table.stored_from(connection, patient.key, origin, _ENTRIES_AT_A_TIME):
            removed_entries += withdraw_entries(connection, patient, kind, found)
    return Undone(removed_readings, removed_entries)
