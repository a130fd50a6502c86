"""Checking a channel's Apprise address, and sending to it."""

import logging
import re
import socket
from urllib.parse import parse_qsl, urlencode

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType

from glycast.domain.errors import InvalidInputError
from glycast.notifications import network_guard
from glycast.notifications.network_guard import Networks
from glycast.notifications.wording import Message

# Apprise's warnings quote addresses, which hold secrets.
logging.getLogger("apprise").disabled = True

# Some of Apprise's other services run programs on the server, or connect from their own threads.
_HOSTED = ("discord", "pbul", "pover", "slack", "tgram", "twilio", "whatsapp")
_AT_ANY_HOST = ("bark", "form", "gotify", "hassio", "json", "mailto", "matrix", "ntfy", "signal")
_SCHEMES = {*_HOSTED, *_AT_ANY_HOST, *(f"{scheme}s" for scheme in _AT_ANY_HOST)}
# Some of the other options name a file on the server to read, or lengthen the time-outs.
_OPTIONS = {
    *("auth", "expire", "from", "interval", "level", "method", "mode", "name", "pass"),
    *("priority", "smtp", "sound", "tags", "to", "token", "topic", "user", "volume", "xtags"),
}
# Apprise sends every kind of message at one priority, which a phone's quiet hours silence.
_WHEN_URGENT = {
    "bark": ("level", "critical"),
    "gotify": ("priority", "emergency"),
    "ntfy": ("priority", "max"),
    "pover": ("priority", "high"),
}
_ASSET = AppriseAsset(
    app_id="Glycast", app_desc="Glycast", app_url="", image_url_mask="", async_mode=False
)


class NotDeliveredError(Exception):
    """The message holds no secret."""


def checked_label(url: str, allowed: Networks) -> str:
    """A name for the channel that gives none of its secrets away."""
    service = _service(url)
    if url.partition("://")[0].lower() not in _HOSTED:
        for host in (service.host, getattr(service, "smtp_host", None)):
            if host and _is_plainly_refused(host, allowed):
                raise InvalidInputError(f"url: {network_guard.REFUSAL}")
    return str(service.service_name)


def send(url: str, message: Message, allowed: Networks) -> None:
    with network_guard.guarded(allowed) as guard:
        delivered = Apprise(service_for(url, message), asset=_ASSET).notify(
            title=message.title,
            body=message.body,
            body_format=NotifyFormat.TEXT,
            notify_type=NotifyType.FAILURE if message.urgent else NotifyType.WARNING,
        )
    if guard.has_refused and not delivered:
        raise InvalidInputError(f"The address {network_guard.REFUSAL}.")
    if not delivered:
        raise NotDeliveredError("The service could not be reached, or refused the message.")


def service_for(url: str, message: Message) -> NotifyBase:
    loud = _WHEN_URGENT.get(url.partition("://")[0].lower().removesuffix("s"))
    if message.urgent and loud and loud[0] not in _option_names(url):
        url = _with_option(url, *loud)
    return _service(url)


def send_mail(operators_url: str, recipient: str, message: Message) -> None:
    """Through the operator's own mail server, which may well be on their network."""
    # Apprise would read a comma or a colon in it as the start of another recipient.
    if re.search(r"[,;:<>\[\]]", recipient):
        raise InvalidInputError("That email address cannot be written to.")
    url = _with_option(operators_url, "to", recipient)
    if not Apprise(url, asset=_ASSET).notify(
        message.body, message.title, body_format=NotifyFormat.TEXT
    ):
        raise NotDeliveredError("The mail server could not be reached, or refused the message.")


def _service(url: str) -> NotifyBase:
    if url.partition("://")[0].lower() not in _SCHEMES:
        names = ", ".join(f"{scheme}://" for scheme in sorted([*_HOSTED, *_AT_ANY_HOST]))
        raise InvalidInputError(f"url: must be an Apprise address, one of {names}")
    for option in _option_names(url):
        # These prefixes add a header or a payload field; a + in a query reads as a space.
        if option not in _OPTIONS and not option.startswith((" ", "+", ":")):
            raise InvalidInputError(f"url: takes only the options {', '.join(sorted(_OPTIONS))}")
    service = Apprise.instantiate(url, asset=_ASSET)
    if service is None:
        raise InvalidInputError("url: is not a complete Apprise address for that service")
    return service


def _option_names(url: str) -> list[str]:
    # Apprise splits options at semicolons too.
    options = parse_qsl(url.partition("?")[2].replace(";", "&"), keep_blank_values=True)
    return [name.lower() for name, _ in options]


def _with_option(url: str, name: str, value: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{urlencode({name: value})}"


def _is_plainly_refused(host: str, allowed: Networks) -> bool:
    """Names are not looked up here: some are really tokens, and `send` checks each connection."""
    host = "127.0.0.1" if host.lower().rstrip(".").split(".")[-1] == "localhost" else host
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, flags=socket.AI_NUMERICHOST)
    except (socket.gaierror, UnicodeError):
        return False
    return not network_guard.is_allowed(str(found[0][4][0]), allowed)
