"""A Web Push service on loopback that is also the browser, and so decrypts what it gets.

It follows RFC 8030, 8291 and 8292 by itself, without the library that Glycast encrypts with.
"""

import json
import os
import re
import threading
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

_MOST_BYTES = 4096


def encode(raw):
    return urlsafe_b64encode(raw).rstrip(b"=").decode()


def decode(text):
    return urlsafe_b64decode(text + "==")


def decrypt(content, private_key, auth_secret):
    salt, key_length = content[:16], content[20]
    senders, record = content[21 : 21 + key_length], content[21 + key_length :]
    shared = private_key.exchange(ec.ECDH(), _point(senders))
    secret = _derive(shared, auth_secret, b"WebPush: info\0" + _raw(private_key) + senders, 32)
    key = _derive(secret, salt, b"Content-Encoding: aes128gcm\0", 16)
    nonce = _derive(secret, salt, b"Content-Encoding: nonce\0", 12)
    padded = AESGCM(key).decrypt(nonce, record, None).rstrip(b"\0")
    assert padded.endswith(b"\2")
    return padded[:-1]


class PushService(ThreadingHTTPServer):
    """`.received` holds each message, with its request's `headers`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.received, self.subscriptions = [], {}

    def subscribe(self, application_server_key):
        """What a browser's `PushSubscription.toJSON` gives."""
        private_key, auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        path = f"/push/{encode(os.urandom(12))}"
        self.subscriptions[path] = (application_server_key, private_key, auth)
        keys = {"p256dh": encode(_raw(private_key)), "auth": encode(auth)}
        return {"endpoint": self.origin + path, "expirationTime": None, "keys": keys}

    def take(self, path, headers, content):
        if path not in self.subscriptions:
            return 410
        server_key, private_key, auth = self.subscriptions[path]
        token, key = re.fullmatch(r"vapid t=(.+), k=(.+)", headers["Authorization"]).groups()
        if key != server_key:
            return 403
        required = {"require": ["exp", "sub"]}
        jwt.decode(token, _point(decode(key)), ["ES256"], required, audience=self.origin)
        has_good_topic = re.fullmatch(r"[\w-]{1,32}", headers.get("Topic", "none"))
        if not (has_good_topic and headers["TTL"] and headers["Content-Encoding"] == "aes128gcm"):
            return 400
        if len(content) > _MOST_BYTES:
            return 413
        self.received.append(json.loads(decrypt(content, private_key, auth)) | {"headers": headers})
        return 201


@contextmanager
def push_service():
    with PushService() as service:
        threading.Thread(target=service.serve_forever, args=[0.01], daemon=True).start()
        yield service
        service.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(self.server.take(self.path, self.headers, content))
        self.end_headers()

    def log_message(self, *_):
        pass


def _point(raw):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), raw)


def _raw(private_key):
    return private_key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def _derive(secret, salt, info, length):
    return HKDF(hashes.SHA256(), length, salt, info).derive(secret)
