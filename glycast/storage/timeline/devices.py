"""The apps and files that readings come from, numbered in the order in which they were met."""

from collections.abc import Iterable

from sqlalchemy import (
    Column,
    Connection,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    func,
    select,
)

from glycast.domain.ingest import Source
from glycast.storage.engine.prepared import Prepared
from glycast.storage.engine.schema import choice, metadata, user_column

devices = Table(
    "reading_devices",
    metadata,
    user_column(primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("source", choice(Source), nullable=False),
    # Empty for all that a route brought without a name.
    Column("name", Text, nullable=False),
    UniqueConstraint("patient_key", "source", "name"),
)

_named = Prepared(
    select(devices.c.number).filter_by(
        patient_key=bindparam("patient_key"), source=bindparam("source"), name=bindparam("name")
    )
)


def number_of(connection: Connection, patient_key: int, source: Source, name: str) -> int:
    """Gives a new device the next number. The patient must be locked."""
    key = {"patient_key": patient_key, "source": source.value, "name": name}
    for (known,) in _named.run(connection, **key):
        return int(known)
    last = connection.scalar(select(func.max(devices.c.number)).filter_by(patient_key=patient_key))
    number: int = (last or 0) + 1
    connection.execute(devices.insert(), key | {"number": number})
    return number


def names(connection: Connection, patient_key: int, numbers: Iterable[int]) -> dict[int, str]:
    query = select(devices.c.number, devices.c.name).filter_by(patient_key=patient_key)
    return dict(connection.execute(query.where(devices.c.number.in_(set(numbers)))).all())
