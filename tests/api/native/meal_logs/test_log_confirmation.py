import pytest

from tests.support.in_process import ME
from tests.support.meal_logs import SAID, confirm, drafted, on_timeline

# A crumpet is 55 g with 20.9 g of carbs, and a glucose tablet 4.2 g with 4 g.
MEAL = "a crumpet and a glucose tablet"


def test_confirming_twice_puts_the_meal_and_dose_on_the_timeline_once(glycast, patient):
    log = drafted(glycast, patient, f"{MEAL}, 2 units of Fiasp")
    assert [confirm(patient, log, {}).json()["status"] for _ in "12"] == ["confirmed"] * 2
    assert on_timeline(patient, "meals", "time", "carbs_g") == [(SAID, 24.9)]
    assert on_timeline(patient, "doses", "kind", "units", "brand") == [("bolus", 2, "Fiasp")]
    assert confirm(patient, log, {"meal": {"carbs_g": 50}}).status_code == 409


def test_an_open_dose_question_blocks_until_doses_are_given(glycast, patient):
    log = drafted(glycast, patient, "3 or 4 units of Fiasp ten minutes ago")
    assert confirm(patient, log, {"meal": {"carbs_g": 40}}).status_code == 409
    assert confirm(patient, log, log).status_code == 422
    assert on_timeline(patient, "meals") == []
    confirm(patient, log, {"doses": [{"units": 3}], "meal": {"carbs_g": 40}})
    dose = ("2026-03-01T07:50:00Z", "bolus", 3, "Fiasp")
    assert on_timeline(patient, "doses", "time", "kind", "units", "brand") == [dose]
    assert on_timeline(patient, "meals", "carbs_g") == [(40,)]


def test_a_dose_changed_to_another_kind_loses_its_brand(glycast, patient):
    log = drafted(glycast, patient, "6 units of Lantus")
    confirm(patient, log, {"doses": [log["doses"][0] | {"kind": "bolus"}]})
    assert on_timeline(patient, "doses", "kind", "brand") == [("bolus", None)]


def test_the_whole_draft_comes_back_with_one_weight_changed(glycast, patient):
    log = drafted(glycast, patient, MEAL)
    log["meal"]["items"][0]["grams"] = 110
    first, again = (confirm(patient, log, log).json() for _ in "12")
    assert (first["meal"]["items"][0]["grams_source"], again) == ("stated", first)
    assert on_timeline(patient, "meals", "carbs_g", "protein_g") == [(45.8, 6.6)]


@pytest.mark.parametrize(
    ("meal", "carbs_g"),
    [
        ({"carbs_g": 0}, [0]),
        ({"items": [{"said": "a crumpet"}]}, [20.9]),
        ({"items": [{"said": "a crumpet", "carbs_g": 18}, {"said": "jam", "carbs_g": 9}]}, [27]),
        ({"items": [{"said": "a crumpet", "food": "Teacake", "grams": 100}]}, [53]),
        ({"items": [{"food": "Mince pie"}]}, [34.8]),
        ({"items": [{"said": "a crumpet", "carbs_g": 18}], "carbs_g": 30}, [30]),
        ({"items": []}, []),
        (None, []),
    ],
)
def test_items_are_changed_added_and_removed(glycast, patient, meal, carbs_g):
    assert confirm(patient, drafted(glycast, patient, MEAL), {"meal": meal}).status_code == 200
    assert on_timeline(patient, "meals", "carbs_g") == [(grams,) for grams in carbs_g]


@pytest.mark.parametrize(
    ("corrections", "field"),
    [
        ({"meal": {"carbs": 40}}, "carbs"),
        ({"dose": []}, "dose"),
        ({"meal": {"carbs_g": 4000}}, "carbs_g"),
        ({"meal": {"items": [{"food": "Unobtainium"}]}}, "items.0.food"),
        ({"meal": {"items": [{"said": "jam"}]}}, "items.0"),
        ({"doses": [{"units": 400, "kind": "bolus"}]}, "units"),
    ],
)
def test_a_misspelt_or_impossible_correction_is_refused_whole(glycast, patient, corrections, field):
    answer = confirm(patient, drafted(glycast, patient, f"{MEAL}, 2u"), corrections)
    assert (answer.status_code, field in answer.text) == (422, True)
    assert on_timeline(patient, "meals") == on_timeline(patient, "doses") == []


def test_a_meal_of_unknown_carbs_becomes_a_note_and_not_zero_carbs(glycast, patient):
    confirm(patient, drafted(glycast, patient, "xiaolongbao"), {})
    assert on_timeline(patient, "meals") == []
    assert on_timeline(patient, "events", "text") == [("Carbs not known: xiaolongbao",)]


def test_a_spoken_dose_that_the_pump_uploads_too_counts_once(glycast, patient):
    confirm(patient, drafted(glycast, patient, "4 units"), {})
    pump = {"time": "2026-03-01T07:52:00Z", "kind": "bolus", "units": 4.05}
    patient.post(f"{ME}/doses", json={"doses": [pump]})
    assert on_timeline(patient, "doses", "units") == [(4.05,)]
