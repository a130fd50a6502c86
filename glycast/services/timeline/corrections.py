"""A person's changes to what is on the timeline, each in a transaction of its own."""

from glycast.domain.sensors import ReadingId
from glycast.domain.users import Patient
from glycast.services.timeline.ingest import readings
from glycast.storage.engine.database import Database


def correct_reading(db: Database, patient: Patient, reading_id: ReadingId, mg_dl: float) -> None:
    with db.write() as connection:
        readings.correct_reading(connection, patient, reading_id, mg_dl)


def delete_reading(db: Database, patient: Patient, reading_id: ReadingId) -> None:
    with db.write() as connection:
        readings.delete_reading(connection, patient, reading_id)
