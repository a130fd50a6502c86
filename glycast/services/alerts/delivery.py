"""Sending one message to one channel. It is worded as it goes, from how things then stand."""

from sqlalchemy import Connection

from glycast.access import access, grants
from glycast.analysis import alert_sensors
from glycast.domain.alerts import DEVICE_GONE, Alert, AlertKind, SensorState
from glycast.domain.errors import TryAgainError
from glycast.domain.jobs import Job, JobKind
from glycast.domain.sharing import Scope
from glycast.domain.time import now
from glycast.domain.users import Patient, User
from glycast.notifications import wording
from glycast.notifications.wording import Message
from glycast.services.alerts import notices
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.alerts import alert_state, alerts, channels, deliveries
from glycast.storage.alerts.channels import Channel
from glycast.storage.alerts.deliveries import Delivery
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs

ACKNOWLEDGE_PATH = "/acknowledge"


def queue_greeting(connection: Connection, channel: Channel) -> None:
    payload = {"channel": channel.id}
    jobs.enqueue(
        connection, JobKind.NOTIFY, channel.user_key, payload, destination=channel.destination
    )


def deliver(db: Database, settings: Settings, job: Job) -> None:
    # Many sites never send anything, and need not load the senders.
    from glycast.notifications.exchange import NotDeliveredError
    from glycast.services.alerts import carriers

    with db.read() as connection:
        channel = channels.find(connection, job.payload["channel"])
        message = _message(connection, settings, job, channel) if channel else None
    try:
        if channel and message:
            carriers.send(db, settings, channel, message)
    except NotDeliveredError as error:
        with db.write(durable=False) as connection:
            record_failure(connection, job, str(error))
        raise TryAgainError(str(error)) from None
    with db.write() as connection:
        if channel and message:
            _record(connection, job, delivered_at=now(), error=None)
            grants.note_use(connection, channel.user_key, channel.made_by_key, "use_channel")
        jobs.complete(connection, job)


def record_failure(connection: Connection, job: Job, error: str) -> None:
    before = channels.find(connection, job.payload["channel"])
    _record(connection, job, error=error)
    if error == DEVICE_GONE and before and not before.is_gone:
        # Its owner would otherwise learn of it only on next opening the app.
        title, body = wording.DEVICE_GONE_TITLE, wording.device_gone(before.name)
        notices.queue(connection, before.user_key, title, body, quiet=False)


def _record(connection: Connection, job: Job, **status: int | str | None) -> None:
    # The patient's lock comes first, as it does wherever deliveries are queued.
    alert_state.note_change(connection, job.patient_key)
    channels.change(connection, job.payload["channel"], **status)
    if alert_id := job.payload.get("alert"):
        deliveries.change(connection, alert_id, job.payload["channel"], **status)


def _message(
    connection: Connection, settings: Settings, job: Job, channel: Channel
) -> Message | None:
    """None if events have overtaken it while it waited, or its reader has lost access."""
    if not job.payload.keys() & {"alert", "title"}:
        return wording.GREETING
    patient = users.get(connection, job.patient_key)
    followers = access.followers(connection, patient)
    scope = (followers | {patient.key: Scope.MANAGE}).get(channel.user_key)
    if scope is None:
        return None
    site = channel.site_under(settings.public_url)
    if "alert" in job.payload:
        message = _alert_message(connection, job, channel, patient, scope, site)
    else:
        message = Message(job.payload["title"], job.payload["body"], quiet=job.payload["quiet"])
    if message and site and (page := job.payload.get("page", "now")):
        message = message._replace(page_url=f"{site}/#/patients/{patient.id}/{page}")
    # A child's own channel is often on a parent's phone.
    is_named = channel.user_key != patient.key or Scope.MANAGE in followers.values()
    return wording.naming(message, patient) if message and is_named else message


def _alert_message(
    connection: Connection, job: Job, channel: Channel, patient: Patient, scope: Scope, site: str
) -> Message | None:
    alert = alerts.find(connection, patient.key, job.payload["alert"])
    if alert is None:
        return None
    # A job that 0.1.0 queued has no delivery on record, and so no link.
    [delivery] = deliveries.find(connection, alert_id=alert.id, channel_id=channel.id) or [
        Delivery(alert.id, channel.id, patient.key, "", job.id, job.created_at)
    ]
    reader = users.get(connection, channel.user_key)
    is_guardian = reader.key != patient.key and scope is Scope.MANAGE
    if _is_overtaken(alert, delivery, reader, is_guardian):
        return None
    latest = _latest(alert, alert_state.get(connection, patient.key).sensors)
    message = wording.message(alert, patient, reader.unit, now(), latest, scope.includes(Scope.ALL))
    if alert.acknowledged_at:
        message = message._replace(body=f"{message.body} Someone has acknowledged it.")
    elif scope is not Scope.MANAGE and alert.kind is not AlertKind.TEST:
        message = message._replace(body=f"{message.body} Not yet acknowledged.")
    can_be_acknowledged = alert.is_active or alert.kind is AlertKind.TEST
    has_link = site and delivery.token and can_be_acknowledged and not alert.acknowledged_at
    link = f"{site}{ACKNOWLEDGE_PATH}/{delivery.token}" if has_link else None
    return message._replace(tag=alert.id, acknowledge_url=link)


def _is_overtaken(alert: Alert, delivery: Delivery, reader: User, is_guardian: bool) -> bool:
    if alert.kind is AlertKind.TEST:
        return False
    if is_guardian and delivery.delivered_at is None:
        # A guardian hears of every alert once, however soon their child deals with it.
        return alert.acknowledged_by == reader.email
    if alert.kind is AlertKind.URGENT_LOW and delivery.delivered_at is None:
        # It is worth knowing of, though it was over before it could be sent.
        return alert.acknowledged_at is not None
    has_ended_since = alert.ended_at is not None and alert.ended_at >= delivery.queued_at
    return alert.acknowledged_at is not None or has_ended_since


def _latest(alert: Alert, sensors: dict[str, SensorState]) -> SensorState | None:
    """While a sensor still shows the alert, another's better value must not reassure."""
    holding = [sensors[sensor] for sensor in alert.sensors if sensor in sensors]
    return alert_sensors.newest(holding or sensors.values())
