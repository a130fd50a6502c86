"""Passwords, and the device tokens that they earn."""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Connection

from glycast.access import passwords, tokens, totp
from glycast.domain.errors import ForbiddenError, InvalidInputError, UnauthenticatedError
from glycast.domain.time import MINUTE, now
from glycast.domain.users import EmailProof, User
from glycast.services.accounts import holdings
from glycast.services.accounts.users import normal_email
from glycast.storage.accounts import credentials, users
from glycast.storage.accounts import holdings as stored_holdings
from glycast.storage.accounts.credentials import Credential, CredentialKind
from glycast.storage.accounts.holdings import Holding
from glycast.storage.alerts import channels
from glycast.storage.engine.database import UNAVAILABLE, Database

_LOGINS = (CredentialKind.DEVICE, CredentialKind.SESSION)
_USE_NOTED_EVERY_SECONDS = 10 * MINUTE


class LinkForm(NamedTuple):
    """What to ask of someone who opens a password link."""

    email: str
    needs_code: bool
    # What an earlier holder of the account may have set up. It ends unless it is kept.
    doubted: list[Holding]


def caller_with(db: Database, kind: CredentialKind, secret: str) -> User:
    return caller_and_use(db, kind, secret)[0]


def caller_and_use(db: Database, kind: CredentialKind, secret: str) -> tuple[User, bool]:
    """With whether this use should be put on record, as the last one is some minutes old."""
    with db.read() as connection:
        user, last_used_at = tokens.holder(connection, kind, secret)
    return user, now() - last_used_at > _USE_NOTED_EVERY_SECONDS


def note_use(db: Database, secret: str) -> None:
    with suppress(*UNAVAILABLE), db.write(durable=False) as connection:
        credentials.note_use(connection, tokens.digest(secret), now())


def user_with_password(db: Database, email: str, password: str, code: str | None) -> User:
    email = normal_email(email)
    with db.write() as connection:
        passwords.count_attempt(connection, email)
        user = users.find(connection, email=email)
        password_hash = users.password_hash(connection, user.key) if user else None
    if not passwords.matches(password, password_hash) or user is None:
        raise UnauthenticatedError("The email or the password is wrong.")
    with db.write() as connection:
        if users.standing(connection, user.key).disabled_at:
            raise UnauthenticatedError("This account has been disabled; ask an admin.")
        if fault := _fault_of_code(connection, user, code):
            raise UnauthenticatedError(fault)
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


def log_out(db: Database, user: User, secret: str) -> None:
    with db.write() as connection:
        if login := credentials.find(connection, user.key, tokens.digest(secret), now()):
            _end_login(connection, user, login.id)


def devices(db: Database, user: User, secret: str) -> list[tuple[Credential, bool]]:
    """Each with whether it is the one that holds this secret."""
    with db.read() as connection:
        current = credentials.find(connection, user.key, tokens.digest(secret), now())
        found = credentials.in_force(connection, user.key, _LOGINS, now())
    return [(one, current is not None and one.id == current.id) for one in found]


def revoke(db: Database, user: User, token_id: str) -> bool:
    with db.write() as connection:
        return _end_login(connection, user, token_id)


def open_link(db: Database, link_secret: str) -> LinkForm:
    with db.read() as connection:
        user, _ = tokens.holder(connection, CredentialKind.PASSWORD_LINK, link_secret)
        held = stored_holdings.of_patient(connection, user.key)
        doubted = [one for one in held if one.in_force] if _changes_hands(connection, user) else []
        return LinkForm(user.email, totp.is_on(connection, user), doubted)


def set_password_by_link(
    db: Database,
    link_secret: str,
    password: str,
    code: str | None = None,
    kept_ids: Collection[str] = (),
) -> bool:
    """Whether devices were logged out: whoever knew the lost password may have logged them in."""
    user = caller_with(db, CredentialKind.PASSWORD_LINK, link_secret)
    password_hash = passwords.hashed(password)
    with db.write() as connection:
        if totp.is_on(connection, user):
            passwords.count_attempt(connection, f"link {user.email}")
    with db.write() as connection:
        users.lock(connection, user.key)
        # Checked again under the lock, so that two racing uses cannot both succeed.
        tokens.holder(connection, CredentialKind.PASSWORD_LINK, link_secret)
        # Asked for first, or someone who lost the app would lose their last login too.
        if fault := _fault_of_code(connection, user, code):
            raise InvalidInputError(fault)
        is_reset = users.password_hash(connection, user.key) is not None
        if _changes_hands(connection, user):
            holdings.end_all_but(connection, user, kept_ids)
            users.change(connection, user.key, email_proof=EmailProof.TRUSTED)
        elif is_reset:
            holdings.ask_for_review(connection, user)
        had_devices = is_reset and _end_other_logins(connection, user)
        _replace_password(connection, user, password_hash)
        passwords.forgive_attempts(connection, user.email)
        return had_devices


def change_password(db: Database, user: User, new: str, own_secret: str) -> None:
    password_hash = passwords.hashed(new)
    with db.write() as connection:
        users.lock(connection, user.key)
        # The inviter may have chosen the old one, and used it.
        if _changes_hands(connection, user):
            holdings.ask_for_review(connection, user)
            _end_other_logins(connection, user, own_secret)
        _replace_password(connection, user, password_hash)


def _end_other_logins(connection: Connection, user: User, own_secret: str = "") -> bool:
    """With the alerts that are pushed to them. Gives whether an app's login was among them."""
    own = credentials.find(connection, user.key, tokens.digest(own_secret), now())
    others = [
        one for one in credentials.in_force(connection, user.key, _LOGINS, now()) if one != own
    ]
    for login in others:
        _end_login(connection, user, login.id)
    return any(login.kind is CredentialKind.DEVICE for login in others)


def _end_login(connection: Connection, user: User, login_id: str) -> bool:
    channels.remove(connection, user.key, login_id=login_id)
    return any(credentials.remove(connection, user.key, kind, id=login_id) for kind in _LOGINS)


def _changes_hands(connection: Connection, user: User) -> bool:
    """Whether someone who may not own the email has been in the account.

    An inviter gets no link to an account in use, so any link to it came by mail or the operator.
    """
    standing = users.standing(connection, user.key)
    return standing.email_proof is EmailProof.UNPROVEN and standing.has_password


def _fault_of_code(connection: Connection, user: User, code: str | None) -> str | None:
    if not totp.is_on(connection, user) or totp.use_code(connection, user, code or ""):
        return None
    cause = "is wrong or already used" if code else "is required"
    return f"code: {cause}; take one from your authenticator app, or a recovery code"


def _replace_password(connection: Connection, user: User, password_hash: str) -> None:
    """Browsers are logged out. Device tokens stay, so that no uploader falls silent."""
    users.change(connection, user.key, password_hash=password_hash)
    for kind in (CredentialKind.PASSWORD_LINK, CredentialKind.SESSION):
        credentials.remove(connection, user.key, kind)
