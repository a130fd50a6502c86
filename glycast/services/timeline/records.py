"""A patient's stored history, as the forecaster takes it."""

import numpy as np
from sqlalchemy import Connection

from glycast.domain.record import Record
from glycast.domain.time import END_OF_TIME, Instant
from glycast.domain.users import Patient
from glycast.models.forecast.inputs import SLOT_SECONDS
from glycast.services.accounts import users
from glycast.services.startup import open_database
from glycast.settings import Settings
from glycast.storage.timeline import basal_rates, entries, readings


def load_record(connection: Connection, patient: Patient, start: Instant, end: Instant) -> Record:
    """The readings of a span, with its treatments and the basal rate that it began under."""
    found = readings.between(connection, patient.key, start, end)
    # The oldest slot sums the five minutes before it.
    treatments_start = start - SLOT_SECONDS
    running = basal_rates.last_before(connection, patient.key, treatments_start)
    return Record(
        zone=patient.zone,
        reading_times=np.array([reading.time for reading in found], np.int64),
        reading_mg_dl=np.array([reading.mg_dl for reading in found], np.float64),
        doses=running + entries.doses.between(connection, patient.key, treatments_start, end),
        meals=entries.meals.between(connection, patient.key, treatments_start, end),
    )


def stored_record(email: str) -> Record:
    """A patient's whole history, for commands that run on the server."""
    db = open_database(Settings())
    patient = users.with_email(db, email)
    with db.read() as connection:
        return load_record(connection, patient, -END_OF_TIME, END_OF_TIME)
