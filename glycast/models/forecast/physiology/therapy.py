"""A person's therapy: what they or their loop say, else what their history shows."""

import itertools
from dataclasses import replace

import numpy as np

from glycast.domain.entries import DoseKind
from glycast.domain.forecast import HORIZON_MINUTES
from glycast.domain.glucose import LOW_MG_DL
from glycast.domain.insulin import (
    CARB_RATIO_G_PER_UNIT,
    HALF_HOURS,
    SENSITIVITY_MG_DL_PER_UNIT,
    ByHalfHour,
    InsulinSettings,
    LoopProfile,
    Therapy,
    TherapySource,
)
from glycast.domain.record import Record
from glycast.domain.time import DAY, END_OF_TIME, HOUR, MINUTE, Instant
from glycast.models.forecast.inputs import SLOT_SECONDS, Indices
from glycast.models.forecast.physiology import model
from glycast.models.forecast.physiology.curves import Floats
from glycast.models.forecast.physiology.habits import Habits, habits_of
from glycast.models.forecast.physiology.model import NUMPY
from glycast.models.forecast.windows import Windows, between, cut_windows, forecast_origins

HISTORY_SECONDS = 28 * DAY
# An accident that is still under way must not be learnt as something usual.
_SETTLED_AFTER_SECONDS = 6 * HOUR

# Divided by the day's mealtime insulin. The first is the textbook's 1800 rule, for half the day's
# dose. The second is smaller, as less than that shows within the four hours of the path.
_CAUTIOUS_RULE, _SENSITIVITY_RULE, _CARB_RATIO_RULE = 900, 450, 240
_FIRST_DAY_CARBS_G = 170
# The bounds of learning: multiples of the rule's sensitivity, and of the food that a unit covers.
# Food that nobody logged makes insulin look weak, so the lowest is not far under the rule.
_SENSITIVITY_FACTORS = np.geomspace(0.6, 2.5, 9)
_CARB_STRENGTHS = (0.65, 0.75, 0.87, 1.0, 1.15, 1.33, 1.5)
# A unit of an overdose does less than a unit of the ordinary doses that are learnt from.
_LARGE_DOSE_SHARE = 0.87
# Errors close in time are much alike, so this many weigh as one against the rule.
_ERRORS_AS_ONE = 80
_FEWEST_DAYS_TO_LEARN = 2
_SAMPLE_SECONDS = 20 * MINUTE

# With perfect logs, eventual glucose under this is an accident. The limit starts further down,
# and closes in as days of history show what is usual.
_ACCIDENT_MG_DL, _NEWCOMER_ALLOWANCE_MG_DL = 10, 200
_UNCOVERED_MEAL_MG_DL = 400
# The shares of days that may pass each limit: with no low to follow, and at all.
_NEEDLESS_DAYS, _WARNED_DAYS = 0.035, 0.15
# For someone who logs no carbs every meal looks skipped, so the limit lies this far past them all.
_UNLOGGED_MEAL_SHARE = 0.25
_LOW_FOLLOWS_SECONDS = 4 * HOUR


def history_end(at: Instant) -> Instant:
    """The end of the history from which the therapy at that time is estimated."""
    return (at - _SETTLED_AFTER_SECONDS) // HOUR * HOUR


def estimate_therapy(
    record: Record,
    end: Instant,
    settings: InsulinSettings | None = None,
    profile: LoopProfile | None = None,
) -> Therapy:
    """Uses only the four weeks before `end`."""
    history = between(record, end - HISTORY_SECONDS, end)
    history = replace(
        history,
        doses=[dose for dose in history.doses if dose.time >= end - HISTORY_SECONDS],
        meals=[meal for meal in history.meals if meal.time >= end - HISTORY_SECONDS],
    )
    habits = habits_of(history, end)
    therapy = _stated(_by_rule(habits), habits, settings or InsulinSettings(), profile)
    if not habits.days_with_boluses:
        return therapy
    origins = _sampled_origins(history, therapy)
    if not len(origins):
        return therapy
    windows = cut_windows(history, origins)
    person = model.constants_of(therapy)
    given, clock = model.treatments_at(person, windows.inputs)
    therapy = _with_usual_limits(therapy, given, windows, history, end)
    if habits.days_with_boluses < _FEWEST_DAYS_TO_LEARN or habits.carb_ratio_g_per_unit is None:
        return therapy
    return _learnt(therapy, model.effects(NUMPY, person, given, clock), windows, history)


