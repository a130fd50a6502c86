"""The midnights whose once-a-night work has been queued."""

from sqlalchemy import Column, Connection, Table

from glycast.domain.time import Instant
from glycast.storage.engine.schema import Time, metadata, upsert

nights = Table("nights", metadata, Column("midnight", Time, primary_key=True, autoincrement=False))


def begin(connection: Connection, midnight: Instant) -> bool:
    """True for exactly one caller, however many schedulers run."""
    statement = upsert(connection, nights).values(midnight=midnight).on_conflict_do_nothing()
    return connection.scalar(statement.returning(nights.c.midnight)) is not None
