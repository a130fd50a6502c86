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
    Select,
    Table,
    bindparam,
    func,
    null,
    select,
)

from glycast.domain.entries import BASAL_RATE_HOLDS_SECONDS, DoseKind
from glycast.domain.ingest import E
from glycast.domain.time import MINUTE, Instant
from glycast.storage.engine.prepared import Prepared
from glycast.storage.forecasts import forecasts
from glycast.storage.forecasts.forecasts import RecordedForecast
from glycast.storage.timeline import entries
from glycast.storage.timeline.entries import EntryTable
from glycast.storage.timeline.traces import as_one_text, rounded, whole_numbers_in

Rows = Sequence[tuple[Any, ...]]


def _counted_in_span(table: Table, *columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    return select(*columns).where(
        table.c.patient_key == bindparam("patient_key"),
        table.c.time >= bindparam("start"),
        table.c.time < bindparam("end"),
        ~table.c.deleted,
        table.c.merged_into.is_(None),
    )


def _with_ids(kind: EntryTable[Any]) -> Select[*tuple[Any, ...]]:
    columns = kind.table.c["id", *kind.entry_type.__dataclass_fields__]
    return _counted_in_span(kind.table, *columns).order_by(*kind.table.c["time", "id"])


_all_with_ids = {kind: Prepared(_with_ids(kind)) for kind in entries.TABLES.values()}
_dose, _epoch = entries.doses.table.c, entries.activity.table.c
_is_rate = _dose.kind == DoseKind.BASAL_RATE
_doses_in_units = Prepared(_with_ids(entries.doses).where(~_is_rate))
_some_rates = (
    _counted_in_span(
        entries.doses.table, *_dose["time", "units_per_hour", "duration_minutes", "id"]
    )
    .where(_is_rate)
    .limit(bindparam("limit"))
)
_first_rates = Prepared(_some_rates.order_by(_dose.time, _dose.id))
_last_rates = Prepared(_some_rates.order_by(_dose.time.desc(), _dose.id.desc()))
# A loop sets a rate every five minutes.
_THOUSANDTHS, _SECONDS_BITS = 1000, 17
_held_seconds = func.coalesce(rounded(_dose.duration_minutes * MINUTE), BASAL_RATE_HOLDS_SECONDS)
_packed_rates = Prepared(
    _counted_in_span(
        entries.doses.table,
        as_one_text(_dose.time),
        as_one_text(
            rounded(_dose.units_per_hour * _THOUSANDTHS) * 2**_SECONDS_BITS + _held_seconds
        ),
    ).where(_is_rate)
)
_epochs = Prepared(_with_ids(entries.activity).limit(bindparam("limit")))
_summed_epochs = Prepared(
    _counted_in_span(
        entries.activity.table,
        null().label("id"),
        func.min(_epoch.time),
        func.max(_epoch.time + _epoch.seconds) - func.min(_epoch.time),
        func.sum(_epoch.steps),
        func.sum(_epoch.counts),
        func.avg(_epoch.heart_rate),
        null().label("status"),
    ).group_by(_epoch.time // bindparam("step", type_=BigInteger))
)

_forecasts = forecasts.forecasts
_of_patient = _forecasts.c.patient_key == bindparam("patient_key")
_based_on = _forecasts.c.based_on
_forecast_in_span = _of_patient & (_based_on >= bindparam("start")) & (_based_on < bindparam("end"))
_forecast_span = Prepared(
    select(
        select(func.min(_based_on)).where(_forecast_in_span).scalar_subquery(),
        select(func.max(_based_on)).where(_forecast_in_span).scalar_subquery(),
    )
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
    rows = _rows(connection, _all_with_ids[kind], patient_key, start, end)
    return [(row[0], kind.entry_type(*row[1:])) for row in rows]


def doses_in_units(connection: Connection, patient_key: int, start: Instant, end: Instant) -> Rows:
    """The id, then the fields of a `Dose`."""
    return _rows(connection, _doses_in_units, patient_key, start, end)


def basal_rates(
    connection: Connection, patient_key: int, start: Instant, end: Instant, limit: int
) -> Rows:
    """Time, units an hour, minutes and id, from the rate that is running at `start`."""
    earlier = (start - BASAL_RATE_HOLDS_SECONDS, start + 1)
    last = _rows(connection, _last_rates, patient_key, *earlier, limit=1)
    running = [rate for rate in last if rate[2] is None or rate[0] + rate[2] * MINUTE >= start]
    later = _rows(connection, _first_rates, patient_key, start + 1, end, limit=limit)
    return [*running, *later] if end > start else []


def basal_rate_arrays(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.int64]]:
    """Times, units an hour, and the most seconds that each may hold; oldest first."""
    times, packed = map(
        whole_numbers_in, _rows(connection, _packed_rates, patient_key, start, end)[0]
    )
    order = times.argsort(kind="stable")
    rates, seconds = np.divmod(packed[order], 2**_SECONDS_BITS)
    return times[order], rates / _THOUSANDTHS, seconds


def epochs(
    connection: Connection, patient_key: int, start: Instant, end: Instant, limit: int
) -> Rows:
    """The id, then the fields of an `ActivityEpoch`."""
    return _rows(connection, _epochs, patient_key, start, end, limit=limit)


def summed_epochs(
    connection: Connection, patient_key: int, start: Instant, end: Instant, step_seconds: int
) -> Rows:
    """As `epochs`, with no ids."""
    # Asked for an order, PostgreSQL would sort every epoch.
    sums = _rows(connection, _summed_epochs, patient_key, start, end, step=step_seconds)
    return sorted(sums, key=lambda row: row[1])


def spread_forecasts(
    connection: Connection, patient_key: int, start: Instant, end: Instant, most: int
) -> list[RecordedForecast]:
    """The newest in each of `most` stretches: the personal model's, where it made one."""
    [(first, last)] = _rows(connection, _forecast_span, patient_key, start, end)
    if first is None:
        return []
    span = {"patient_key": patient_key, "start": first, "end": last + 1}
    rows = connection.execute(_spread_forecasts(most), span | {"step": (last - first) // most + 1})
    # The personal model's row comes second, and so takes the place of the general one's.
    return list(map(forecasts.recorded_from, {row.based_on: row for row in rows}.values()))


def _rows(
    connection: Connection,
    query: Prepared,
    patient_key: int,
    start: Instant,
    end: Instant,
    **more: int,
) -> Rows:
    return query.run(connection, patient_key=patient_key, start=start, end=end, **more)
