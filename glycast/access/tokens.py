"""Issuing and checking the secrets that stand for a user."""

import base64
import hashlib
import secrets
import textwrap

from sqlalchemy import Connection

from glycast.domain.errors import UnauthenticatedError
from glycast.domain.ids import new_id
from glycast.domain.time import DAY, HOUR, Instant, now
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


def holder(connection: Connection, kind: CredentialKind, secret: str) -> tuple[User, Instant]:
    """With the time of the secret's last use on record."""
    found = credentials.holder(connection, kind, digest(secret), now())
    if found is None:
        raise UnauthenticatedError(_REFUSALS[kind])
    return found


def typable_code() -> str:
    """80 random bits, as four groups of four letters and digits."""
    return "-".join(textwrap.wrap(base64.b32encode(secrets.token_bytes(10)).decode().lower(), 4))


def code_digest(code: str) -> str:
    """The same if typed in any case, without its hyphens, or with 0 and 1 for o and l."""
    return digest("".join(filter(str.isalnum, code.lower())).replace("0", "o").replace("1", "l"))


def issue_email_code(connection: Connection, user: User, email: str) -> str:
    code = typable_code()
    credential = Credential(new_id(), CredentialKind.EMAIL_CODE, email, now(), now() + HOUR)
    credentials.insert(connection, user.key, credential, code_digest(code))
    return code


def email_with_code(connection: Connection, user: User, code: str) -> str | None:
    found = credentials.find(connection, user.key, code_digest(code), now())
    return found.name if found and found.kind is CredentialKind.EMAIL_CODE else None
