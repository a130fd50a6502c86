"""The physiological model: its formulae, and the constants through which a person enters them.

The formulae take NumPy arrays or torch tensors. The model's graph is traced from them, and a
person's therapy is fitted with them in processes that have no torch.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.domain.forecast import PATH_MINUTES
from glycast.domain.insulin import HALF_HOURS, ByHalfHour, InsulinType, Therapy
from glycast.models.forecast.inputs import SLOTS, Arrays
from glycast.models.forecast.physiology.curves import (
    INSULIN_CURVES,
    ActionCurve,
    Floats,
    carbs_remaining,
)

# Until then the network's own forecast is the better guide, and food could hardly show yet.
HANDOVER_MINUTES = 15
# The network misses this share of what insulin and food do until then.
_MISSED_SHARE = 0.3
# The path is worked out at these, and joined by straight lines.
CORNER_MINUTES = np.arange(HANDOVER_MINUTES, PATH_MINUTES[-1] + 1, 15)
BLOCKS = 12
_SLOT_AGES_MINUTES = np.arange(SLOTS - 1, -1, -1) * 5 + 2.5
_HALF_HOUR_OF_BLOCK = (np.arange(HALF_HOURS + 1) - np.arange(BLOCKS, 0, -1)[:, None]) % HALF_HOURS
_SENSOR_LAG_MINUTES = 5
# Insulin takes a share of the glucose that there is. At this level a unit takes its sensitivity.
_REFERENCE_MG_DL = 170
# Glucose above this level also drains away by itself: this share of it, over these minutes.
_RESTING_MG_DL, _DRAINED_SHARE, _DRAIN_MINUTES = 115, 0.45, 80
# How long a meal is taken to cover insulin. It is slower than its digestion, which shows as a rise.
_FOOD_COVER = ActionCurve(60, 300, 10)
# Insulin is judged twice: all of it, and only what is old enough for any food to have shown. A
# rise hints at food that was not logged, and goes on by this many times as much in each judgement.
_FOOD_SHOWS_MINUTES = 30
_RISE_SLOTS, _RISE_TO_COME = 6, (2, 8)
_MEAL_BOLUS_SLOTS = 24
# Someone who logs no carbs has probably eaten, unless the dose is many times their usual.
_UNLOGGED_FOOD_SHARE = 5
# Pump records hold rates ten times too high for hours. Those are warned of, but are not believed
# beyond this many times the highest scheduled rate.
_MOST_EXTRA_BASAL_SHARE = 2


class Operations(NamedTuple):
    """What NumPy and torch spell differently."""

    # Rows times a transposed matrix.
    linear: Callable[..., Any]
    relu: Callable[..., Any]
    exp: Callable[..., Any]


NUMPY = Operations(lambda rows, weights: rows @ weights.T, lambda x: np.maximum(x, 0), np.exp)


class Constants(NamedTuple):
    """A therapy as the graph holds it. Tables have a column for each half hour, and midnight."""

    sensitivity: Any
    # Rows are the half hours of the last six hours, oldest first.
    units_per_g: Any
    scheduled_basal: Any
    # These turn a rate above the schedule, and one below it, into the units of one slot. They are
    # 0 where such a rate does not count.
    extra_basal_share: Any
    withheld_basal_share: Any
    # The most that the path believes of a rate above the schedule, in the units of one slot.
    most_extra_basal: Any
    # Rows are corners and columns slots: the share that acts between the handover and then.
    insulin_acting: Any
    carbs_acting: Any
    # By slot, in mg/dL for each unit, or for each unit's worth of food. Insulin has a row, and the
    # rise a column, for each of the two judgements.
    insulin_to_come: Any
    food_to_come: Any
    rise_to_come: Any
    # Which slots' boluses are still waiting for their meal, and which came shortly before those.
    waiting: Any
    before_waiting: Any
    usual_bolus: Any
    awaited_mg_dl_per_unit: Any
    lowest_usual: Any
    highest_usual: Any
    # How much further than the warning's limit the expected path is left to the network.
    unlogged_food: Any


class Treatments(NamedTuple):
    """By slot, in units of insulin."""

    boluses: Any
    net_basal: Any
    food: Any


def constants_of(therapy: Therapy) -> Constants:
    cautious = therapy.cautious_sensitivity_mg_dl_per_unit
    insulin_acting, carbs_acting = _acting(therapy.insulin_type, therapy.carb_strength)
    to_come = _by_slot(INSULIN_CURVES[therapy.insulin_type]) * cautious
    old_enough = therapy.meal_wait_minutes + _FOOD_SHOWS_MINUTES < _SLOT_AGES_MINUTES
    waiting = therapy.meal_wait_minutes > _SLOT_AGES_MINUTES
    unlogged_share = 0 if therapy.logs_carbs else _UNLOGGED_FOOD_SHARE
    constants = Constants(
        sensitivity=_by_block(therapy.sensitivity_mg_dl_per_unit)[-1:],
        units_per_g=1 / _by_block(therapy.carb_ratio_g_per_unit),
        scheduled_basal=_by_block(therapy.basal_units_per_hour or (0.0,) * HALF_HOURS),
        extra_basal_share=(therapy.basal_units_per_hour is not None) / 12,
        withheld_basal_share=therapy.reports_basal / 12,
        most_extra_basal=_MOST_EXTRA_BASAL_SHARE * max(therapy.basal_units_per_hour or (0,)) / 12,
        insulin_acting=insulin_acting,
        carbs_acting=carbs_acting,
        insulin_to_come=[to_come, to_come * old_enough],
        rise_to_come=_RISE_TO_COME,
        food_to_come=_by_slot(_FOOD_COVER) * cautious,
        waiting=waiting,
        before_waiting=~waiting & (_SLOT_AGES_MINUTES < _MEAL_BOLUS_SLOTS * 5),
        usual_bolus=therapy.usual_bolus_units,
        awaited_mg_dl_per_unit=(cautious, 0),
        lowest_usual=therapy.lowest_usual_eventual_mg_dl,
        unlogged_food=np.abs(therapy.lowest_usual_eventual_mg_dl) * unlogged_share,
        highest_usual=therapy.highest_usual_eventual_mg_dl,
    )
    return Constants(
        *(np.array(values, np.float32, copy=None, order="C", ndmin=2) for values in constants)
    )


def treatments(
    do: Operations, person: Constants, inputs: dict[str, Any], clock: Any, to_slots: Any
) -> Treatments:
    """`clock` is the nearness to each column of a table, and `to_slots` spreads blocks to slots."""
    units_per_g = do.linear(do.linear(clock, person.units_per_g), to_slots)
    scheduled = do.linear(do.linear(clock, person.scheduled_basal), to_slots)
    above = inputs["basal"] - scheduled
    extra = do.relu(above)
    net_basal = extra * person.extra_basal_share + (above - extra) * person.withheld_basal_share
    return Treatments(inputs["bolus"], net_basal, inputs["carbs"] * units_per_g)


def treatments_at(person: Constants, inputs: Arrays) -> tuple[Treatments, Any]:
    """`treatments` and its `clock`, for NumPy."""
    knots = np.arange(HALF_HOURS + 1, dtype=np.float32)
    clock = np.maximum(1 - np.abs(inputs["minute_of_day"] / 30 - knots), 0)
    return treatments(NUMPY, person, inputs, clock, blocks_to_slots().astype(np.float32)), clock


def effects(do: Operations, person: Constants, given: Treatments, clock: Any) -> tuple[Any, Any]:
    """The fall from insulin and the rise from food, in mg/dL, from the handover to each corner."""
    sensitivity = do.linear(clock, person.sensitivity)
    basal = given.net_basal - do.relu(given.net_basal - person.most_extra_basal)
    fall = do.linear(given.boluses + basal, person.insulin_acting) * sensitivity
    return fall, do.linear(given.food, person.carbs_acting) * sensitivity


def path_from(do: Operations, start_mg_dl: Any, net_rise: Any, drained: Any) -> Any:
    """`drained` is `drained_by` at the times for which `net_rise` is given."""
    level = start_mg_dl - do.relu(start_mg_dl - _RESTING_MG_DL) * drained
    rise = do.relu(net_rise)
    return level * do.exp((net_rise - rise) / _REFERENCE_MG_DL) + rise


def drained_by(minutes: Floats) -> Floats:
    since_handover = np.maximum(minutes - HANDOVER_MINUTES, 0)
    return np.asarray(_DRAINED_SHARE * (1 - np.exp(-since_handover / _DRAIN_MINUTES)))


def eventual_mg_dl(do: Operations, person: Constants, given: Treatments, glucose: Any) -> Any:
    """Where all that is on board would lead, if glucose could go under zero: by each judgement.

    Withheld basal earns no credit, as a pump that has stopped reporting looks just the same.
    """
    latest = glucose[:, -1:]
    rise = do.relu(latest - glucose[:, -1 - _RISE_SLOTS : -_RISE_SLOTS])
    fall = do.linear(given.boluses, person.insulin_to_come) + extra_basal_mg_dl(do, person, given)
    return latest + rise * person.rise_to_come + do.linear(given.food, person.food_to_come) - fall


def extra_basal_mg_dl(do: Operations, person: Constants, given: Treatments) -> Any:
    """The part of the fall to eventual glucose that is due to a pump's rate."""
    return do.linear(do.relu(given.net_basal), person.insulin_to_come)


