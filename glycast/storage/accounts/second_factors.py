"""Authenticator apps' secrets, and the codes that stand in for a lost app."""

from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Column, Connection, Table, Text, delete, func, select, update

from glycast.storage.engine.schema import metadata, user_column
from glycast.storage.privacy.rules import rules

second_factors = Table(
    "second_factors",
    metadata,
    user_column("user_key", primary_key=True, autoincrement=False),
    Column("secret", Text, nullable=False),
    # The time step of the last code accepted; null until a first one shows that the app has it.
    Column("last_step", BigInteger),
    info=rules(aged_by=None, secrets=["secret"]),
)
recovery_codes = Table(
    "recovery_codes",
    metadata,
    user_column("user_key", primary_key=True),
    Column("digest", Text, primary_key=True),
    info=rules(aged_by=None, is_exported=False),
)


class SecondFactor(NamedTuple):
    secret: str
    last_step: int | None


def find(connection: Connection, user_key: int) -> SecondFactor | None:
    query = select(second_factors.c.secret, second_factors.c.last_step)
    row = connection.execute(query.filter_by(user_key=user_key)).first()
    return None if row is None else SecondFactor(*row)


def insert(connection: Connection, user_key: int, secret: str) -> None:
    connection.execute(second_factors.insert().values(user_key=user_key, secret=secret))


def change(connection: Connection, user_key: int, **values: Any) -> None:
    connection.execute(update(second_factors).filter_by(user_key=user_key).values(values))


def remove(connection: Connection, user_key: int) -> None:
    connection.execute(delete(second_factors).filter_by(user_key=user_key))
    set_recovery_codes(connection, user_key, [])


def set_recovery_codes(connection: Connection, user_key: int, digests: list[str]) -> None:
    connection.execute(delete(recovery_codes).filter_by(user_key=user_key))
    for digest in digests:
        connection.execute(recovery_codes.insert().values(user_key=user_key, digest=digest))


def use_recovery_code(connection: Connection, user_key: int, digest: str) -> bool:
    statement = delete(recovery_codes).filter_by(user_key=user_key, digest=digest)
    return connection.execute(statement).rowcount > 0


def count_recovery_codes(connection: Connection, user_key: int) -> int:
    query = select(func.count()).where(recovery_codes.c.user_key == user_key)
    return connection.execute(query).scalar_one()
