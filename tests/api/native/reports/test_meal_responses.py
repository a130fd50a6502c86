from glycast.domain.time import DAY, HOUR, format_time
from tests.support.in_process import ME
from tests.support.traces import MARCH, spaced, span
from tests.support.uploads import upload

NOON = MARCH + 12 * HOUR
# From half an hour before the meal, by quarter-hours.
RISE = [100, 100, 100, 130, 160, 180, 190, 170, 150, 140, 130, 120, 110, 100, 90]


def responses(patient, *meals):
    sent = [{"time": format_time(time), "carbs_g": carbs_g} for time, carbs_g in meals]
    patient.post(f"{ME}/meals", json={"meals": sent})
    return patient.get(f"{ME}/meal-responses", params=span(3)).json()


def test_a_meal_shows_its_rise_and_its_bolus(patient):
    upload(patient, spaced(RISE, NOON - 1800, 15))
    bolus = {"time": format_time(NOON - 600), "kind": "bolus", "units": 4}
    patient.post(f"{ME}/doses", json={"doses": [bolus]})
    [meal] = responses(patient, (NOON, 30), (NOON + 600, 10))["meals"]
    expected = {"slot": "lunch", "carbs_g": 40, "bolus_units": 4, "curve": RISE, "lowest": 90}
    expected |= {"baseline": 100, "peak": 190, "rise": 90, "minutes_to_peak": 60, "after_2h": 130}
    assert {name: meal[name] for name in expected} == expected


def test_no_peak_is_made_up_across_a_gap(patient):
    holed = RISE[:4] + [None] * 6 + RISE[10:]
    upload(patient, spaced(holed, NOON - 1800, 15))
    found = responses(patient, (NOON, 40), (NOON + DAY, 40))
    assert [meal["curve"] for meal in found["meals"]] == [holed, [None] * 15]
    assert ([meal["rise"] for meal in found["meals"]], found["slots"]) == ([None, None], [])


def test_the_usual_response_leaves_out_meals_that_overlap(patient):
    upload(patient, spaced(RISE, NOON - 1800, 15) + spaced([300] * 20, NOON + DAY - 1800, 15))
    found = responses(patient, (NOON, 40), (NOON + DAY, 80), (NOON + DAY + HOUR, 20))
    assert [meal["overlapped"] for meal in found["meals"]] == [False, True, True]
    [lunch] = found["slots"]
    assert (lunch["meals"], lunch["p50"]) == (1, [value - 100 for value in RISE])
