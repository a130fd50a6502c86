"""Clinicians' notes on a patient, which their teammates can read."""

from glycast.access import access
from glycast.domain.errors import ForbiddenError
from glycast.domain.time import now
from glycast.domain.users import Patient, User
from glycast.storage.clinic import notes
from glycast.storage.clinic.notes import Note
from glycast.storage.engine.database import Database


def add(db: Database, clinician: User, patient: Patient, text: str, once_key: str | None) -> Note:
    with db.write() as connection:
        return notes.insert(connection, patient.key, clinician.key, now(), text, once_key)


def page(
    db: Database, clinician: User, patient: Patient, from_id: str | None, limit: int
) -> list[Note]:
    with db.read() as connection:
        colleagues = access.colleague_keys(connection, clinician)
        return notes.page(connection, patient.key, colleagues, from_id, limit)


def remove(db: Database, clinician: User, patient: Patient, note_id: str) -> None:
    with db.write() as connection:
        if notes.author_of(connection, patient.key, note_id) not in (None, clinician.key):
            raise ForbiddenError("Only its author may delete a note.")
        notes.remove(connection, patient.key, note_id)
