"""The forecasts made for live readings, or the reason why there was none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Double,
    Integer,
    LargeBinary,
    Row,
    Table,
    Text,
    delete,
    exists,
    select,
    tuple_,
    type_coerce,
)

from glycast.domain.forecast import Forecast, ModelKind
from glycast.domain.time import Instant
from glycast.storage.accounts.users import users
from glycast.storage.engine.schema import Time, choice, metadata, upsert, user_column

_POINT_TYPE = "<f4"

forecasts = Table(
    "forecasts",
    metadata,
    user_column(primary_key=True),
    Column("based_on", Time, primary_key=True),
    Column("kind", choice(ModelKind), primary_key=True),
    Column("version", Integer),
    # Rows of value, lower and upper, a column for each horizon.
    Column("points", LargeBinary),
    Column("low_probability", Double),
    Column("low_warning", Boolean),
    Column("reason", Text),
)


@dataclass(frozen=True, slots=True)
class RecordedForecast:
    based_on: Instant
    kind: ModelKind
    version: int | None = None
    forecast: Forecast | None = None
    reason: str | None = None


def insert(connection: Connection, patient_key: int, made: Sequence[RecordedForecast]) -> None:
    rows = [{"patient_key": patient_key, **_values(recorded)} for recorded in made]
    connection.execute(upsert(connection, forecasts).on_conflict_do_nothing(), rows)


def page(
    connection: Connection,
    patient_key: int,
    first: tuple[Instant, str],
    end: Instant,
    limit: int | None = None,
) -> list[RecordedForecast]:
    """From the time and model kind in `first`."""
    order = (forecasts.c.based_on, type_coerce(forecasts.c.kind, Text))
    query = select(forecasts).filter_by(patient_key=patient_key).order_by(*order).limit(limit)
    query = query.where(tuple_(*order) >= first, forecasts.c.based_on < end)
    return list(map(recorded_from, connection.execute(query)))


def patients_with_any(connection: Connection) -> list[int]:
    has_one = exists().where(forecasts.c.patient_key == users.c.key)
    return list(connection.scalars(select(users.c.key).where(has_one)))


def forget_before(connection: Connection, patient_key: int, time: Instant) -> None:
    statement = delete(forecasts).filter_by(patient_key=patient_key)
    connection.execute(statement.where(forecasts.c.based_on < time))


def _values(recorded: RecordedForecast) -> dict[str, Any]:
    made = recorded.forecast
    return {
        "based_on": recorded.based_on,
        "kind": recorded.kind,
        "version": recorded.version,
        "points": made and np.array([made.value, made.lower, made.upper], _POINT_TYPE).tobytes(),
        "low_probability": made and made.low_probability,
        "low_warning": made and made.low_warning,
        "reason": recorded.reason,
    }


def recorded_from(row: Row[Any]) -> RecordedForecast:
    made = None
    if row.points is not None:
        value, lower, upper = np.frombuffer(row.points, _POINT_TYPE).reshape(3, -1).tolist()
        made = Forecast(row.based_on, value, lower, upper, row.low_probability, row.low_warning)
    return RecordedForecast(row.based_on, row.kind, row.version, made, row.reason)
