"""Who is told of an alert: one job for each channel, so that a dead one holds no other back."""

import secrets
from collections.abc import Iterable

from sqlalchemy import Connection

from glycast.access import access
from glycast.domain.alerts import Alert, AlertKind
from glycast.domain.jobs import JobKind, Priority
from glycast.domain.sharing import Scope
from glycast.domain.time import now
from glycast.domain.users import Patient, Role, User
from glycast.storage.alerts import channels, deliveries
from glycast.storage.alerts.channels import Channel
from glycast.storage.alerts.deliveries import Delivery
from glycast.storage.jobs import jobs


def followed(connection: Connection, user: User) -> dict[Patient, Scope]:
    """Those whose alerts the user gets, the user's own among them."""
    own = {user: Scope.MANAGE} if user.role is Role.PATIENT else {}
    return own | access.followed(connection, user)


def guardian_keys(connection: Connection, patient: Patient) -> list[int]:
    """Guardians are the followers who manage the account."""
    scopes = access.followers(connection, patient)
    return [key for key, scope in scopes.items() if scope is Scope.MANAGE]


def tell_patient_and_guardians(connection: Connection, patient: Patient, alert: Alert) -> None:
    _tell(connection, patient, alert, [*guardian_keys(connection, patient), patient.key])


def tell_followers(connection: Connection, patient: Patient, alert: Alert) -> None:
    """Those who are not guardians, and so wait until an alert has gone unacknowledged."""
    scopes = access.followers(connection, patient)
    _tell(connection, patient, alert, (key for key in scopes if scopes[key] is not Scope.MANAGE))


def is_waiting(connection: Connection, delivery: Delivery) -> bool:
    return bool(jobs.find(connection, id=delivery.job_id, finished_at=None))


def _tell(connection: Connection, patient: Patient, alert: Alert, user_keys: Iterable[int]) -> None:
    earlier = {one.channel_id: one for one in deliveries.find(connection, alert_id=alert.id)}
    for channel in channels.of_users(connection, user_keys):
        waiting = earlier.get(channel.id)
        if waiting and is_waiting(connection, waiting):
            # That job tells of the alert as it is by then, so the repeat keeps its place.
            job_id = waiting.job_id
        else:
            job_id = _enqueue(connection, patient, alert, channel)
        token = secrets.token_urlsafe(18)
        delivery = Delivery(alert.id, channel.id, patient.key, token, job_id, now())
        deliveries.put(connection, delivery)


def _enqueue(connection: Connection, patient: Patient, alert: Alert, channel: Channel) -> str:
    return jobs.enqueue(
        connection,
        JobKind.NOTIFY,
        patient.key,
        {"channel": channel.id, "alert": alert.id},
        priority=_priority(alert, channel),
        destination=channel.destination,
    )


def _priority(alert: Alert, channel: Channel) -> Priority:
    """A channel that is failing goes a step behind, so that it cannot hold up those that work."""
    if alert.ended_at:
        return Priority.NORMAL
    if alert.kind is AlertKind.URGENT_LOW:
        return Priority.HIGH if channel.error else Priority.CRITICAL
    return Priority.NORMAL if channel.error else Priority.HIGH
