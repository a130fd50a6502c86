"""The link in a message, which acknowledges that one alert for that one reader, with no login."""

from typing import NamedTuple

from glycast.access import access
from glycast.domain.alerts import Alert
from glycast.domain.errors import UnauthenticatedError
from glycast.domain.time import DAY, now
from glycast.domain.users import Patient, User
from glycast.services.alerts import responding
from glycast.storage.accounts import users
from glycast.storage.alerts import alerts, channels, deliveries
from glycast.storage.engine.database import Database

_LIFE_SECONDS = DAY
_DEAD = "This link no longer works. Log in to see the alerts."


class LinkedAlert(NamedTuple):
    alert: Alert
    patient: Patient
    reader: User


def open_link(db: Database, token: str) -> LinkedAlert:
    """It works for a day after the last message, while its channel and its reader's share last."""
    with db.read() as connection:
        # PostgreSQL refuses to compare text that holds a NUL.
        for delivery in deliveries.find(connection, token=token) if token.isprintable() else ():
            patient = users.get(connection, delivery.patient_key)
            alert = alerts.find(connection, patient.key, delivery.alert_id)
            readers = {patient.key, *access.followers(connection, patient)}
            channel = channels.find(connection, delivery.channel_id)
            is_fresh = now() - delivery.queued_at < _LIFE_SECONDS
            if alert and is_fresh and channel and channel.user_key in readers:
                return LinkedAlert(alert, patient, users.get(connection, channel.user_key))
    raise UnauthenticatedError(_DEAD)


def acknowledge(db: Database, token: str) -> LinkedAlert:
    alert, patient, reader = open_link(db, token)
    return LinkedAlert(responding.acknowledge(db, patient, reader, alert.id, None), patient, reader)
