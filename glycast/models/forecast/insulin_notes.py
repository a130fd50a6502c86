"""What to tell a patient of their insulin and food. It gives facts, and never advice."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np

from glycast.domain.alerts import AlertKind, Finding
from glycast.domain.entries import Dose, DoseKind
from glycast.domain.insulin import LONGEST_ACTION_SECONDS, SLOW_KINDS, OnBoard, Therapy
from glycast.domain.record import Record
from glycast.domain.time import DAY, HOUR, MINUTE, Instant
from glycast.models.forecast.inputs import BOLUS_SHARE, HISTORY_SECONDS, basal_rates
from glycast.models.forecast.physiology.curves import INSULIN_CURVES
from glycast.models.forecast.physiology.habits import NEAR_USUAL_SECONDS
from glycast.models.forecast.physiology.on_board import on_board

# A daily dose is seldom later than this after the last.
DOSES_NEEDED_SECONDS = 30 * HOUR

_BY_THE_PUMP = "The pump has given far more than usual, by its rate or in many small doses."
_MOST_DOSES_NAMED = 3
_BOLUS_TO_MEAL_SECONDS = 45 * MINUTE
_DIGESTING_SECONDS = 2 * HOUR
_LATE_SECONDS, _FORGOTTEN_SECONDS = 2 * HOUR, 12 * HOUR
# Beyond these, in the six hours that the model reads, an entry is likelier a slip than true.
MOST_UNITS, MOST_CARBS_G = 200, 600
_ABSURD_RATE_SHARE = 8
_PUMP_HEARD_SECONDS = 2 * HOUR
_LEAST_UNITS, _LEAST_CARBS_G = 0.1, 3


def insulin_seen(record: Record, therapy: Therapy, at: Instant) -> Finding:
    """What lies behind an insulin warning. Its cause is the newest dose that it names."""
    doses = _largest_acting(record.doses, therapy, at)
    named_units = sum(dose.units or 0 for dose in doses)
    if not doses or on_board(record, therapy, at).insulin_units > 2 * named_units:
        return Finding(AlertKind.INSULIN, _BY_THE_PUMP)
    since = doses[0].time - _BOLUS_TO_MEAL_SECONDS
    grams = sum(meal.carbs_g for meal in record.meals if since <= meal.time <= at)
    food = f"only {grams:.0f} g of carbs" if grams >= 1 else "no food"
    ate_earlier = any(since - _DIGESTING_SECONDS <= meal.time < since for meal in record.meals)
    seen = f"{_listed(doses, record.zone)}, and {food} logged{' with it' * ate_earlier}."
    return Finding(AlertKind.INSULIN, seen, doses[-1].time)


def long_acting_due(therapy: Therapy, zone: ZoneInfo, at: Instant) -> Instant | None:
    """The usual time of a slow dose that should have been logged by now."""
    for minutes in therapy.long_acting_minutes:
        clock = datetime.fromtimestamp(at - _LATE_SECONDS, zone)
        usual = clock.replace(hour=minutes // 60, minute=minutes % 60, second=0)
        due = int((usual if usual <= clock else usual - timedelta(days=1)).timestamp())
        if at - due < _FORGOTTEN_SECONDS:
            return due
    return None


def missed_long_acting(doses: Sequence[Dose], due: Instant, zone: ZoneInfo) -> Finding:
    """`due` is from `long_acting_due`."""
    if any(dose.time >= due - NEAR_USUAL_SECONDS for dose in _slow(doses)):
        return Finding(AlertKind.MISSED_LONG_ACTING, None)
    seen = f"Long-acting insulin is usually logged at about {_clock(due, zone)}, and none has been."
    return Finding(AlertKind.MISSED_LONG_ACTING, seen, due)


def repeated_long_acting(record: Record, therapy: Therapy, at: Instant) -> str | None:
    """Two doses that are much closer together than the patient's routine has them."""
    usual_gap = DAY // max(len(therapy.long_acting_minutes), 1)
    closest = usual_gap * 2 // 3 if therapy.long_acting_minutes else 2 * NEAR_USUAL_SECONDS
    doses = [dose for dose in _slow(record.doses) if dose.kind is DoseKind.LONG_ACTING]
    for pair in pairwise(doses):
        if pair[1].time - pair[0].time < closest and at - pair[1].time < DAY:
            twice = f"Long-acting insulin is logged twice: {_listed(pair, record.zone)}."
            return f"{twice} Were both taken? The forecast does not allow for a second dose."
    return None


