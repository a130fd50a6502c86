"""The one place that hears of every change to a patient's readings."""

from sqlalchemy import Connection

from glycast.domain.time import now
from glycast.domain.users import Patient
from glycast.storage.accounts import users
from glycast.storage.clinic import triage_cache


def readings_changed(connection: Connection, patient: Patient) -> None:
    """Runs in the transaction that added, corrected or removed them, with the patient locked."""
    users.note_new_data(connection, patient.key, now())
    triage_cache.forget(connection, patient.key)
