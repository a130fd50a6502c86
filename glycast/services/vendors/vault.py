"""Encrypting vendors' logins, with a key that is in neither the database nor its backups."""

import base64
import hashlib
import os
import secrets
from contextlib import suppress
from tempfile import NamedTemporaryFile
from typing import Any

import orjson
from cryptography.fernet import Fernet, InvalidToken

from glycast.domain.errors import ConflictError
from glycast.domain.vendors import Credentials, Login, Session, Trouble, Vendor, VendorError
from glycast.settings import Settings

KEY_FILE = "vendor.key"
_SHORTEST_KEY = 32


class Vault:
    """What is sealed for one purpose does not open for another."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def seal(self, credentials: Credentials, purpose: str) -> str:
        key = self._key() or self._new_key()
        if len(key) < _SHORTEST_KEY:
            raise ConflictError(f"GLYCAST_VENDOR_KEY must have {_SHORTEST_KEY} characters or more.")
        return _cipher(key, purpose).encrypt(orjson.dumps(tuple(credentials))).decode()

    def open(self, sealed: str, purpose: str, lifetime_seconds: int | None = None) -> Credentials:
        try:
            text = _cipher(self._key(), purpose).decrypt(sealed.encode(), lifetime_seconds)
        except InvalidToken:
            raise VendorError(Trouble.KEY) from None
        login, session, person_id = orjson.loads(text)
        return Credentials(_login(**login), Session(**session), person_id)

    def _key(self) -> str:
        """Empty if there is none."""
        if self._settings.vendor_key:
            return self._settings.vendor_key.get_secret_value().strip()
        try:
            return (self._settings.data_dir / KEY_FILE).read_text().strip()
        except FileNotFoundError:
            return ""

    def _new_key(self) -> str:
        folder = self._settings.data_dir
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_hex(32))
            draft.flush()
            os.fsync(draft.fileno())
            # A link appears whole, and never replaces a key that another process has just made.
            with suppress(FileExistsError):
                os.link(draft.name, folder / KEY_FILE)
        return self._key()


def _cipher(key: str, purpose: str) -> Fernet:
    if not key:
        raise InvalidToken
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(f"{purpose} {key}".encode()).digest()))


def _login(vendor: str, **rest: Any) -> Login:
    return Login(Vendor(vendor), **rest)