def awaited_meal_mg_dl(do: Operations, person: Constants, given: Treatments) -> Any:
    """Credit for the meal that usually follows a bolus. A second bolus gets only what is left.

    Food that is logged meanwhile is that meal, and so takes the credit's place.
    """
    allowance = do.relu(person.usual_bolus - do.linear(given.boluses, person.before_waiting))
    unused = do.relu(allowance - do.linear(given.boluses, person.waiting))
    logged = do.linear(given.food * person.waiting, person.food_to_come)
    return do.relu((allowance - unused) * person.awaited_mg_dl_per_unit - logged)


def blocks_to_slots() -> Floats:
    return np.eye(BLOCKS).repeat(SLOTS // BLOCKS, axis=0)


def _by_block(values: ByHalfHour) -> Floats:
    """What was in force in each of the last half hours, for each time of day."""
    return np.array(values)[_HALF_HOUR_OF_BLOCK]


@cache
def _by_slot(curve: ActionCurve) -> Floats:
    return curve.remaining(_SLOT_AGES_MINUTES.astype(np.float64))


@cache
def _acting(insulin_type: InsulinType, carb_strength: float) -> tuple[Any, Any]:
    ages: Floats = _SLOT_AGES_MINUTES + np.array([0, *CORNER_MINUTES], np.float64)[:, None]
    insulin = INSULIN_CURVES[insulin_type].remaining(ages - _SENSOR_LAG_MINUTES)
    return _since_handover(insulin), _since_handover(carbs_remaining(ages) * carb_strength)


def _since_handover(remaining: Floats) -> NDArray[np.float32]:
    """`remaining` has a row for the present, and then one for each corner."""
    acting = remaining[1] - remaining[1:]
    acting[1:] += _MISSED_SHARE * (remaining[0] - remaining[1])
    return np.asarray(acting, np.float32)
