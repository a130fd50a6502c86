"""The reference patients that the similarity score compares people with. None of them is a user."""

from collections.abc import Sequence

from sqlalchemy import JSON, Column, Connection, Integer, Table, delete, select

from glycast.domain.risk import Traits
from glycast.storage.engine.schema import metadata

risk_cohort = Table(
    "risk_cohort",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("traits", JSON, nullable=False),
)


def replace(connection: Connection, patients: Sequence[Traits]) -> None:
    connection.execute(delete(risk_cohort))
    if patients:
        rows = [{"number": number, "traits": traits} for number, traits in enumerate(patients)]
        connection.execute(risk_cohort.insert(), rows)


def patients(connection: Connection) -> list[Traits]:
    return list(connection.scalars(select(risk_cohort.c.traits).order_by("number")))
