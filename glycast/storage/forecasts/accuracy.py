"""Each model's daily errors, kept for good."""

from collections.abc import Sequence

from sqlalchemy import Column, Connection, Double, Integer, Table, delete, func, select

from glycast.domain.accuracy import DailyErrors, HorizonErrors
from glycast.domain.forecast import ModelKind
from glycast.domain.time import Instant
from glycast.storage.engine.schema import Time, choice, metadata, user_column

daily_errors = Table(
    "daily_errors",
    metadata,
    user_column(primary_key=True),
    Column("day", Time, primary_key=True),
    Column("kind", choice(ModelKind), primary_key=True),
    Column("minutes", Integer, primary_key=True, autoincrement=False),
    Column("forecasts", Integer, nullable=False),
    Column("mae_mg_dl", Double, nullable=False),
    Column("mse_mg_dl_squared", Double, nullable=False),
    Column("version", Integer),
)


def replace_from(
    connection: Connection, patient_key: int, first_day: Instant, scores: Sequence[DailyErrors]
) -> None:
    stale = delete(daily_errors).filter_by(patient_key=patient_key)
    connection.execute(stale.where(daily_errors.c.day >= first_day))
    rows = [
        {
            "patient_key": patient_key,
            "day": day,
            "kind": kind,
            "version": version,
            **errors._asdict(),
        }
        for day, kind, errors, version in scores
    ]
    if rows:
        connection.execute(daily_errors.insert(), rows)


def between(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> list[DailyErrors]:
    day = daily_errors.c.day
    query = select(daily_errors).filter_by(patient_key=patient_key).where(day >= start, day < end)
    rows = connection.execute(query.order_by(day, "kind", "minutes"))
    return [DailyErrors(row.day, row.kind, HorizonErrors(*row[3:-1]), row.version) for row in rows]


def last_day(connection: Connection, patient_key: int) -> Instant | None:
    query = select(func.max(daily_errors.c.day)).filter_by(patient_key=patient_key)
    day: Instant | None = connection.scalar(query)
    return day
