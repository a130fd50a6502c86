"""The path if nothing is eaten, the insulin warning, and their agreement with the rest."""

from dataclasses import replace

import numpy as np
import pytest

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.insulin import Therapy
from glycast.domain.time import DAY, MINUTE
from glycast.models.forecast.forecaster import Forecaster, fitted_to, general_model
from glycast.models.forecast.physiology.therapy import estimate_therapy
from glycast.models.forecast.sense import (
    VerificationError,
    check_agreement,
    check_sense,
    hostile_inputs,
)
from glycast.models.tflite.runtime import Runtime
from tests.models.forecast.records import START, on_pens, record_of

NOW = START + 71 * 5 * MINUTE
PENS = estimate_therapy(on_pens(14), START + 14 * DAY)
CHILD_ON_A_PUMP = Therapy(
    sensitivity_mg_dl_per_unit=(300.0,) * 48,
    carb_ratio_g_per_unit=(40.0,) * 48,
    basal_units_per_hour=(0.2,) * 48,
    reports_basal=True,
    cautious_sensitivity_mg_dl_per_unit=300,
    usual_bolus_units=1,
    lowest_usual_eventual_mg_dl=(0, 0),
    highest_usual_eventual_mg_dl=400,
)


def forecast(recent, boluses=(), meals=(), therapy=PENS):
    """Boluses and meals are (minutes ago, amount)."""
    record = replace(
        record_of([recent[0]] * (72 - len(recent)) + list(recent)),
        doses=[Dose(NOW - ago * MINUTE, DoseKind.BOLUS, units) for ago, units in boluses],
        meals=[Meal(NOW - ago * MINUTE, grams) for ago, grams in meals],
    )
    return Forecaster(general_model()).forecast(record, NOW, therapy)


@pytest.mark.parametrize("therapy", [PENS, Therapy()])
def test_a_nights_long_acting_dose_from_the_wrong_pen_is_warned_of_at_once(therapy):
    made = forecast([112, 109, 106, 103], [(0, 68)], therapy=therapy)
    assert made.insulin_warning
    assert max(made.if_nothing_eaten[23], made.value[23]) < 54


def test_half_an_hour_later_the_band_and_the_chance_of_a_low_agree():
    made = forecast([112, 109, 106, 103], [(30, 68)])
    assert made.lower[5] < 70
    assert made.low_warning


def test_a_bolus_and_a_meal_move_the_path_by_a_physiological_size():
    assert forecast([124], [(0, 10)]).if_nothing_eaten[35] < 70
    assert forecast([124], meals=[(0, 120)]).if_nothing_eaten[23] > 250
    assert forecast([124]).if_nothing_eaten == pytest.approx([124] * 48, abs=6)


def test_a_low_with_insulin_on_board_has_no_recovery_until_food_is_logged():
    falling = np.linspace(120, 50, 10)
    assert max(forecast(falling, [(45, 8)]).if_nothing_eaten) <= 50
    assert forecast(falling, [(45, 8)], [(5, 120)]).if_nothing_eaten[23] > 70


def test_a_doubled_dose_with_no_carbs_ever_logged_is_warned_of_but_likely_eaten_for():
    therapy = estimate_therapy(replace(on_pens(14), meals=[]), START + 14 * DAY)
    doubled, wrong_pen = (forecast([150], [(20, units)], therapy=therapy) for units in (14, 68))
    assert not forecast([150], [(20, 7)], therapy=therapy).insulin_warning
    assert doubled.insulin_warning
    assert wrong_pen.value[23] < 70 < 110 < doubled.value[23]


def test_a_usual_bolus_may_wait_for_its_meal_and_a_second_one_may_not():
    assert not forecast([120], [(2, 7)]).insulin_warning
    assert forecast([120], [(20, 7)]).insulin_warning
    assert not forecast([120], [(20, 7)], [(5, 70)]).insulin_warning
    assert forecast([120], [(20, 7), (0, 7)], [(20, 70)]).insulin_warning


@pytest.mark.slow
@pytest.mark.parametrize("therapy", [Therapy(), PENS, CHILD_ON_A_PUMP])
def test_no_input_makes_the_outputs_contradict_each_other(therapy):
    check_sense(fitted_to(therapy, general_model()).tflite, hostile_inputs(2000, seed=1))


@pytest.mark.parametrize(
    ("output", "level", "failure"),
    [
        ("low_probability", 0.05, "band is low and its chance is not"),
        ("low_warning_score", 0, "warning and its chance of a low disagree"),
        ("if_nothing_eaten", 100, "path stays up"),
        ("if_nothing_eaten", 20, "band leaves that out"),
        ("value", np.nan, "not finite"),
    ],
)
def test_each_contradiction_is_caught(output, level, failure):
    outputs = Runtime(general_model().tflite).run(hostile_inputs())
    with pytest.raises(VerificationError, match=failure):
        check_agreement(outputs | {output: np.full_like(outputs[output], level)})


@pytest.mark.slow
def test_a_simulated_persons_accidents_are_warned_of_long_before_their_lows():
    from benchmarks import forecast_accidents, virtual_patients

    life = virtual_patients.simulate("adult#002", days=4, accident_days=(3,))
    leads = {
        accident.kind: forecast_accidents.lead_minutes(accident) for accident in life.accidents
    }
    before_lows = [lead for lead in leads.values() if lead is not None]
    assert len(before_lows) >= 2
    assert min(before_lows) >= 30
    assert forecast_accidents.warnings_of(life.record)[1] == 0
