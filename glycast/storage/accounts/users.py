"""Accounts."""

from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, Integer, Table, Text, bindparam, func, select, update

from glycast.domain.errors import NotFoundError
from glycast.domain.glucose import Unit
from glycast.domain.time import Instant
from glycast.domain.users import DiabetesType, EmailProof, Role, TargetGroup, User
from glycast.storage.engine.prepared import Prepared
from glycast.storage.engine.schema import Time, choice, metadata, select_fields, upsert
from glycast.storage.privacy.rules import rules

users = Table(
    "users",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("email", Text, nullable=False, unique=True),
    Column("role", choice(Role), nullable=False),
    Column("name", Text),
    Column("timezone", Text, nullable=False),
    Column("unit", choice(Unit), nullable=False),
    Column("diabetes_type", choice(DiabetesType)),
    Column("targets", choice(TargetGroup)),
    Column("model_version", Integer),
    Column("model_sha256", Text),
    Column("chosen_country", Text),
    Column("chosen_language", Text),
    Column("birth_date", Text),
    Column("record_number", Text),
    Column("password_hash", Text),
    Column("email_proof", choice(EmailProof), nullable=False, server_default="trusted"),
    Column("disabled_at", Time),
    # The patient, guardian or clinician who made this account, and whom it was made to follow.
    Column("invited_by_key", Integer),
    Column("invited_for_key", Integer),
    Column("created_at", Time, nullable=False),
    # When the first data arrived that no training has been queued for.
    Column("new_data_since", Time, index=True),
    # An erased user's key must never come to mean someone else.
    sqlite_autoincrement=True,
    info=rules(aged_by=None, secrets=["password_hash"]),
)

# In the address of an account whose rows are still being deleted.
ERASED_DOMAIN = "erased.invalid"


class Standing(NamedTuple):
    """What decides who may get into an account."""

    email_proof: EmailProof
    disabled_at: Instant | None
    invited_by_key: int | None
    has_password: bool


select_users = select_fields(users, User)
_standing = (
    *users.c["email_proof", "disabled_at", "invited_by_key"],
    users.c.password_hash.is_not(None),
)
_by_key = select_users.where(users.c.key == bindparam("key"))
# NO KEY UPDATE lets rows that refer to the user be inserted meanwhile.
_locked = Prepared(_by_key.with_for_update(key_share=True))
_note_new_data = Prepared(
    update(users)
    .where(users.c.key == bindparam("patient_key"), users.c.new_data_since.is_(None))
    .values(new_data_since=bindparam("now"))
)


def insert(connection: Connection, **values: Any) -> User | None:
    """None if the email already has an account."""
    statement = upsert(connection, users).values(values).on_conflict_do_nothing()
    key = connection.scalar(statement.returning(users.c.key))
    return None if key is None else get(connection, key)


def get(connection: Connection, key: int) -> User:
    return User(*connection.execute(_by_key, {"key": key}).one())


def lock(connection: Connection, key: int) -> User:
    """Make this transaction the only one that changes the user's data until it ends."""
    for row in _locked.run(connection, key=key):
        return User(*row)
    raise NotFoundError("The account has been erased.")


def find(connection: Connection, **equal: str | int) -> User | None:
    row = connection.execute(select_users.filter_by(**equal)).first()
    return None if row is None else User(*row)


def page(connection: Connection, after_email: str, limit: int) -> list[tuple[User, Standing]]:
    query = select_users.add_columns(*_standing).where(users.c.email > after_email)
    query = query.where(~users.c.email.endswith(f"@{ERASED_DOMAIN}"))
    rows = connection.execute(query.order_by(users.c.email).limit(limit))
    return [(User(*row[: -len(_standing)]), Standing(*row[-len(_standing) :])) for row in rows]


def is_being_erased(user: User) -> bool:
    return user.email.endswith(f"@{ERASED_DOMAIN}")


def count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(users)).scalar_one()


def patient_keys(connection: Connection) -> list[int]:
    return list(connection.scalars(select(users.c.key).filter_by(role=Role.PATIENT)))


def change(connection: Connection, key: int, **values: Any) -> None:
    connection.execute(update(users).where(users.c.key == key).values(values))


def standing(connection: Connection, key: int) -> Standing:
    return Standing(*connection.execute(select(*_standing).where(users.c.key == key)).one())


def keys_invited(connection: Connection, **inviter: int) -> list[int]:
    """`inviter` is an `invited_by_key` or an `invited_for_key`."""
    return list(connection.scalars(select(users.c.key).filter_by(**inviter)))


def password_hash(connection: Connection, key: int) -> str | None:
    found: str | None = connection.scalar(select(users.c.password_hash).filter_by(key=key))
    return found


def note_new_data(connection: Connection, patient_key: int, now: Instant) -> None:
    _note_new_data.run(connection, patient_key=patient_key, now=now)


def with_new_data_before(connection: Connection, time: Instant, limit: int) -> list[int]:
    query = select(users.c.key).where(users.c.new_data_since < time).limit(limit)
    return list(connection.scalars(query.with_for_update(key_share=True, skip_locked=True)))
