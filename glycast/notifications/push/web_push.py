"""Web Push (RFC 8030), encrypted for the browser (RFC 8291) and signed by the server (RFC 8292)."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

import http_ece
import jwt
import orjson
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from glycast.domain.errors import InvalidInputError
from glycast.domain.time import HOUR, now
from glycast.notifications import exchange, network_guard
from glycast.notifications.network_guard import Networks
from glycast.notifications.push import posting
from glycast.notifications.wording import Message

_CURVE = ec.SECP256R1()
_AUTH_BYTES = 16
# Push services want to know who sends. Apple's refuses a name that is not on the internet.
_NO_CONTACT = "mailto:glycast@example.org"
_PRIVATE_ENDINGS = {"arpa", "home", "internal", "invalid", "lan", "local", "localhost", "test"}


class Subscription(NamedTuple):
    """As a browser's PushSubscription gives it. All three are secret."""

    endpoint: str
    p256dh: str
    auth: str


def new_private_key() -> str:
    return f"{ec.generate_private_key(_CURVE).private_numbers().private_value:x}"


def public_key(private_key: str) -> str:
    """The `applicationServerKey` that a browser subscribes with."""
    point = _load(private_key).public_key()
    raw = point.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return urlsafe_b64encode(raw).rstrip(b"=").decode()


def checked_host(subscription: Subscription, allowed: Networks) -> str:
    """The push service's host and port, once the subscription is known to be usable."""
    try:
        address = urlsplit(subscription.endpoint)
        host, port = address.hostname or "", address.port
    except ValueError:
        raise InvalidInputError("endpoint: is not an address") from None
    if network_guard.is_plainly_refused(host, allowed):
        raise InvalidInputError(f"endpoint: {network_guard.REFUSAL}")
    is_secure = address.scheme == "https" or (address.scheme == "http" and _is_in(host, allowed))
    if not (host and is_secure and subscription.endpoint.isprintable()) or address.username:
        raise InvalidInputError("endpoint: must be an https address")
    try:
        ec.EllipticCurvePublicKey.from_encoded_point(_CURVE, _decode(subscription.p256dh))
        if len(_decode(subscription.auth)) != _AUTH_BYTES:
            raise ValueError
    except ValueError:
        raise InvalidInputError("keys: are not those of a browser's subscription") from None
    return f"{host}:{port or 443}"


def send(
    subscription: Subscription, private_key: str, site: str, message: Message, allowed: Networks
) -> None:
    shown = {"title": message.title, "body": posting.short_body(message)}
    content = http_ece.encrypt(
        orjson.dumps(shown | posting.fields(message)),
        private_key=ec.generate_private_key(_CURVE),
        dh=_decode(subscription.p256dh),
        auth_secret=_decode(subscription.auth),
        version="aes128gcm",
    )
    headers = {
        "Authorization": _authorization(subscription.endpoint, private_key, site),
        "Content-Encoding": "aes128gcm",
        "Content-Type": "application/octet-stream",
        "TTL": str(posting.seconds_to_keep(message)),
        # Only a high one wakes an Android phone that is dozing.
        "Urgency": "normal" if message.quiet else "high",
    } | ({"Topic": message.tag} if message.tag else {})

    def push() -> None:
        answer = posting.post(subscription.endpoint, headers, content=content)
        posting.check(answer, is_gone=answer.status in (404, 410))

    exchange.attempt(push, allowed)


def contact(site: str) -> str:
    host = urlsplit(site).hostname or ""
    name, _, ending = host.rpartition(".")
    is_public = name and ending.isalpha() and ending not in _PRIVATE_ENDINGS
    return f"https://{host}" if is_public else _NO_CONTACT


def _authorization(endpoint: str, private_key: str, site: str) -> str:
    address = urlsplit(endpoint)
    claims = {
        "aud": f"{address.scheme}://{address.netloc}",
        "exp": now() + 12 * HOUR,
        "sub": contact(site),
    }
    return f"vapid t={jwt.encode(claims, _load(private_key), 'ES256')}, k={public_key(private_key)}"


def _load(private_key: str) -> ec.EllipticCurvePrivateKey:
    return ec.derive_private_key(int(private_key, 16), _CURVE)


def _decode(text: str) -> bytes:
    return urlsafe_b64decode(text + "==")


def _is_in(host: str, networks: Networks) -> bool:
    try:
        return any(ip_address(host) in network for network in networks)
    except ValueError:
        return False
