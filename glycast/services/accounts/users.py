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
from glycast.domain.time import DAY, now
from glycast.domain.users import EmailProof, Role, User, checked_timezone
from glycast.storage.accounts import credentials, users
from glycast.storage.accounts.credentials import CredentialKind
from glycast.storage.engine.database import Database
from glycast.storage.privacy import erasure, patient_rows

PASSWORD_LINK_PATH = "/password"
_TAKEN = "email: already has an account"
_RECORD_TABLES = ("readings", "meals", "doses", "events", "activity", "sleep", "logs")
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
        holder = users.find(connection, email=normal_email(email))
        # One that is in use in the same role may well be theirs, and a new link gives it to them.
        may_give_way = holder and (holder.role is not role or is_unused(connection, holder))
        if holder and may_give_way and _is_unproven(connection, holder):
            release_email(connection, holder)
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
    details = {"email": checked_email(email), "timezone": checked_timezone(timezone), "name": name}
    user = users.insert(connection, id=new_id(), role=role, unit=unit, created_at=now(), **details)
    if user is None:
        raise ConflictError(_TAKEN)
    return user


def set_email(connection: Connection, user: User, email: str, proof: EmailProof) -> None:
    holder = users.find(connection, email=email)
    if holder and holder.key != user.key:
        if not _is_unproven(connection, holder):
            raise ConflictError(_TAKEN)
        release_email(connection, holder)
    # A link that went to the old address must not open the account.
    credentials.remove(connection, user.key, CredentialKind.PASSWORD_LINK)
    users.change(connection, user.key, email=email, email_proof=proof)
    erasure.rename(connection, user.email, email)


def release_email(connection: Connection, user: User) -> None:
    """An account that never proved its email gives it up. If it is in use it loses nothing else."""
    if is_unused(connection, user):
        return erasure.remove_unused(connection, user)
    stand_in = f"{user.email}.unconfirmed-{user.id[:4]}.invalid"
    set_email(connection, user, stand_in, EmailProof.UNPROVEN)


def with_email(db: Database, email: str) -> User:
    with db.read() as connection:
        user = users.find(connection, email=normal_email(email))
    if user is None:
        raise NotFoundError("email: has no account on this server")
    return user


def change(db: Database, user: User, details: dict[str, Any]) -> User:
    columns = dict(details)
    if not user.has_login and not details.get("name", True):
        raise InvalidInputError("name: is required, as this account has no email to be known by")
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


def has_record(connection: Connection, user: User) -> bool:
    return patient_rows.has_any(connection, user.key, _RECORD_TABLES)


def is_unused(connection: Connection, user: User) -> bool:
    """Whether whoever takes the account over would find nothing in it."""
    return user.has_login and not (
        users.password_hash(connection, user.key)
        or credentials.holds_any_but_a_link(connection, user.key)
        or has_record(connection, user)
    )


def is_open_invitation(connection: Connection, user: User) -> bool:
    """Whether another user made the account, and nobody has been in it yet."""
    is_invited = users.standing(connection, user.key).invited_by_key is not None
    return is_invited and is_unused(connection, user)


def reset_password_link(db: Database, user: User) -> str:
    with db.write() as connection:
        return new_password_link(connection, user)


def new_password_link(
    connection: Connection,
    user: User,
    lifetime_seconds: int | None = None,
    for_inviter: bool = False,
) -> str:
    """It replaces any earlier one."""
    credentials.remove(connection, user.key, CredentialKind.PASSWORD_LINK)
    if not for_inviter and is_open_invitation(connection, user):
        # The link that the inviter held was never used, and now it never can be.
        users.change(connection, user.key, email_proof=EmailProof.TRUSTED)
    return tokens.issue(
        connection, user, CredentialKind.PASSWORD_LINK, "password link", lifetime_seconds
    )[1]


def checked_email(email: str) -> str:
    if not _EMAIL.fullmatch(normal_email(email)):
        raise InvalidInputError("email: is not an email address")
    return normal_email(email)


def _is_unproven(connection: Connection, user: User) -> bool:
    proof = users.standing(connection, user.key).email_proof
    return proof is EmailProof.UNPROVEN or is_open_invitation(connection, user)


def _checked_birth_date(born: date) -> str:
    # It is already tomorrow somewhere.
    if not date(1900, 1, 1) <= born <= datetime.fromtimestamp(now() + DAY, UTC).date():
        raise InvalidInputError("birth_date: must lie between 1900 and today")
    return born.isoformat()
