"""Issuing and checking the secrets that stand for a user."""

import hashlib
import secrets

from sqlalchemy import Connection

from glycast.domain.errors import UnauthenticatedError
from glycast.domain.ids import new_id
from glycast.domain.time import DAY, now
from glycast.domain.users import User
from glycast.storage import credentials
from glycast.storage.credentials import Credential, CredentialKind

_LIFETIME_SECONDS = {CredentialKind.PASSWORD_LINK: 7 * DAY}
_REFUSALS = {
    CredentialKind.DEVICE: "The token is unknown or has been revoked.",
    CredentialKind.PASSWORD_LINK: "This link has been used or has expired; ask for a new one.",
}


def digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(
    connection: Connection, user: User, kind: CredentialKind, name: str
) -> tuple[Credential, str]:
    """The secret is returned this once, and never stored."""
    lifetime = _LIFETIME_SECONDS.get(kind)
    credential = Credential(new_id(), kind, name, now(), lifetime and now() + lifetime)
    secret = f"gly_{secrets.token_urlsafe(32)}"
    credentials.insert(connection, user.key, credential, digest(secret))
    return credential, secret


def holder(connection: Connection, kind: CredentialKind, secret: str) -> User:
    user = credentials.holder(connection, kind, digest(secret), now())
    if user is None:
        raise UnauthenticatedError(_REFUSALS[kind])
    return user
