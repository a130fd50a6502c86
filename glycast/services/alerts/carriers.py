"""The kinds of address that a channel may have: how each is checked, stored and sent to.

This module loads Apprise, which is large, so it is imported only where it is needed.
"""

import re
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl, urlencode

from glycast.domain.errors import ConflictError, InvalidInputError
from glycast.domain.users import User
from glycast.notifications import sending
from glycast.notifications.push import apns, fcm, web_push
from glycast.notifications.push.web_push import Subscription
from glycast.notifications.wording import Message
from glycast.settings import Settings
from glycast.storage.alerts import push_keys
from glycast.storage.alerts.channels import Channel
from glycast.storage.engine.database import Database

_DEVICE_TOKENS = {"fcm": r"[\w:.-]{20,}", "apns": r"[0-9a-fA-F]{64,}"}


class Address(NamedTuple):
    # It holds every secret. The schemes webpush, fcm and apns are ours, and the rest Apprise's.
    url: str
    service: str
    destination: str


def of_url(settings: Settings, url: str) -> Address:
    service = sending.checked_label(url, settings.notify_networks)
    return Address(url, service, sending.destination(url))


def of_browser(db: Database, settings: Settings, user: User, *parts: str) -> Address:
    """The parts are a subscription's endpoint and its two keys."""
    subscription = Subscription(*parts)
    host = web_push.checked_host(subscription, settings.notify_networks)
    with db.read() as connection:
        if push_keys.find(connection, user.key) is None:
            raise ConflictError("Subscribe with the key from POST /v1/channels/web-push/key.")
    return Address(f"webpush://{urlencode(subscription._asdict())}", "Web Push", host)


def of_device(settings: Settings, service: Literal["fcm", "apns"], token: str) -> Address:
    (_fcm_credentials if service == "fcm" else _apple_app)(settings)
    if not re.fullmatch(_DEVICE_TOKENS[service], token, re.ASCII):
        raise InvalidInputError(f"token: is not a device token of {service}")
    return Address(f"{service}://{token}", "FCM" if service == "fcm" else "APNs", service)


def send(db: Database, settings: Settings, channel: Channel, message: Message) -> None:
    scheme, _, rest = channel.url.partition("://")
    if scheme == "webpush":
        with db.read() as connection:
            private_key = push_keys.find(connection, channel.user_key) or ""
        subscription = Subscription(**dict(parse_qsl(rest)))
        site = channel.site_under(settings.public_url)
        web_push.send(subscription, private_key, site, message, settings.notify_networks)
    elif scheme == "fcm":
        fcm.send(settings.fcm_url, _fcm_credentials(settings), rest, message)
    elif scheme == "apns":
        apns.send(_apple_app(settings), rest, message)
    else:
        sending.send(channel.url, message, settings.notify_networks)


def _fcm_credentials(settings: Settings) -> str:
    if settings.fcm_credentials is None:
        raise ConflictError("This server is not set up for FCM: it needs GLYCAST_FCM_CREDENTIALS.")
    return settings.fcm_credentials.get_secret_value()


def _apple_app(settings: Settings) -> apns.App:
    key, key_id = settings.apns_key, settings.apns_key_id
    team_id, topic = settings.apns_team_id, settings.apns_topic
    if not (key and key_id and team_id and topic):
        raise ConflictError(
            "This server is not set up for APNs: it needs GLYCAST_APNS_KEY, GLYCAST_APNS_KEY_ID, "
            "GLYCAST_APNS_TEAM_ID and GLYCAST_APNS_TOPIC."
        )
    secret = key.get_secret_value()
    return apns.App(settings.apns_url, secret, key_id, team_id, topic, settings.apns_critical)
