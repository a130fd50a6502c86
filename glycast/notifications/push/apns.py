"""Apple's push service, for an operator's own iPhone app."""

from functools import lru_cache
from typing import Any, NamedTuple

import jwt

from glycast.domain.errors import InvalidInputError
from glycast.domain.time import MINUTE, now
from glycast.notifications import exchange, network_guard
from glycast.notifications.push import posting
from glycast.notifications.wording import Message

# Apple refuses a token that is over an hour old, and one that is renewed within 20 minutes.
_TOKEN_USE_SECONDS = 40 * MINUTE
# The app registers this category, with its Acknowledge button.
_CATEGORY = "ACKNOWLEDGE"
_WRONG_DEVICE = (b"BadDeviceToken", b"DeviceTokenNotForTopic")


class App(NamedTuple):
    url: str
    key: str
    key_id: str
    team_id: str
    topic: str
    may_send_critical: bool


def send(app: App, device_token: str, message: Message) -> None:
    """The operator chose the app's `url`, so it may be local."""
    headers = {
        "authorization": f"bearer {_token(app, now() // _TOKEN_USE_SECONDS)}",
        "apns-topic": app.topic,
        "apns-push-type": "alert",
        "apns-priority": "5" if message.quiet else "10",
        "apns-expiration": str(now() + posting.seconds_to_keep(message)),
    } | ({"apns-collapse-id": message.tag} if message.tag else {})
    body = {"aps": _presentation(app, message), **posting.fields(message)}

    def push() -> None:
        address = f"{app.url.rstrip('/')}/3/device/{device_token}"
        answer = posting.post(address, headers, http2=True, json=body)
        is_wrong = any(reason in answer.content for reason in _WRONG_DEVICE)
        posting.check(answer, is_gone=answer.status == 410 or is_wrong)

    exchange.attempt(push, network_guard.ANYWHERE)


def _presentation(app: App, message: Message) -> dict[str, Any]:
    shown: dict[str, Any] = {"alert": {"title": message.title, "body": posting.short_body(message)}}
    if message.acknowledge_url:
        shown["category"] = _CATEGORY
    if message.quiet:
        return shown | {"interruption-level": "passive"}
    if message.urgent and app.may_send_critical:
        sound = {"critical": 1, "name": "default", "volume": 1.0}
        return shown | {"interruption-level": "critical", "sound": sound}
    return shown | {"interruption-level": "time-sensitive", "sound": "default"}


@lru_cache(maxsize=1)
def _token(app: App, _period: int) -> str:
    try:
        return jwt.encode({"iss": app.team_id, "iat": now()}, app.key, "ES256", {"kid": app.key_id})
    except (ValueError, TypeError, jwt.PyJWTError):
        raise InvalidInputError("GLYCAST_APNS_KEY: is not the text of a .p8 file") from None
