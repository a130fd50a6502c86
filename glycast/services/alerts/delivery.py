"""Sending alerts to channels: one job for each, so that a dead channel holds no other back."""

from sqlalchemy import Connection

from glycast.access import access
from glycast.domain.alerts import Alert
from glycast.domain.errors import TryAgainError
from glycast.domain.jobs import Job, JobKind
from glycast.domain.time import END_OF_TIME, now
from glycast.domain.users import Patient
from glycast.notifications import wording
from glycast.notifications.wording import Message
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.alerts import alert_state, alerts, channels
from glycast.storage.alerts.channels import Channel
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs
from glycast.storage.timeline import readings


def queue_for_patient(connection: Connection, patient: Patient, alert: Alert) -> None:
    _queue(connection, patient, alert, patient.key)


def queue_for_followers(connection: Connection, patient: Patient, alert: Alert) -> None:
    for follower_key in access.follower_keys(connection, patient):
        _queue(connection, patient, alert, follower_key)


def queue_greeting(connection: Connection, channel: Channel) -> None:
    jobs.enqueue(connection, JobKind.NOTIFY, channel.user_key, {"channel": channel.id})


def deliver(db: Database, settings: Settings, job: Job) -> None:
    # Apprise is large, and many sites never use it.
    from glycast.notifications.sending import NotDeliveredError, send

    with db.read() as connection:
        found = channels.find(connection, id=job.payload["channel"])
        message = _message(connection, job, found[0]) if found else None
    try:
        if message:
            send(found[0].url, message, settings.notify_networks)
    except NotDeliveredError as error:
        with db.write() as connection:
            record_failure(connection, job, str(error))
        raise TryAgainError(str(error)) from None
    with db.write() as connection:
        if message:
            _record(connection, job, delivered_at=now(), error=None)
        jobs.complete(connection, job)


def record_failure(connection: Connection, job: Job, error: str) -> None:
    _record(connection, job, error=error)


def _record(connection: Connection, job: Job, **status: int | str | None) -> None:
    channels.change(connection, job.payload["channel"], **status)
    alert_state.note_change(connection, job.patient_key)


def _queue(connection: Connection, patient: Patient, alert: Alert, user_key: int) -> None:
    for channel in channels.find(connection, user_key=user_key):
        payload = {
            "channel": channel.id,
            "alert": alert.id,
            "sending": alert.times_sent,
            "ended": alert.ended_at is not None,
        }
        jobs.enqueue(connection, JobKind.NOTIFY, patient.key, payload)


def _message(connection: Connection, job: Job, channel: Channel) -> Message | None:
    """None if events have overtaken it while it waited, or its reader has lost access."""
    if "alert" not in job.payload:
        return wording.TEST_MESSAGE
    alert = alerts.find(connection, job.patient_key, job.payload["alert"])
    if alert is None or alert.acknowledged_at or alert.times_sent != job.payload["sending"]:
        return None
    if alert.ended_at and not job.payload["ended"]:
        return None
    patient, reader = (
        users.get(connection, job.patient_key),
        users.get(connection, channel.user_key),
    )
    newest = readings.newest(connection, patient.key, END_OF_TIME)
    message = wording.message(alert, patient, reader.unit, now(), newest)
    if reader.key == patient.key:
        return message
    is_follower = reader.key in access.follower_keys(connection, patient)
    return wording.for_follower(message, patient) if is_follower else None
