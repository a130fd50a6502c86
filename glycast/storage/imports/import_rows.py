"""The rows of an import with local times, as its device's clock showed them.

By these a later import knows what has been seen, and an import can be moved to another zone.
"""

from sqlalchemy import (
    Column,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    delete,
    select,
)

from glycast.domain.time import Instant
from glycast.storage.engine.schema import Time, metadata, user_column
from glycast.storage.privacy.rules import rules

_WEEKS_PER_DELETION = 50

import_rows = Table(
    "import_rows",
    metadata,
    Column("import_id", ForeignKey("imports.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    user_column(index=True),
    # The start of the week that the rows are of.
    Column("time", Time, nullable=False),
    Column("deflated", LargeBinary, nullable=False),
    info=rules(aged_by="time"),
)


def add(
    connection: Connection,
    patient_key: int,
    import_id: str,
    number: int,
    time: Instant,
    rows: bytes,
) -> None:
    identity = {"patient_key": patient_key, "import_id": import_id, "number": number}
    connection.execute(import_rows.insert(), {**identity, "time": time, "deflated": rows})


def weeks_of(connection: Connection, import_id: str) -> list[tuple[int, Instant]]:
    """The number and the time of each, in the order in which they were added."""
    query = select(import_rows.c.number, import_rows.c.time).filter_by(import_id=import_id)
    return [(number, time) for number, time in connection.execute(query.order_by("number"))]


def get(connection: Connection, import_id: str, number: int) -> bytes | None:
    query = select(import_rows.c.deflated).filter_by(import_id=import_id, number=number)
    return connection.execute(query).scalar()


def remove_some(connection: Connection, import_id: str) -> bool:
    """Whether there were any."""
    some = select(import_rows.c.number).filter_by(import_id=import_id).limit(_WEEKS_PER_DELETION)
    statement = delete(import_rows).filter_by(import_id=import_id)
    numbers = list(connection.scalars(some))
    return connection.execute(statement.where(import_rows.c.number.in_(numbers))).rowcount > 0
