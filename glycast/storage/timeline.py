"""What a timeline draws beside the readings, read without the bookkeeping of ingest."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Row,
    Select,
    Table,
    Text,
    bindparam,
    cast,
    func,
    null,
    select,
)

from glycast.domain.entries import BASAL_RATE_HOLDS_SECONDS, DoseKind
from glycast.domain.ingest import E
from glycast.domain.time import MINUTE, Instant
from glycast.storage import entries, forecasts
from glycast.storage.entries import EntryTable
from glycast.storage.forecasts import RecordedForecast

Rows = Sequence[Row[*tuple[Any, ...]]]


def _counted_in_span(table: Table, *columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    return select(*columns).where(
        table.c.patient_key == bindparam("patient_key"),
        table.c.time >= bindparam("start"),
        table.c.time < bindparam("end"),
        ~table.c.deleted,
        table.c.merged_into.is_(None),
    )


@cache
def _with_ids(kind: EntryTable[Any]) -> Select[*tuple[Any, ...]]:
    columns = kind.table.c["id", *kind.entry_type.__dataclass_fields__]
    return _counted_in_span(kind.table, *columns).order_by(*kind.table.c["time", "id"])


_doses, _activity = entries.doses.table, entries.activity.table
_is_rate = _doses.c.kind == DoseKind.BASAL_RATE
_doses_in_units = _with_ids(entries.doses).where(~_is_rate)
_rates = (
    _counted_in_span(_doses, *_doses.c["time", "units_per_hour", "duration_minutes", "id"])
    .where(_is_rate)
    .order_by(*_doses.c["time", "id"])
    .limit(bindparam("limit"))
)
# As in `traces`: a loop sets a rate every five minutes, and a row for each is slow.
_THOUSANDTHS = 1000
_packed_rates = _counted_in_span(
    _doses,
    *(
        func.aggregate_strings(cast(cast(func.round(number), BigInteger), Text), " ")
        for number in (
            _doses.c.time,
            _doses.c.units_per_hour * _THOUSANDTHS,
            func.coalesce(_doses.c.duration_minutes * MINUTE, BASAL_RATE_HOLDS_SECONDS),
        )
    ),
).where(_is_rate)
_last_rate = _rates.order_by(None).order_by(_doses.c.time.desc(), _doses.c.id.desc())
_epochs = _with_ids(entries.activity).limit(bindparam("limit"))
_step = (_activity.c.time // bindparam("step", type_=BigInteger)).label("step")
_summed_epochs = (
    _counted_in_span(
        _activity,
        _step,
        func.min(_activity.c.time),
        func.max(_activity.c.time + _activity.c.seconds) - func.min(_activity.c.time),
        func.sum(_activity.c.steps),
        func.sum(_activity.c.counts),
        func.avg(_activity.c.heart_rate),
        null(),
    )
    .group_by("step")
    .order_by("step")
)

_forecasts = forecasts.forecasts
_of_patient = _forecasts.c.patient_key == bindparam("patient_key")
_based_on = _forecasts.c.based_on
_forecast_in_span = _of_patient & (_based_on >= bindparam("start")) & (_based_on < bindparam("end"))
_forecast_span = select(
    select(func.min(_based_on)).where(_forecast_in_span).scalar_subquery(),
    select(func.max(_based_on)).where(_forecast_in_span).scalar_subquery(),
)


@cache
def _spread_forecasts(steps: int) -> Select[*tuple[Any, ...]]:
    """One look into the index for each step, where grouping would read every forecast."""
    end, step = (bindparam(name, type_=BigInteger) for name in ("end", "step"))
    newest = select(func.max(_based_on)).where(_of_patient).correlate(None)
    # Counted back from the end, so that no step reaches past it.
    times = [newest.where(_based_on < end - step * n).scalar_subquery() for n in range(steps)]
    made = select(_forecasts).where(_of_patient, _forecasts.c.points.is_not(None))
    return made.where(_based_on.in_(times), _based_on >= bindparam("start")).order_by(
        _based_on, _forecasts.c.kind
    )


def with_ids(
    connection: Connection, kind: EntryTable[E], patient_key: int, start: Instant, end: Instant
) -> list[tuple[str, E]]:
    rows = _rows(connection, _with_ids(kind), patient_key, start, end)
    return [(row[0], kind.entry_type(*row[1:])) for row in rows]


def doses_in_units(connection: Connection, patient_key: int, start: Instant, end: Instant) -> Rows:
    """The id, then the fields of a `Dose`."""
    return _rows(connection, _doses_in_units, patient_key, start, end)


def basal_rates(
    connection: Connection, patient_key: int, start: Instant, end: Instant, limit: int
) -> Rows:
    """Time, units an hour, minutes and id, from the rate that is running at `start`."""
    earlier = (start - BASAL_RATE_HOLDS_SECONDS, start + 1)
    last = _rows(connection, _last_rate, patient_key, *earlier, limit=1)
    running = [rate for rate in last if rate[2] is None or rate[0] + rate[2] * MINUTE >= start]
    later = _rows(connection, _rates, patient_key, start + 1, end, limit=limit)
    return running + list(later) if end > start else []


def basal_rate_arrays(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.int64]]:
    """Times, units an hour, and the most seconds that each may hold; oldest first."""
    [texts] = _rows(connection, _packed_rates, patient_key, start, end)
    times, rates, seconds = (np.fromstring(text or "", np.int64, sep=" ") for text in texts)
    order = times.argsort(kind="stable")
    return times[order], rates[order] / _THOUSANDTHS, seconds[order]


def epochs(
    connection: Connection, patient_key: int, start: Instant, end: Instant, limit: int
) -> Rows:
    """The id, then the fields of an `ActivityEpoch`."""
    return _rows(connection, _epochs, patient_key, start, end, limit=limit)


def summed_epochs(
    connection: Connection, patient_key: int, start: Instant, end: Instant, step_seconds: int
) -> Rows:
    """The step's number, then the fields of an `ActivityEpoch`."""
    return _rows(connection, _summed_epochs, patient_key, start, end, step=step_seconds)


def spread_forecasts(
    connection: Connection, patient_key: int, start: Instant, end: Instant, most: int
) -> list[RecordedForecast]:
    """The newest in each of `most` stretches: the personal model's, where it made one."""
    first, last = _rows(connection, _forecast_span, patient_key, start, end)[0]
    if first is None:
        return []
    step = (last - first) // most + 1
    rows = _rows(connection, _spread_forecasts(most), patient_key, first, last + 1, step=step)
    # The personal model's row comes second, and so takes the place of the general one's.
    return list({row.based_on: forecasts.recorded_from(row) for row in rows}.values())


def _rows(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    patient_key: int,
    start: Instant,
    end: Instant,
    **more: int,
) -> Rows:
    span = {"patient_key": patient_key, "start": start, "end": end}
    return connection.execute(query, span | more).all()