def _sampled_origins(history: Record, therapy: Therapy) -> Indices:
    """Three an hour, and all of the hour after a meal's bolus, when the warning is nearest."""
    origins = forecast_origins(history)
    times = history.reading_times[origins]
    large = therapy.usual_bolus_units / 2
    bolused = np.array([-END_OF_TIME, *(d.time for d in history.doses if (d.units or 0) >= large)])
    just_after = times - bolused[np.searchsorted(bolused, times, "right") - 1] <= HOUR
    step = np.where(just_after, SLOT_SECONDS, _SAMPLE_SECONDS)
    return origins[np.diff(times // step * step, prepend=-END_OF_TIME) > 0]


def _all_day(value: float, bounds: tuple[float, float]) -> ByHalfHour:
    return (round(float(np.clip(value, *bounds)), 1),) * HALF_HOURS


def _by_rule(habits: Habits) -> Therapy:
    therapy = Therapy(
        insulin_type=habits.insulin_type or Therapy().insulin_type,
        basal_units_per_hour=habits.basal_units_per_hour,
        reports_basal=habits.reports_basal,
        logs_carbs=habits.logs_carbs,
        meal_wait_minutes=habits.meal_wait_minutes,
        long_acting_minutes=habits.long_acting_minutes,
    )
    if not (units := _daily_mealtime_units(habits)):
        return therapy
    carb_ratio = habits.carb_ratio_g_per_unit or _CARB_RATIO_RULE / units
    return replace(
        therapy,
        sensitivity_mg_dl_per_unit=_all_day(_SENSITIVITY_RULE / units, SENSITIVITY_MG_DL_PER_UNIT),
        sensitivity_source=TherapySource.DAILY_DOSE,
        carb_ratio_g_per_unit=_all_day(carb_ratio, CARB_RATIO_G_PER_UNIT),
        carb_ratio_source=TherapySource.DAILY_DOSE,
        cautious_sensitivity_mg_dl_per_unit=min(
            _CAUTIOUS_RULE / units, SENSITIVITY_MG_DL_PER_UNIT[1]
        ),
        highest_usual_eventual_mg_dl=_UNCOVERED_MEAL_MG_DL + _NEWCOMER_ALLOWANCE_MG_DL,
        usual_bolus_units=max(habits.largest_daily_bolus_units, units / 3 * habits.is_first_day),
    )


def _daily_mealtime_units(habits: Habits) -> float:
    """0 if nothing tells of it."""
    if not habits.is_first_day:
        # Someone who logs few of their boluses is not as sensitive as those would suggest.
        return habits.daily_bolus_units and max(
            habits.daily_bolus_units, habits.daily_basal_units / 3
        )
    # Part of a day's boluses would pass for a small daily dose, and so for a sensitive person.
    ratio = habits.carb_ratio_g_per_unit
    likely = _FIRST_DAY_CARBS_G / ratio if ratio else habits.daily_basal_units * habits.logs_carbs
    return likely and max(likely, habits.daily_bolus_units)


def _stated(
    therapy: Therapy, habits: Habits, settings: InsulinSettings, profile: LoopProfile | None
) -> Therapy:
    # Someone who now injects slow insulin each day has left their loop.
    if profile and not habits.long_acting_minutes:
        therapy = replace(
            therapy,
            sensitivity_mg_dl_per_unit=profile.sensitivity_mg_dl_per_unit,
            sensitivity_source=TherapySource.LOOP_PROFILE,
            carb_ratio_g_per_unit=profile.carb_ratio_g_per_unit,
            carb_ratio_source=TherapySource.LOOP_PROFILE,
        )
        if basal := profile.basal_units_per_hour:
            therapy = replace(therapy, basal_units_per_hour=basal)
    if sensitivity := settings.sensitivity_mg_dl_per_unit:
        told = _all_day(sensitivity, SENSITIVITY_MG_DL_PER_UNIT)
        therapy = replace(
            therapy, sensitivity_mg_dl_per_unit=told, sensitivity_source=TherapySource.SETTINGS
        )
    if carb_ratio := settings.carb_ratio_g_per_unit:
        told = _all_day(carb_ratio, CARB_RATIO_G_PER_UNIT)
        therapy = replace(
            therapy, carb_ratio_g_per_unit=told, carb_ratio_source=TherapySource.SETTINGS
        )
    therapy = replace(therapy, insulin_type=settings.insulin_type or therapy.insulin_type)
    if therapy.sensitivity_source in (TherapySource.TYPICAL, TherapySource.DAILY_DOSE):
        return therapy
    stated = float(np.mean(therapy.sensitivity_mg_dl_per_unit))
    if _daily_mealtime_units(habits):
        cautious = max(stated, therapy.cautious_sensitivity_mg_dl_per_unit)
        return replace(therapy, cautious_sensitivity_mg_dl_per_unit=cautious)
    usual = therapy.usual_bolus_units * therapy.cautious_sensitivity_mg_dl_per_unit / stated
    return replace(therapy, cautious_sensitivity_mg_dl_per_unit=stated, usual_bolus_units=usual)


def _with_usual_limits(
    therapy: Therapy, given: model.Treatments, windows: Windows, history: Record, end: Instant
) -> Therapy:
    person = model.constants_of(therapy)
    eventual = model.eventual_mg_dl(NUMPY, person, given, windows.inputs["glucose"])
    judged = eventual + model.awaited_meal_mg_dl(NUMPY, person, given)
    lows = np.append(history.reading_times[history.reading_mg_dl < LOW_MG_DL], end + DAY)
    stayed_up = lows[np.searchsorted(lows, windows.times)] - windows.times > _LOW_FOLLOWS_SECONDS
    _, day_starts = np.unique((windows.times - end) // DAY, return_index=True)
    # A day with no bolus logged says nothing of how the others are logged.
    logged = np.maximum.reduceat(given.boluses.sum(1), day_starts) > 0
    if not logged.any():
        return therapy

    def passed_on(share_of_days: float, values: Floats) -> Floats:
        daily = np.minimum.reduceat(values, day_starts)[logged]
        return np.asarray(np.quantile(daily, share_of_days, axis=0))

    needless = passed_on(_NEEDLESS_DAYS, np.where(stayed_up[:, None], judged, LOW_MG_DL))
    nearest = _ACCIDENT_MG_DL - _NEWCOMER_ALLOWANCE_MG_DL / (1 + int(logged.sum()))
    of_all, of_old = np.minimum(needless, passed_on(_WARNED_DAYS, judged)).clip(max=nearest).round()
    if not therapy.logs_carbs:
        lowest = passed_on(0, judged).clip(max=nearest)
        of_all, of_old = (lowest - _UNLOGGED_MEAL_SHARE * (LOW_MG_DL - lowest[0])).round()
    highest = max(_UNCOVERED_MEAL_MG_DL, -passed_on(_NEEDLESS_DAYS, -eventual)[0].item())
    return replace(
        therapy,
        lowest_usual_eventual_mg_dl=(float(of_all), float(of_old)),
        highest_usual_eventual_mg_dl=round(highest),
    )


def _learnt(
    therapy: Therapy, effects: tuple[Floats, Floats], windows: Windows, history: Record
) -> Therapy:
    """The strengths that best explain the hours after boluses, up to the next dose or meal."""
    corners = model.CORNER_MINUTES[HORIZON_MINUTES[-1] >= model.CORNER_MINUTES]
    measured = windows.future[:, [HORIZON_MINUTES.index(minutes) for minutes in corners]]
    treated = [meal.time for meal in history.meals] + [
        dose.time
        for dose in history.doses
        # A loop's small corrections never pause for long.
        if dose.kind is DoseKind.BOLUS and (dose.units or 0) > therapy.usual_bolus_units / 10
    ]
    treated_at = np.sort([*treated, windows.times[-1] + DAY])
    undisturbed = treated_at[np.searchsorted(treated_at, windows.times, "right")] - windows.times
    usable = (corners * MINUTE <= undisturbed[:, None]) & ~np.isnan(measured + measured[:, :1])
    usable[:, 0] = False
    rows, columns = np.nonzero(usable & windows.inputs["bolus"][:, -36:].any(1, keepdims=True))
    if len(rows) < _ERRORS_AS_ONE:
        return therapy
    fall, rise = (effect[rows, columns] for effect in effects)
    start, end = measured[rows, 0], measured[rows, columns]
    drained = model.drained_by(corners.astype(np.float64))[columns].astype(np.float32)

    def cost(choice: tuple[float, float]) -> float:
        factor, strength = choice
        path = model.path_from(NUMPY, start, factor * (strength * rise - fall), drained)
        misfit = np.log(np.mean(np.square(path - end)) + 1) * len(rows) / _ERRORS_AS_ONE
        return float(misfit + np.log(factor) ** 2 + 4 * np.log(strength) ** 2)

    free_sensitivity = therapy.sensitivity_source is TherapySource.DAILY_DOSE
    free_ratio = therapy.carb_ratio_source is TherapySource.DAILY_DOSE
    factors = _SENSITIVITY_FACTORS.tolist() if free_sensitivity else [1.0]
    factor, strength = min(
        itertools.product(factors, _CARB_STRENGTHS if free_ratio else [1.0]), key=cost
    )
    if free_sensitivity and free_ratio:
        factor, strength = factor * _LARGE_DOSE_SHARE, round(strength / _LARGE_DOSE_SHARE, 2)
    if free_sensitivity:
        found = _all_day(therapy.sensitivity_mg_dl_per_unit[0] * factor, SENSITIVITY_MG_DL_PER_UNIT)
        therapy = replace(
            therapy, sensitivity_mg_dl_per_unit=found, sensitivity_source=TherapySource.LEARNT
        )
    if free_ratio:
        therapy = replace(therapy, carb_strength=strength, carb_ratio_source=TherapySource.LEARNT)
    return therapy
