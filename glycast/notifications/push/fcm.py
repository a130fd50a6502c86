"""Firebase Cloud Messaging's HTTP v1 API, for an operator's own Android app."""

from functools import lru_cache
from typing import Any

import jwt
import orjson

from glycast.domain.errors import InvalidInputError
from glycast.domain.time import HOUR, MINUTE, now
from glycast.notifications import exchange, network_guard
from glycast.notifications.exchange import NotDeliveredError
from glycast.notifications.push import posting
from glycast.notifications.wording import Message

_SCOPE = "https://www.googleapis.com/auth/firebase.messaging"
_GRANT = "urn:ietf:params:oauth:grant-type:jwt-bearer"
_NEEDED = {"project_id", "client_email", "private_key", "token_uri"}
# Google's access tokens last an hour.
_TOKEN_USE_SECONDS = 30 * MINUTE


def send(url: str, credentials: str, device_token: str, message: Message) -> None:
    """`credentials` is the service account's JSON. The operator chose `url`, so it may be local."""
    fields = posting.fields(message)
    # With no `notification` the app is always woken, and can add the Acknowledge button.
    body = {
        "token": device_token,
        "data": {"title": message.title, "body": posting.short_body(message), **fields},
        "android": {
            "priority": "NORMAL" if message.quiet else "HIGH",
            "ttl": f"{posting.seconds_to_keep(message)}s",
        },
    }
    address = f"{url.rstrip('/')}/v1/projects/{_account(credentials)['project_id']}/messages:send"

    def push() -> None:
        access_token = _access_token(credentials, now() // _TOKEN_USE_SECONDS)
        headers = {"Authorization": f"Bearer {access_token}"}
        answer = posting.post(address, headers, json={"message": body})
        if answer.status == 401:
            _access_token.cache_clear()
        posting.check(answer, is_gone=answer.status == 404 and b"UNREGISTERED" in answer.content)

    exchange.attempt(push, network_guard.ANYWHERE)


def _account(credentials: str) -> dict[str, Any]:
    try:
        account = dict(orjson.loads(credentials))
    except (ValueError, TypeError):
        account = {}
    if not account.keys() >= _NEEDED:
        raise InvalidInputError("GLYCAST_FCM_CREDENTIALS: is not a service account's JSON")
    return account


@lru_cache(maxsize=1)
def _access_token(credentials: str, _period: int) -> str:
    account = _account(credentials)
    claims = {"iss": account["client_email"], "aud": account["token_uri"], "scope": _SCOPE}
    claims |= {"iat": now(), "exp": now() + HOUR}
    try:
        assertion = jwt.encode(claims, account["private_key"], "RS256")
    except (ValueError, TypeError, jwt.PyJWTError):
        raise InvalidInputError("GLYCAST_FCM_CREDENTIALS: its private key is damaged") from None
    form = {"grant_type": _GRANT, "assertion": assertion}
    answer = posting.post(account["token_uri"], {}, data=form)
    if answer.status != 200:
        raise NotDeliveredError("Google refused this server's credentials.")
    return str(orjson.loads(answer.content)["access_token"])
