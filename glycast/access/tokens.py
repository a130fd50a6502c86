"""Issuing and checking the secrets that stand for a user."""

import hashlib
import secrets

from sqlalchemy import Connection

from glycast.domain.errors import UnauthenticatedError
from glycast.domain.ids import new_id
from glycast.domain.time import DAY, HOUR, now
from glycast.domain.users import Role, User
from glycast.storage.accounts import credentials
from glycast.storage.accounts.credentials import Credential, CredentialKind

_REFUSALS = {
    CredentialKind.SESSION: "Your session has ended; log in again.",
    CredentialKind.DEVICE: "The token is unknown or has been revoked.",
    CredentialKind.PASSWORD_LINK: "This link has been used or has expired; ask for a new one.",
}


def digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(
    connection: Connection, user: User, kind: CredentialKind, name: str, lifetime: int | None = None
) -> tuple[Credential, str]:
    """The secret is returned this once, and never stored."""
    lifetime = lifetime or _lifetime_seconds(user, kind)
    credential = Credential(new_id(), kind, name, now(), lifetime and now() + lifetime)
    secret = f"gly_{secrets.token_urlsafe(32)}"
    credentials.forget_expired(connection, user.key, now())
    credentials.insert(connection, user.key, credential, digest(secret))
    return credential, secret


def csrf_token(session_secret: str) -> str:
    """Only a page of ours can learn it, and it tells nothing of the cookie."""
    return digest(f"csrf {session_secret}")


def _lifetime_seconds(user: User, kind: CredentialKind) -> int | None:
    if kind is CredentialKind.SESSION:
        # Staff see many patients from shared computers; the others use their own phones.
        return 12 * HOUR if user.role in (Role.CLINICIAN, Role.ADMIN) else 30 * DAY
    return 7 * DAY if kind is CredentialKind.PASSWORD_LINK else None


def holder(connection: Connection, kind: CredentialKind, secret: str) -> User:
    user = credentials.holder(connection, kind, digest(secret), now())
    if user is None:
        raise UnauthenticatedError(_REFUSALS[kind])
    return user
