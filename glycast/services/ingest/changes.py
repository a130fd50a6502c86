"""The one place that hears of every change to a patient's readings."""

from sqlalchemy import Connection

from glycast.domain.time import Instant, now
from glycast.domain.users import Patient
from glycast.storage import users


def readings_changed(
    connection: Connection, patient: Patient, start: Instant, end: Instant
) -> None:
    """Readings from `start` up to `end` were added, corrected, deleted or undone.

    Runs in the transaction that changed them, with the patient locked.
    """
    users.note_new_data(connection, patient.key, now())
