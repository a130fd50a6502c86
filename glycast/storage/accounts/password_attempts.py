"""Recent tries at a password that have not been shown to be right."""

from sqlalchemy import Column, Connection, Table, Text, delete, select

from glycast.domain.time import Instant
from glycast.storage.engine.schema import Time, metadata

password_attempts = Table(
    "password_attempts",
    metadata,
    # A digest, because people type their password into the email field.
    Column("email_digest", Text, nullable=False, index=True),
    Column("time", Time, nullable=False, index=True),
)


def add(connection: Connection, email_digest: str, time: Instant) -> None:
    connection.execute(password_attempts.insert().values(email_digest=email_digest, time=time))


def times(connection: Connection, email_digest: str) -> list[Instant]:
    query = select(password_attempts.c.time).filter_by(email_digest=email_digest).order_by("time")
    return list(connection.scalars(query))


def clear(connection: Connection, email_digest: str) -> None:
    connection.execute(delete(password_attempts).filter_by(email_digest=email_digest))


def forget_until(connection: Connection, time: Instant) -> None:
    connection.execute(delete(password_attempts).where(password_attempts.c.time <= time))
