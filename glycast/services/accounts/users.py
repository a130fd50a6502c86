"""Creating accounts and changing their details."""

import re
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection

from glycast.access import tokens
from glycast.domain.errors import ConflictError, InvalidInputError, NotFoundError
from glycast.domain.glucose import Unit
from glycast.domain.ids import new_id
from glycast.domain.locales import checked_country, checked_language
from glycast.domain.time import DAY, END_OF_TIME, now
from glycast.domain.users import Role, User, checked_timezone
from glycast.storage.accounts import credentials, shares, teams, users
from glycast.storage.accounts.credentials import CredentialKind
from glycast.storage.engine.database import Database
from glycast.storage.timeline import readings

PASSWORD_LINK_PATH = "/password"
_TAKEN = "email: already has an account"
_EMAIL = re.compile(r"[^@\s]{1,64}@[^@\s]{1,255}")


class NewUser(NamedTuple):
    user: User
    link_secret: str


def normal_email(email: str) -> str:
    return email.strip().lower()


def password_link(public_url: str, link_secret: str) -> str:
    return f"{public_url.rstrip('/')}{PASSWORD_LINK_PATH}/{link_secret}"


def add(
    db: Database,
    email: str,
    role: Role,
    timezone: str = "UTC",
    name: str | None = None,
    unit: Unit = Unit.MG_DL,
) -> NewUser:
    """The account has no password until its link is used."""
    with db.write() as connection:
        user = create(connection, email, role, timezone, name, unit)
        return NewUser(user, new_password_link(connection, user))


def create(
    connection: Connection,
    email: str,
    role: Role,
    timezone: str,
    name: str | None,
    unit: Unit,
) -> User:
    details = {"email": _checked_email(email), "timezone": checked_timezone(timezone), "name": name}
    user = users.insert(connection, id=new_id(), role=role, unit=unit, created_at=now(), **details)
    if user is None:
        raise ConflictError(_TAKEN)
    return user


def invite(
    connection: Connection, inviter: User, email: str, role: Role, timezone: str, name: str | None
) -> tuple[User, str | None]:
    """The email's account, made if there is none, with a link's secret if it is the inviter's to
    pass on: they made the account, and it has not been used."""
    user = users.find(connection, email=normal_email(email))
    if user is None:
        user = create(connection, email, role, timezone, name, inviter.unit)
        users.change(connection, user.key, invited_by_key=inviter.key)
    is_theirs = users.inviter_key(connection, user.key) == inviter.key
    may_pass_on = is_theirs and is_unused(connection, user)
    return user, new_password_link(connection, user) if may_pass_on else None


def rename(db: Database, user: User, email: str) -> None:
    with db.write() as connection:
        if users.find(connection, email=_checked_email(email)):
            raise ConflictError(_TAKEN)
        users.change(connection, user.key, email=_checked_email(email))


def with_email(db: Database, email: str) -> User:
    with db.read() as connection:
        user = users.find(connection, email=normal_email(email))
    if user is None:
        raise NotFoundError("email: has no account on this server")
    return user


def page(db: Database, after_email: str, limit: int) -> list[User]:
    with db.read() as connection:
        return users.page(connection, after_email, limit)


def change(db: Database, user: User, details: dict[str, Any]) -> User:
    columns = dict(details)
    if "country" in details:
        code = columns.pop("country")
        columns["chosen_country"] = code if code is None else checked_country(code)
    if "language" in details:
        code = columns.pop("language")
        columns["chosen_language"] = code if code is None else checked_language(code)
    if born := details.get("birth_date"):
        columns["birth_date"] = _checked_birth_date(born)
    with db.write() as connection:
        if "timezone" in details:
            columns["timezone"] = checked_timezone(details["timezone"])
            # A journey changes the clock, and not the foods or the words that someone knows.
            columns.setdefault("chosen_country", users.lock(connection, user.key).country)
        if columns:
            users.change(connection, user.key, **columns)
        return users.get(connection, user.key)


def keys_with_password(db: Database, among: list[User]) -> set[int]:
    with db.read() as connection:
        return users.keys_with_password(connection, [user.key for user in among])


def is_unused(connection: Connection, user: User) -> bool:
    """Whether whoever takes the account over would find nothing in it."""
    return user.has_login and not (
        users.password_hash(connection, user.key)
        or credentials.holds_any_but_a_link(connection, user.key)
        or readings.newest(connection, user.key, END_OF_TIME)
    )


def renew_invitation(db: Database, user_id: str) -> str:
    """For admins, who must never get into an account that holds data or a share."""
    with db.write() as connection:
        user = users.find(connection, id=user_id)
        if user is None:
            raise NotFoundError("There is no such account.")
        if not is_unused(connection, user) or shares.granted_to(connection, user.key):
            raise ConflictError("The account is in use; only `glycast user link` can reset it.")
        if teams.teammate_keys(connection, user.key):
            raise ConflictError("The account is in a team; only `glycast user link` can reset it.")
        return new_password_link(connection, user)


def reset_password_link(db: Database, user: User) -> str:
    with db.write() as connection:
        return new_password_link(connection, user)


def new_password_link(
    connection: Connection, user: User, lifetime_seconds: int | None = None
) -> str:
    credentials.remove(connection, user.key, CredentialKind.PASSWORD_LINK)
    return tokens.issue(
        connection, user, CredentialKind.PASSWORD_LINK, "password link", lifetime_seconds
    )[1]


def _checked_email(email: str) -> str:
    if not _EMAIL.fullmatch(normal_email(email)):
        raise InvalidInputError("email: is not an email address")
    return normal_email(email)


def _checked_birth_date(born: date) -> str:
    # It is already tomorrow somewhere.
    if not date(1900, 1, 1) <= born <= datetime.fromtimestamp(now() + DAY, UTC).date():
        raise InvalidInputError("birth_date: must lie between 1900 and today")
    return born.isoformat()
