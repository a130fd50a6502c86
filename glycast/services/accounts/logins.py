"""Passwords, and the device tokens that they earn."""

from sqlalchemy import Connection

from glycast.access import passwords, tokens, totp
from glycast.domain.errors import ForbiddenError, UnauthenticatedError
from glycast.domain.time import now
from glycast.domain.users import User
from glycast.services.accounts.users import normal_email
from glycast.storage.accounts import credentials, users
from glycast.storage.accounts.credentials import Credential, CredentialKind
from glycast.storage.engine.database import Database

_LOGINS = (CredentialKind.DEVICE, CredentialKind.SESSION)


def caller_with(db: Database, kind: CredentialKind, secret: str) -> User:
    with db.read() as connection:
        return tokens.holder(connection, kind, secret)


def user_with_password(db: Database, email: str, password: str, code: str | None) -> User:
    email = normal_email(email)
    with db.write() as connection:
        passwords.count_attempt(connection, email)
        user = users.find(connection, email=email)
        password_hash = users.password_hash(connection, user.key) if user else None
    if not passwords.matches(password, password_hash) or user is None:
        raise UnauthenticatedError("The email or the password is wrong.")
    with db.write() as connection:
        if totp.is_on(connection, user) and not totp.use_code(connection, user, code or ""):
            cause = "is wrong or already used" if code else "is required"
            raise UnauthenticatedError(f"code: {cause}; it is in your authenticator app")
        passwords.forgive_attempts(connection, email)
    return user


def confirm_identity(
    db: Database, caller: User, password: str, code: str | None, field: str = "password"
) -> None:
    """Forbidden, not unauthenticated: the caller's token or cookie is still good."""
    try:
        user_with_password(db, caller.email, password, code)
    except UnauthenticatedError as refusal:
        is_about_code = str(refusal).startswith("code:")
        raise ForbiddenError(str(refusal) if is_about_code else f"{field}: is wrong") from None


def issue_token(
    db: Database, user: User, device: str, kind: CredentialKind = CredentialKind.DEVICE
) -> tuple[Credential, str]:
    with db.write() as connection:
        return tokens.issue(connection, user, kind, device)


def log_out(db: Database, user: User, kind: CredentialKind, secret: str) -> None:
    with db.write() as connection:
        credentials.remove(connection, user.key, kind, digest=tokens.digest(secret))


def devices(db: Database, user: User) -> list[Credential]:
    with db.read() as connection:
        return credentials.in_force(connection, user.key, _LOGINS, now())


def revoke(db: Database, user: User, token_id: str) -> bool:
    with db.write() as connection:
        return any(credentials.remove(connection, user.key, kind, id=token_id) for kind in _LOGINS)


def user_with_link(db: Database, link_secret: str) -> User:
    return caller_with(db, CredentialKind.PASSWORD_LINK, link_secret)


def set_password_by_link(db: Database, link_secret: str, password: str) -> bool:
    """Whether devices were logged out: whoever knew the lost password may have logged them in."""
    user = user_with_link(db, link_secret)
    password_hash = passwords.hashed(password)
    with db.write() as connection:
        users.lock(connection, user.key)
        # Checked again under the lock, so that two racing uses cannot both succeed.
        tokens.holder(connection, CredentialKind.PASSWORD_LINK, link_secret)
        is_reset = users.password_hash(connection, user.key) is not None
        _replace_password(connection, user, password_hash)
        passwords.forgive_attempts(connection, user.email)
        return is_reset and credentials.remove(connection, user.key, CredentialKind.DEVICE)


def change_password(db: Database, user: User, new: str) -> None:
    password_hash = passwords.hashed(new)
    with db.write() as connection:
        _replace_password(connection, user, password_hash)


def _replace_password(connection: Connection, user: User, password_hash: str) -> None:
    """Browsers are logged out. Device tokens stay, so that no uploader falls silent."""
    users.change(connection, user.key, password_hash=password_hash)
    for kind in (CredentialKind.PASSWORD_LINK, CredentialKind.SESSION):
        credentials.remove(connection, user.key, kind)
