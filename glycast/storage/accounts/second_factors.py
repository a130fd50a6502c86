"""Authenticator apps' secrets."""

from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Column, Connection, Table, Text, delete, select, update

from glycast.storage.engine.schema import metadata, user_column

second_factors = Table(
    "second_factors",
    metadata,
    user_column("user_key", primary_key=True, autoincrement=False),
    Column("secret", Text, nullable=False),
    # The time step of the last code accepted; null until a first one shows that the app has it.
    Column("last_step", BigInteger),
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
