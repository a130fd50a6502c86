from dataclasses import replace

import numpy as np
import pytest

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.insulin import (
    InsulinSettings,
    InsulinType,
    LoopProfile,
    OnBoard,
    Therapy,
    TherapySource,
)
from glycast.domain.time import DAY, HOUR, MINUTE
from glycast.models.forecast.insulin_notes import what_moves_it
from glycast.models.forecast.physiology.curves import INSULIN_CURVES, ActionCurve, carbs_remaining
from glycast.models.forecast.physiology.on_board import on_board
from glycast.models.forecast.physiology.therapy import estimate_therapy
from tests.models.forecast.records import START, on_pens, record_of

END = START + 14 * DAY
ON_SCHEDULE = Therapy(basal_units_per_hour=(1.0,) * 48)
PROFILE = LoopProfile((60.0,) * 48, (12.0,) * 48, (0.7,) * 48)


def acting(doses=(), meals=(), therapy=ON_SCHEDULE, minutes=0):
    return on_board(record_of([], doses=doses, meals=meals), therapy, START + minutes * MINUTE)


@pytest.mark.parametrize(
    ("peak", "minutes", "remaining"), [(75, 108, 0.5110493617156), (65, 82, 0.6002510111374046)]
)
def test_the_curve_gives_the_figures_in_loops_own_tests(peak, minutes, remaining):
    curve = ActionCurve(peak, 360, 0)
    ages = np.array([-1, 0, minutes, 360, 361])
    assert curve.remaining(ages) == pytest.approx([1, 1, remaining, 0, 0], abs=0.001)


@pytest.mark.parametrize("curve", INSULIN_CURVES.values())
def test_each_insulin_acts_fastest_at_its_peak_and_never_comes_back(curve):
    activity = -np.diff(curve.remaining(np.arange(600.0)))
    assert activity.argmax() == pytest.approx(curve.delay_minutes + curve.peak_minutes, abs=1)
    assert activity.min() >= 0
    assert activity.sum() == pytest.approx(1)


def test_a_dose_acts_by_its_own_brand():
    left = {
        brand: acting([Dose(START, DoseKind.BOLUS, 10, brand=brand)], minutes=118).insulin_units
        for brand in ("Afrezza", "Fiasp", "NovoRapid", None, "Actrapid")
    }
    assert left["Afrezza"] < left["Fiasp"] < left["NovoRapid"] == left[None] < left["Actrapid"]
    assert left[None] == 5.11


def test_only_fast_insulin_that_has_been_given_is_on_board():
    doses = [Dose(START, kind, 10) for kind in DoseKind if kind is not DoseKind.BASAL_RATE]
    later = [Dose(START + 1, DoseKind.BOLUS, 5)], [Meal(START + 1, 50)]
    assert acting(doses + later[0], later[1]).insulin_units == 10 + 3
    assert acting(*later).carbs_g == 0


@pytest.mark.parametrize(("rate", "net_units"), [(1, 0), (3, 1), (0, -0.5)])
def test_a_pumps_rate_counts_against_its_schedule(rate, net_units):
    temporary = Dose(START, DoseKind.BASAL_RATE, units_per_hour=rate, duration_minutes=30)
    assert acting([temporary], minutes=30).insulin_units == pytest.approx(net_units, abs=0.02)


def test_a_meal_is_all_there_at_first_and_gone_in_six_hours():
    assert carbs_remaining(np.array([0.0, 360])).tolist() == [1, 0]
    assert 20 < acting(meals=[Meal(START, 60)], minutes=60).carbs_g < 45


def test_settings_come_before_a_profile_and_that_before_the_daily_dose():
    record = replace(on_pens(14), doses=[d for d in on_pens(14).doses if d.kind is DoseKind.BOLUS])
    told = estimate_therapy(record, END, InsulinSettings(80, None, InsulinType.REGULAR), PROFILE)
    assert set(told.sensitivity_mg_dl_per_unit) == {80}
    assert set(told.carb_ratio_g_per_unit) == {12}
    assert (told.sensitivity_source, told.carb_ratio_source) == ("settings", "loop_profile")
    assert told.insulin_type is InsulinType.REGULAR
    by_dose = estimate_therapy(replace(record, meals=[]), END)
    assert by_dose.sensitivity_source is TherapySource.DAILY_DOSE
    assert not by_dose.logs_carbs


def test_someone_who_has_gone_back_to_pens_has_left_their_loops_profile():
    therapy = estimate_therapy(on_pens(14), END, profile=PROFILE)
    assert (therapy.basal_units_per_hour, therapy.long_acting_minutes) == (None, (22 * 60,))
    assert therapy.carb_ratio_g_per_unit[0] == 10


def test_part_of_a_day_is_not_taken_for_a_daily_dose():
    breakfast, fortnight = (estimate_therapy(on_pens(14), end) for end in (START + 10 * HOUR, END))
    assert breakfast.cautious_sensitivity_mg_dl_per_unit == pytest.approx(
        fortnight.cautious_sensitivity_mg_dl_per_unit, rel=0.1
    )
    with_no_meal = estimate_therapy(replace(on_pens(1), meals=[]), START + 10 * HOUR)
    assert with_no_meal.sensitivity_source is TherapySource.TYPICAL


@pytest.mark.parametrize("seed", range(3))
def test_what_is_learnt_from_nonsense_stays_near_the_daily_dose(seed):
    record = on_pens(14)
    by_dose = estimate_therapy(replace(record, meals=[]), END).sensitivity_mg_dl_per_unit[0]
    noise = np.random.default_rng(seed).uniform(40, 400, len(record.reading_times))
    learnt = estimate_therapy(replace(record, reading_mg_dl=noise), END)
    assert learnt.sensitivity_source is TherapySource.LEARNT
    assert 0.5 * by_dose <= learnt.sensitivity_mg_dl_per_unit[0] <= 2.51 * by_dose


def test_nothing_from_the_end_on_shapes_a_therapy():
    assert estimate_therapy(on_pens(14), START + 7 * DAY) == estimate_therapy(
        on_pens(7), START + 7 * DAY
    )


@pytest.mark.parametrize(
    ("units", "grams", "words"),
    [
        (0, 0, "follows the recent trend"),
        (-0.7, 0, "held back 0.7 units"),
        (0, 40, "40 g of carbs are still to act, with no fast insulin"),
        (4, 0, "4.0 units of insulin are still to act, with no food left"),
        (4, 10, "outweigh the 10 g"),
        (1, 60, "outweigh the 1.0 units"),
        (4, 40, "pull against each other"),
    ],
)
def test_the_sentence_says_which_is_the_stronger(units, grams, words):
    assert words in what_moves_it(OnBoard(units, grams), Therapy())
