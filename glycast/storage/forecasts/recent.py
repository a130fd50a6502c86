"""The last hours of many patients' histories, read together."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import chain
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, Table, bindparam, select, tuple_

from glycast.domain.basal import BASAL_RATE_HOLDS_SECONDS
from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.record import Record
from glycast.domain.time import Instant
from glycast.storage.accounts.users import users
from glycast.storage.timeline.entries import EntryTable, doses, meals
from glycast.storage.timeline.readings import readings

_KEYS = bindparam("keys", expanding=True, type_=users.c.key.type)


def _in_span(table: Table) -> ColumnElement[bool]:
    time = table.c.time
    return table.c.patient_key.in_(_KEYS) & (time >= bindparam("start")) & (time < bindparam("end"))


def _entries(of: EntryTable[Any]) -> Select[*tuple[Any, ...]]:
    column = of.table.c
    fields = (column[name] for name in of.entry_type.__dataclass_fields__)
    query = select(column.patient_key, *fields).where(of.counted)
    return query.order_by(column.patient_key, column.time, column.id)


_reading, _dose = readings.c, doses.table.c
_readings = (
    select(_reading.patient_key, _reading.time, _reading.mg_dl)
    .where(_in_span(readings), _reading.followed)
    .order_by(_reading.patient_key, _reading.time)
)
_meals = _entries(meals).where(_in_span(meals.table))
_doses = _entries(doses).where(_in_span(doses.table))
_injections = _doses.where(_dose.kind != DoseKind.BASAL_RATE)
_last_rate = (
    select(_dose.id)
    .where(_dose.patient_key == users.c.key, _dose.kind == DoseKind.BASAL_RATE, doses.counted)
    .where(_dose.time >= bindparam("start"), _dose.time < bindparam("end"))
    .order_by(_dose.time.desc(), _dose.id.desc())
    .limit(1)
    .correlate(users)
    .scalar_subquery()
)
_last_rates = _entries(doses).where(
    tuple_(_dose.patient_key, _dose.id).in_(
        select(users.c.key, _last_rate).where(users.c.key.in_(_KEYS))
    )
)


def records(
    connection: Connection,
    zones: Mapping[int, ZoneInfo],
    readings_start: Instant,
    treatments_start: Instant,
    end: Instant,
) -> dict[int, Record]:
    """By patient's key. The doses begin with the pump's rate that the span began under."""
    keys = list(zones)
    span = {"keys": keys, "start": readings_start, "end": end}
    # Straight from the driver's cursor, since a row object for each reading would double the cost.
    with connection.execute(_readings, span) as result:
        flat = np.fromiter(chain.from_iterable(result.cursor.fetchall()), np.float64)
    owners, times, mg_dl = flat[::3], flat[1::3].astype(np.int64), flat[2::3].copy()
    firsts, lasts = (np.searchsorted(owners, keys, side).tolist() for side in ("left", "right"))
    before = (keys, treatments_start - BASAL_RATE_HOLDS_SECONDS, treatments_start)
    running = _by_patient(connection, _last_rates, Dose, *before)
    given = _by_patient(connection, _doses, Dose, keys, treatments_start, end)
    eaten = _by_patient(connection, _meals, Meal, keys, treatments_start, end)
    return {
        key: Record(zones[key], times[a:b], mg_dl[a:b], running[key] + given[key], eaten[key])
        for key, a, b in zip(keys, firsts, lasts, strict=True)
    }


def injections(
    connection: Connection, patient_keys: Collection[int], start: Instant, end: Instant
) -> Mapping[int, list[Dose]]:
    """Every dose but a pump's rates, which are too many to read for a whole day."""
    return _by_patient(connection, _injections, Dose, list(patient_keys), start, end)


def _by_patient(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    entry_type: type,
    keys: list[int],
    start: Instant,
    end: Instant,
) -> Mapping[int, list[Any]]:
    found = defaultdict(list)
    for key, *fields in connection.execute(query, {"keys": keys, "start": start, "end": end}).all():
        found[key].append(entry_type(*fields))
    return found