def why_no_path(record: Record, therapy: Therapy, at: Instant) -> str | None:
    """None if the treatments can be trusted for a path. The record ends at `at`."""
    if not any(dose.time >= at - DOSES_NEEDED_SECONDS for dose in record.doses):
        return f"No insulin is logged in the last {DOSES_NEEDED_SECONDS // HOUR} hours."
    acting = [dose for dose in record.doses if dose.units and at - dose.time < HISTORY_SECONDS]
    if unknown := [dose for dose in acting if dose.kind is DoseKind.UNKNOWN]:
        which = _listed(unknown[-1:], record.zone)
        return f"The dose of {which} could be fast or slow insulin. Say which on the timeline."
    units = sum((dose.units or 0) * BOLUS_SHARE.get(dose.kind, 0) for dose in acting)
    grams = sum(meal.carbs_g for meal in record.meals if at - meal.time < HISTORY_SECONDS)
    if units > MOST_UNITS:
        return f"{units:g} U of fast insulin is logged in six hours. Check those entries."
    if grams > MOST_CARBS_G:
        return f"{grams:.0f} g of carbs is logged in six hours. Check those entries."
    return _doubt_of_pump(record, therapy, at)


def _doubt_of_pump(record: Record, therapy: Therapy, at: Instant) -> str | None:
    if therapy.basal_units_per_hour is None:
        return None
    rates = basal_rates(record, np.arange(at, at - _PUMP_HEARD_SECONDS, -5 * MINUTE))
    if therapy.reports_basal and np.isnan(rates).mean() > 0.5:
        return "The pump's rate is unknown for most of the last two hours."
    if (highest := np.fmax(rates, 0).max()) > _ABSURD_RATE_SHARE * max(
        *therapy.basal_units_per_hour, 0.5
    ):
        return f"The pump reports {highest:g} U an hour, far above its usual rate. Check the pump."
    return None


def what_moves_it(acting: OnBoard, therapy: Therapy) -> str:
    units, grams = acting.insulin_units, acting.carbs_g
    insulin, carbs = f"{abs(units):.1f} units", f"{grams:.0f} g of carbs"
    has_carbs = grams >= _LEAST_CARBS_G
    if units <= -_LEAST_UNITS:
        held_back = f"The pump has held back {insulin} of its usual insulin"
        return f"{held_back}{f' and {carbs} are still to act' * has_carbs}, which lifts glucose."
    if units < _LEAST_UNITS:
        if has_carbs:
            return f"{carbs} are still to act, with no fast insulin logged, which lifts glucose."
        return "No logged food or fast insulin is acting, so the forecast follows the recent trend."
    if not has_carbs:
        return f"{insulin} of insulin are still to act, with no food left, which lowers glucose."
    covered_g = units * float(np.mean(therapy.carb_ratio_g_per_unit))
    if covered_g > 2 * grams:
        return f"{insulin} of insulin are still to act, and outweigh the {carbs} that are left."
    if grams > 1.25 * covered_g:
        return f"{carbs} are still to act, and outweigh the {insulin} of insulin that are left."
    return f"{insulin} of insulin and {carbs} are still to act, and pull against each other."


def _largest_acting(doses: Sequence[Dose], therapy: Therapy, at: Instant) -> list[Dose]:
    """Oldest first. A loop's small corrections are not named beside a meal's bolus."""
    recent = [
        d for d in doses if d.kind in BOLUS_SHARE and 0 <= at - d.time < LONGEST_ACTION_SECONDS
    ]
    ages = np.array([(at - dose.time) / MINUTE for dose in recent])
    given = [(dose.units or 0) * BOLUS_SHARE[dose.kind] for dose in recent]
    left = INSULIN_CURVES[therapy.insulin_type].remaining(ages) * given
    largest = np.argsort(-left)[:_MOST_DOSES_NAMED]
    return [recent[i] for i in sorted(largest) if left[i] > left.max() / 4]


def _slow(doses: Sequence[Dose]) -> list[Dose]:
    return [dose for dose in doses if dose.units and dose.kind in SLOW_KINDS]


def _listed(doses: Sequence[Dose], zone: ZoneInfo) -> str:
    *others, last = [f"{round(d.units or 0, 2):g} U at {_clock(d.time, zone)}" for d in doses]
    return f"{', '.join(others)} and {last}" if others else last


def _clock(time: Instant, zone: ZoneInfo) -> str:
    return f"{datetime.fromtimestamp(time, zone):%H:%M}"
