"""What the three push services share: the request, the meaning of its status, and the fields."""

import ssl
from functools import cache
from typing import Any, NamedTuple

import httpx

from glycast.domain.alerts import DEVICE_GONE
from glycast.domain.errors import InvalidInputError
from glycast.domain.time import DAY, HOUR
from glycast.notifications.exchange import DEADLINE_SECONDS, NotDeliveredError
from glycast.notifications.wording import Message

_MOST_ANSWER_BYTES = 16 * 1024
# An answer that is not compressed is no larger here than on the wire.
_PLAIN = {"Accept-Encoding": "identity"}
# Each service takes 4,096 bytes, with the links and its own wrapping.
_MOST_BODY_BYTES = 1500


class Answer(NamedTuple):
    status: int
    content: bytes


def post(url: str, headers: dict[str, str], http2: bool = False, **body: Any) -> Answer:
    """Call it within `exchange.attempt`. It follows no redirect."""
    content = b""
    try:
        with (
            httpx.Client(
                headers=_PLAIN, verify=_tls(http2), http1=not http2, http2=http2
            ) as client,
            client.stream("POST", url, headers=headers, timeout=DEADLINE_SECONDS, **body) as answer,
        ):
            for chunk in answer.iter_raw():
                content += chunk
                if len(content) > _MOST_ANSWER_BYTES:
                    break
    except (httpx.HTTPError, OSError):
        raise NotDeliveredError("The push service could not be reached.") from None
    return Answer(answer.status_code, content)


def check(answer: Answer, is_gone: bool) -> None:
    if is_gone:
        raise InvalidInputError(DEVICE_GONE)
    if not 200 <= answer.status < 300:
        raise NotDeliveredError(f"The push service refused the message (status {answer.status}).")


def seconds_to_keep(message: Message) -> int:
    """How long the service holds it for a phone that is off."""
    return DAY if message.quiet else HOUR


def short_body(message: Message) -> str:
    return message.body.encode()[:_MOST_BODY_BYTES].decode(errors="ignore")


def fields(message: Message) -> dict[str, str]:
    """What an app needs besides the words. FCM takes only text."""
    level = "urgent" if message.urgent else "quiet" if message.quiet else "normal"
    links = {"page_url": message.page_url, "acknowledge_url": message.acknowledge_url}
    return {"level": level} | {k: v for k, v in (links | {"tag": message.tag}).items() if v}


@cache
def _tls(_http2: bool) -> ssl.SSLContext:
    """Loading the authorities is slow. httpx sets the protocols on it, so each kind has its own."""
    return httpx.create_ssl_context()
