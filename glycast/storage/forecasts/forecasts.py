"""The forecasts made for live readings, or the reason why there was none.

Each is a row until the night after it, which packs a patient's whole day into one.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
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
    func,
    or_,
    select,
    tuple_,
    type_coerce,
)

from glycast.domain.forecast import Forecast, ModelKind, RecordedForecast
from glycast.domain.time import DAY, Instant, utc_midnight
from glycast.storage.accounts.users import users
from glycast.storage.engine.schema import Time, choice, metadata, upsert, user_column
from glycast.storage.forecasts.packing import PackedDay, pack
from glycast.storage.privacy.rules import rules

_POINT_TYPE = "<u2"

forecasts = Table(
    "forecasts",
    metadata,
    user_column(primary_key=True),
    Column("based_on", Time, primary_key=True),
    Column("kind", choice(ModelKind), primary_key=True),
    Column("version", Integer),
    # In hundredths of a mg/dL: rows of value, lower and upper, and a column for each horizon.
    Column("points", LargeBinary),
    Column("low_probability", Double),
    Column("low_warning", Boolean),
    Column("reason", Text),
)


forecast_days = Table(
    "forecast_days",
    metadata,
    user_column(primary_key=True),
    Column("day", Time, primary_key=True),
    Column("packed", LargeBinary, nullable=False),
    info=rules(aged_by="day"),
)


def insert(connection: Connection, patient_key: int, made: Sequence[RecordedForecast]) -> None:
    insert_all(connection, {patient_key: made})


def insert_all(connection: Connection, made: Mapping[int, Sequence[RecordedForecast]]) -> None:
    """By patient's key. A forecast that is on record already is left as it is."""
    if rows := [_values(key, recorded) for key, own in made.items() for recorded in own]:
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
    found = {_place(one): one for one in map(recorded_from, connection.execute(query))}
    packed = (
        day[index]
        for day in packed_days(connection, patient_key, first[0], end)
        for index in range(*np.searchsorted(day.times, [first[0], end]))
    )
    found |= {_place(one): one for one in islice((x for x in packed if _place(x) >= first), limit)}
    return [found[place] for place in sorted(found)[:limit]]


def packed_days(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> Iterator[PackedDay]:
    day = forecast_days.c.day
    query = select(forecast_days.c.packed).filter_by(patient_key=patient_key).order_by(day)
    return map(PackedDay, connection.scalars(query.where(day > start - DAY, day < end)).all())


def pack_oldest_day(connection: Connection, patient_key: int, before: Instant) -> bool:
    """False when no row is left from before that midnight."""
    based_on = forecasts.c.based_on
    old = (forecasts.c.patient_key == patient_key) & (based_on < before)
    if (oldest := connection.scalar(select(func.min(based_on)).where(old))) is None:
        return False
    day = utc_midnight(oldest)
    packed = {"packed": pack(page(connection, patient_key, (day, ""), day + DAY))}
    statement = upsert(connection, forecast_days).values(patient_key=patient_key, day=day, **packed)
    connection.execute(
        statement.on_conflict_do_update(index_elements=["patient_key", "day"], set_=packed)
    )
    connection.execute(delete(forecasts).where(old, based_on < day + DAY))
    return True


def patients_with_any(connection: Connection) -> list[int]:
    has_one = (exists().where(t.c.patient_key == users.c.key) for t in (forecasts, forecast_days))
    return list(connection.scalars(select(users.c.key).where(or_(*has_one))))


def forget_before(connection: Connection, patient_key: int, midnight: Instant) -> None:
    for table, time in ((forecasts, "based_on"), (forecast_days, "day")):
        statement = delete(table).filter_by(patient_key=patient_key)
        connection.execute(statement.where(table.c[time] < midnight))


def _place(recorded: RecordedForecast) -> tuple[Instant, str]:
    return recorded.based_on, recorded.kind


def _values(patient_key: int, recorded: RecordedForecast) -> dict[str, Any]:
    made = recorded.forecast
    return {
        "patient_key": patient_key,
        "based_on": recorded.based_on,
        "kind": recorded.kind,
        "version": recorded.version,
        "points": made and _hundredths(made),
        "low_probability": made and made.low_probability,
        "low_warning": made and made.low_warning,
        "reason": recorded.reason,
    }


def _hundredths(made: Forecast) -> bytes:
    mg_dl = np.array([*made.value, *made.lower, *made.upper])
    return np.asarray(mg_dl * 100 + 0.5, _POINT_TYPE).tobytes()


def recorded_from(row: Row[Any]) -> RecordedForecast:
    made = None
    if row.points is not None:
        value, lower, upper = (np.frombuffer(row.points, _POINT_TYPE) / 100).reshape(3, -1).tolist()
        made = Forecast(row.based_on, value, lower, upper, row.low_probability, row.low_warning)
    return RecordedForecast(row.based_on, row.kind, row.version, made, row.reason)
