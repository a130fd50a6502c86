"""What a timeline draws beside the readings, read without the bookkeeping of ingest."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, ColumnElement, Connection, Row, Select, bindparam, func, select

from glycast.domain.entries import ActivityEpoch, Dose, DoseKind
from glycast.domain.ingest import E
from glycast.domain.time import Instant
from glycast.storage.timeline import entries
from glycast.storage.timeline.entries import EntryTable
from glycast.storage.timeline.traces import as_one_text, rounded, whole_numbers_in

Query = Select[*tuple[Any, ...]]


def _counted_in_span(kind: EntryTable[Any], *columns: ColumnElement[Any]) -> Query:
    stored = kind.table.c
    return select(*columns).where(
        stored.patient_key == bindparam("patient_key"),
        stored.time >= bindparam("start"),
        stored.time < bindparam("end"),
        kind.counted,
    )


@cache
def _with_ids(kind: EntryTable[Any]) -> Query:
    columns = kind.table.c["id", *kind.entry_type.__dataclass_fields__]
    return _counted_in_span(kind, *columns).order_by(*kind.table.c["time", "id"])


_dose, _epoch = entries.doses.table.c, entries.activity.table.c
_is_rate = _dose.kind == DoseKind.BASAL_RATE
_doses_in_units = _with_ids(entries.doses).where(~_is_rate)
_rates = _with_ids(entries.doses).where(_is_rate)
# A loop sets a rate every five minutes, so they come as texts of whole numbers, like readings.
_THOUSANDTHS = 1000
_all_rates = _counted_in_span(
    entries.doses,
    as_one_text(_dose.time),
    as_one_text(rounded(_dose.units_per_hour * _THOUSANDTHS)),
    as_one_text(func.coalesce(rounded(_dose.duration_minutes * _THOUSANDTHS), -1)),
).where(_is_rate)
_epoch_times = _counted_in_span(entries.activity, _epoch.time).order_by(_epoch.time)
_first_epochs = _epoch_times.limit(bindparam("limit")).subquery()
_epoch_count = select(func.min(_first_epochs.c.time), func.count())
_summed_epochs = _counted_in_span(
    entries.activity,
    func.min(_epoch.time).label("time"),
    (func.max(_epoch.time + _epoch.seconds) - func.min(_epoch.time)).label("seconds"),
    func.sum(_epoch.steps).label("steps"),
    func.sum(_epoch.counts).label("counts"),
    func.avg(_epoch.heart_rate).label("heart_rate"),
).group_by(_epoch.time // bindparam("step", type_=BigInteger))


def with_ids(
    connection: Connection, kind: EntryTable[E], patient_key: int, start: Instant, end: Instant
) -> list[tuple[str, E]]:
    return _entries(kind, _rows(connection, _with_ids(kind), patient_key, start, end))


def doses_in_units(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> list[tuple[str, Dose]]:
    return _entries(entries.doses, _rows(connection, _doses_in_units, patient_key, start, end))


def basal_rates(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> list[tuple[str, Dose]]:
    return _entries(entries.doses, _rows(connection, _rates, patient_key, start, end))


def basal_rate_arrays(
    connection: Connection, patient_key: int, start: Instant, end: Instant
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]:
    """Times, units an hour, and durations in minutes or NaN; oldest first."""
    [texts] = _rows(connection, _all_rates, patient_key, start, end)
    times, rates, minutes = map(whole_numbers_in, texts)
    order = times.argsort(kind="stable")
    durations = np.where(minutes < 0, np.nan, minutes / _THOUSANDTHS)
    return times[order], rates[order] / _THOUSANDTHS, durations[order]


def count_epochs(
    connection: Connection, patient_key: int, start: Instant, end: Instant, limit: int
) -> tuple[Instant, int]:
    """When the first began, and how many there are, up to `limit`."""
    [(first, count)] = _rows(connection, _epoch_count, patient_key, start, end, limit=limit)
    return first or start, count


def summed_epochs(
    connection: Connection, patient_key: int, start: Instant, end: Instant, step_seconds: int
) -> list[ActivityEpoch]:
    sums = _rows(connection, _summed_epochs, patient_key, start, end, step=step_seconds)
    summed = (
        ActivityEpoch(time, seconds, steps=steps, counts=counts, heart_rate=heart_rate)
        for time, seconds, steps, counts, heart_rate in sums
    )
    # Asked for an order, PostgreSQL would sort every epoch.
    return sorted(summed, key=lambda epoch: epoch.time)


def _entries(kind: EntryTable[E], rows: Sequence[Row[*tuple[Any, ...]]]) -> list[tuple[str, E]]:
    return [(id_, kind.entry_type(*fields)) for id_, *fields in rows]


def _rows(
    connection: Connection,
    query: Query,
    patient_key: int,
    start: Instant,
    end: Instant,
    **more: int,
) -> Sequence[Row[*tuple[Any, ...]]]:
    span = {"patient_key": patient_key, "start": start, "end": end}
    return connection.execute(query, span | more).all()
