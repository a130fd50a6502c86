"""Checking a channel's Apprise address, and sending to it."""

import logging
import re
from hashlib import sha256
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, urlencode

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType

from glycast.domain.errors import InvalidInputError
from glycast.notifications import exchange, network_guard
from glycast.notifications.exchange import NotDeliveredError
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
_WHATSAPP_LIMIT = "WhatsApp delivers only for a day after you last wrote to the sender"


class _Loudness(NamedTuple):
    option: str
    loudest: str
    quiet: str


# Left alone, Apprise sends every kind of message at one priority.
_LOUDNESS = {
    "bark": _Loudness("level", "critical", "passive"),
    "gotify": _Loudness("priority", "emergency", "low"),
    "ntfy": _Loudness("priority", "max", "low"),
    "pover": _Loudness("priority", "high", "moderate"),
}
_ASSET = AppriseAsset(
    app_id="Glycast", app_desc="Glycast", app_url="", image_url_mask="", async_mode=False
)


def checked_label(url: str, allowed: Networks) -> str:
    """A name for the channel that gives none of its secrets away."""
    service = _service(url)
    if _scheme(url) not in _HOSTED:
        for host in (service.host, getattr(service, "smtp_host", None)):
            if host and network_guard.is_plainly_refused(host, allowed):
                raise InvalidInputError(f"url: {network_guard.REFUSAL}")
    if reason := _why_it_lasts_only_a_day(_scheme(url), service):
        raise InvalidInputError(f"url: {reason}")
    return str(service.service_name)


def destination(url: str) -> str:
    """Who answers for the address. Where its host would stand, some services have a secret."""
    service = _service(url)
    if _scheme(url) in _HOSTED or getattr(service, "mode", None) == "cloud":
        return _scheme(url).removesuffix("s")
    host = f"{getattr(service, 'smtp_host', None) or service.host}:{service.port}"
    return sha256(host.lower().encode()).hexdigest()[:16]


def send(url: str, message: Message, allowed: Networks) -> None:
    service = service_for(url, message)
    exchange.attempt(lambda: _notify(service, message, "The service"), allowed)
    if reason := _why_it_lasts_only_a_day(_scheme(url), service_for(url, message)):
        # Version 0.1.0 took such addresses. This message has gone, but the next may not.
        raise InvalidInputError(f"Add this channel again. Its address {reason}.")


def service_for(url: str, message: Message) -> NotifyBase:
    kind, added = _scheme(url).removesuffix("s"), {}
    levels = _LOUDNESS.get(kind) if message.urgent or message.quiet else None
    if levels and levels.option not in _option_names(url):
        added[levels.option] = levels.loudest if message.urgent else levels.quiet
    if kind == "ntfy" and message.acknowledge_url:
        added["actions"] = f"http, Acknowledge, {message.acknowledge_url}, clear=true"
    service = _service(url, added)
    # Apprise pauses between an address's recipients, which would use up the deadline.
    service.throttle = lambda *_, **__: None  # type: ignore[method-assign]
    return service


def send_mail(operators_url: str, recipient: str, message: Message) -> None:
    """Through the operator's own mail server, which may well be on their network."""
    # Apprise would read a comma or a colon in it as the start of another recipient.
    if re.search(r"[,;:<>\[\]]", recipient):
        raise InvalidInputError("That email address cannot be written to.")
    url = _with_options(operators_url, {"to": recipient})
    exchange.attempt(lambda: _notify(url, message, "The mail server"), network_guard.ANYWHERE)


def _notify(service: NotifyBase | str, message: Message, who: str) -> None:
    kind = NotifyType.INFO if message.quiet else NotifyType.WARNING
    body = message.body
    if message.acknowledge_url:
        body += f" Acknowledge: {message.acknowledge_url}"
    elif message.page_url and not message.tag:
        body += f" {message.page_url}"
    if not Apprise(service, asset=_ASSET).notify(
        title=message.title,
        body=body,
        body_format=NotifyFormat.TEXT,
        notify_type=NotifyType.FAILURE if message.urgent else kind,
    ):
        raise NotDeliveredError(f"{who} could not be reached, or refused the message.")


def _why_it_lasts_only_a_day(scheme: str, service: Any) -> str | None:
    """Such an address passes its test, and has stopped by the night on which it is needed."""
    if scheme == "tgram" and not service.targets:
        return (
            "needs the chat's id, as in tgram://TOKEN/CHAT_ID. Without it, messages stop a day "
            "after you last wrote to the bot"
        )
    if scheme == "whatsapp" and not (service.template and "body" in service.components.values()):
        return (
            "needs an approved template that takes the alert's text, as in whatsapp://"
            f"TEMPLATE:TOKEN@PHONE_ID/NUMBER?:body=1. Without one, {_WHATSAPP_LIMIT}"
        )
    if scheme == "twilio" and any(mode == "W" for mode, _ in service.targets):
        return f"must send by SMS, because {_WHATSAPP_LIMIT}"
    return None


def _scheme(url: str) -> str:
    return url.partition("://")[0].lower()


def _service(url: str, our_options: dict[str, str] | None = None) -> NotifyBase:
    if _scheme(url) not in _SCHEMES:
        names = ", ".join(f"{scheme}://" for scheme in sorted([*_HOSTED, *_AT_ANY_HOST]))
        raise InvalidInputError(f"url: must begin with one of {names}")
    for option in _option_names(url):
        # These prefixes add a header or a payload field; a + in a query reads as a space.
        if option not in _OPTIONS and not option.startswith((" ", "+", ":")):
            raise InvalidInputError(f"url: takes only the options {', '.join(sorted(_OPTIONS))}")
    service = Apprise.instantiate(_with_options(url, our_options or {}), asset=_ASSET)
    if service is None:
        raise InvalidInputError("url: is not a complete address for that service")
    return service


def _option_names(url: str) -> list[str]:
    # Apprise splits options at semicolons too.
    options = parse_qsl(url.partition("?")[2].replace(";", "&"), keep_blank_values=True)
    return [name.lower() for name, _ in options]


def _with_options(url: str, options: dict[str, str]) -> str:
    query = urlencode(options, quote_via=quote)
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url
