"""What a patient has eaten and injected before, as the timeline now has it."""

from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Text, cast, func, select

from glycast.domain.draft import Draft, PastMeal
from glycast.domain.entries import Dose, DoseKind
from glycast.domain.time import Instant
from glycast.storage.engine.schema import select_fields
from glycast.storage.meal_logs.logs import logs
from glycast.storage.timeline import entries

# A log's meal has the log's id, with this added.
MEAL_ID_SUFFIX = "-0"

# Hundreds are read for each new draft, and straight from text that is a third quicker.
_drafts = TypeAdapter(Draft)
_own, _counted = entries.meals.table.alias("own"), entries.meals.table.alias("counted")
_confirmed = (
    select(cast(logs.c.confirmed, Text), _counted.c.time, _counted.c.carbs_g)
    .join(
        _own, (_own.c.patient_key == logs.c.patient_key) & (_own.c.id == logs.c.id + MEAL_ID_SUFFIX)
    )
    .join(
        _counted,
        (_counted.c.patient_key == logs.c.patient_key)
        & (_counted.c.id == func.coalesce(_own.c.merged_into, _own.c.id)),
    )
    .where(logs.c.confirmation_number.is_not(None), ~_counted.c.deleted)
)


def confirmed_meals(connection: Connection, patient_key: int, limit: int) -> list[PastMeal]:
    """The last confirmed, oldest first. They follow later edits, and go when they are deleted."""
    return _newest(connection, patient_key, limit, logs.c.confirmation_number)[::-1]


def same_meals(
    connection: Connection, patient_key: int, digest: str, before: Instant, limit: int
) -> list[PastMeal]:
    """Newest first."""
    conditions = (logs.c.meal_digest == digest, _counted.c.time < before)
    return _newest(connection, patient_key, limit, _counted.c.time, *conditions)


def _newest(
    connection: Connection,
    patient_key: int,
    limit: int,
    order: ColumnElement[Any],
    *conditions: ColumnElement[bool],
) -> list[PastMeal]:
    query = _confirmed.where(logs.c.patient_key == patient_key, *conditions)
    return [_as_now(*row) for row in connection.execute(query.order_by(order.desc()).limit(limit))]


def _as_now(draft_json: str, time: Instant, carbs_g: float) -> PastMeal:
    draft = _drafts.validate_json(draft_json)
    meal = draft.meal
    assert meal
    if (time, carbs_g) != (meal.time, meal.carbs_g):
        meal = replace(meal, time=time, stated_carbs_g=carbs_g)
    return PastMeal(draft.food_words, meal)


def recent_doses(connection: Connection, patient_key: int, end: Instant, limit: int) -> list[Dose]:
    """Oldest first, without a pump's rates."""
    doses = entries.doses.table
    query = select_fields(doses, Dose).filter_by(
        patient_key=patient_key, deleted=False, merged_into=None
    )
    query = query.where(doses.c.kind != DoseKind.BASAL_RATE, doses.c.time < end)
    rows = connection.execute(query.order_by(doses.c.time.desc()).limit(limit))
    return [Dose(*row) for row in rows][::-1]
