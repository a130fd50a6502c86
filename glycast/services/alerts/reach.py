"""Whom an alert reached, and who would not hear of one."""

from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection

from glycast.access import access
from glycast.domain.errors import NotFoundError
from glycast.domain.sharing import Scope
from glycast.domain.time import Instant
from glycast.domain.users import Patient, User
from glycast.services.alerts import telling
from glycast.storage.accounts import users
from glycast.storage.alerts import alerts, channels, deliveries
from glycast.storage.alerts.channels import Channel
from glycast.storage.alerts.deliveries import Delivery
from glycast.storage.engine.database import Database

_NO_CHANNEL = "Alerts reach you only while a Glycast page or app is open: add a channel."
_NONE_WORKS = "No channel is known to work, so alerts reach you only while a page or app is open."


class Relation(StrEnum):
    PATIENT = "patient"
    GUARDIAN = "guardian"
    FOLLOWER = "follower"


class Outcome(StrEnum):
    SENDING = "sending"
    # The channel's service took it. Nothing shows that a phone sounded.
    DELIVERED = "delivered"
    # It may still be tried again.
    FAILED = "failed"
    # The alert never went to this channel, or was over before it could.
    NOT_SENT = "not_sent"


@dataclass(frozen=True, slots=True)
class ChannelReach:
    name: str
    outcome: Outcome
    delivered_at: Instant | None
    error: str | None


@dataclass(frozen=True, slots=True)
class Recipient:
    user: User
    relation: Relation
    channels: list[ChannelReach]


def of_alert(db: Database, patient: Patient, alert_id: str) -> list[Recipient]:
    """Everyone who gets the patient's alerts, with what became of this one on each channel."""
    with db.read() as connection:
        if alerts.find(connection, patient.key, alert_id) is None:
            raise NotFoundError("There is no such alert.")
        sent = {one.channel_id: one for one in deliveries.find(connection, alert_id=alert_id)}
        relations = {patient.key: Relation.PATIENT} | {
            key: Relation.GUARDIAN if scope is Scope.MANAGE else Relation.FOLLOWER
            for key, scope in access.followers(connection, patient).items()
        }
        return [
            Recipient(
                users.get(connection, key),
                relation,
                [
                    _reach(connection, channel, sent.get(channel.id))
                    for channel in channels.of_users(connection, [key])
                ],
            )
            for key, relation in relations.items()
        ]


def warning(db: Database, patient: Patient, caller: User) -> str | None:
    """Set while no channel would tell the caller, if they are a guardian, or else the patient."""
    with db.read() as connection:
        keys = [patient.key]
        if caller.key != patient.key and caller.key in telling.guardian_keys(connection, patient):
            # A child with no login has no channels but those that guardians made, often their own.
            keys = [caller.key] if patient.has_login else [caller.key, patient.key]
        return _warning(channels.of_users(connection, keys))


def own_warning(db: Database, user: User) -> str | None:
    with db.read() as connection:
        return _warning(channels.of_users(connection, [user.key]))


def _warning(own: list[Channel]) -> str | None:
    if any(channel.working for channel in own):
        return None
    return _NONE_WORKS if own else _NO_CHANNEL


def _reach(connection: Connection, channel: Channel, delivery: Delivery | None) -> ChannelReach:
    if delivery is None:
        return ChannelReach(channel.name, Outcome.NOT_SENT, None, None)
    if delivery.error:
        outcome = Outcome.FAILED
    elif delivery.delivered_at:
        outcome = Outcome.DELIVERED
    else:
        is_waiting = telling.is_waiting(connection, delivery)
        outcome = Outcome.SENDING if is_waiting else Outcome.NOT_SENT
    return ChannelReach(channel.name, outcome, delivery.delivered_at, delivery.error)
