"""Secrets that stand for a user, kept only as digests."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Column, Connection, Table, Text, bindparam, delete, func, or_, select, update

from glycast.domain.time import Instant
from glycast.domain.users import User
from glycast.storage.accounts.users import select_users, users
from glycast.storage.engine.prepared import Prepared
from glycast.storage.engine.schema import Time, choice, metadata, select_fields, user_column
from glycast.storage.privacy.rules import rules


class CredentialKind(StrEnum):
    DEVICE = "device"
    SESSION = "session"
    PASSWORD_LINK = "password_link"
    # Its name is the email that it was sent to.
    EMAIL_CODE = "email_code"


@dataclass(frozen=True, slots=True)
class Credential:
    id: str
    kind: CredentialKind
    name: str
    created_at: Instant
    expires_at: Instant | None
    # To within a few minutes. None if it has not been used since its first minutes.
    last_used_at: Instant | None = None


credentials = Table(
    "credentials",
    metadata,
    Column("id", Text, primary_key=True),
    user_column("user_key", index=True),
    Column("kind", choice(CredentialKind), nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("expires_at", Time),
    Column("last_used_at", Time),
    info=rules(aged_by=None, secrets=["digest"]),
)

_in_force = or_(credentials.c.expires_at.is_(None), credentials.c.expires_at > bindparam("now"))
_holder = Prepared(
    select_users.add_columns(func.coalesce(*credentials.c["last_used_at", "created_at"]))
    .join(credentials)
    .where(
        users.c.disabled_at.is_(None),
        credentials.c.digest == bindparam("digest"),
        credentials.c.kind == bindparam("kind"),
        _in_force,
    )
)


def insert(connection: Connection, user_key: int, credential: Credential, digest: str) -> None:
    values = {name: getattr(credential, name) for name in credential.__slots__}
    connection.execute(credentials.insert(), {**values, "user_key": user_key, "digest": digest})


def holder(
    connection: Connection, kind: CredentialKind, digest: str, now: Instant
) -> tuple[User, Instant] | None:
    """With the time of its last use on record."""
    rows = _holder.run(connection, digest=digest, kind=kind.value, now=now)
    return (User(*rows[0][:-1]), rows[0][-1]) if rows else None


def find(connection: Connection, user_key: int, digest: str, now: Instant) -> Credential | None:
    query = select_fields(credentials, Credential).filter_by(user_key=user_key, digest=digest)
    row = connection.execute(query.where(_in_force), {"now": now}).first()
    return None if row is None else Credential(*row)


def note_use(connection: Connection, digest: str, now: Instant) -> None:
    connection.execute(update(credentials).filter_by(digest=digest).values(last_used_at=now))


def in_force(
    connection: Connection, user_key: int, kinds: Collection[CredentialKind], now: Instant
) -> list[Credential]:
    query = select_fields(credentials, Credential).filter_by(user_key=user_key)
    query = query.where(credentials.c.kind.in_(kinds), _in_force).order_by("created_at", "id")
    return [Credential(*row) for row in connection.execute(query, {"now": now})]


def forget_expired(connection: Connection, user_key: int, now: Instant) -> None:
    expired = credentials.c.expires_at <= now
    connection.execute(delete(credentials).filter_by(user_key=user_key).where(expired))


def holds_any_but_a_link(connection: Connection, user_key: int) -> bool:
    query = select(credentials.c.id).filter_by(user_key=user_key).limit(1)
    return bool(connection.scalar(query.where(credentials.c.kind != CredentialKind.PASSWORD_LINK)))


def remove(connection: Connection, user_key: int, kind: CredentialKind, **equal: str) -> bool:
    statement = delete(credentials).filter_by(user_key=user_key, kind=kind, **equal)
    return connection.execute(statement).rowcount > 0


def remove_all(connection: Connection, user_key: int) -> None:
    connection.execute(delete(credentials).filter_by(user_key=user_key))
