import pytest

from tests.support.in_process import ME
from tests.support.meal_logs import SAID, confirm, drafted, on_timeline

MEAL = "a crumpet and a glucose tablet"


@pytest.fixture(autouse=True)
def own_foods(patient):
    """So that the figures here do not follow the book's."""
    for name, grams, carbs_g in [
        ("crumpet", 55, 20.9),
        ("glucose tablet", 4, 4),
        ("Bun", 60, 31.8),
    ]:
        food = {"name": name, "grams": grams, "carbs_g": carbs_g, "protein_g": grams // 55 * 3.3}
        patient.post(f"{ME}/foods", json=food).raise_for_status()


@pytest.mark.slow
def test_confirming_twice_puts_the_meal_and_dose_on_the_timeline_once(glycast, patient):
    log = drafted(glycast, patient, f"{MEAL}, 2 units of Fiasp")
    assert [confirm(patient, log, {}).json()["status"] for _ in "12"] == ["confirmed"] * 2
    assert on_timeline(patient, "meals", "time", "carbs_g") == [(SAID, 24.9)]
    assert on_timeline(patient, "doses", "kind", "units", "brand") == [("bolus", 2, "Fiasp")]
    assert confirm(patient, log, {"meal": {"carbs_g": 50}}).status_code == 409


@pytest.mark.slow
def test_an_open_dose_question_blocks_until_doses_are_given(glycast, patient):
    log = drafted(glycast, patient, "3 or 4 units of Fiasp ten minutes ago")
    assert confirm(patient, log, {"meal": {"carbs_g": 40}}).status_code == 409
    assert confirm(patient, log, log).status_code == 422
    assert on_timeline(patient, "meals") == []
    confirm(patient, log, {"doses": [{"units": 3}], "meal": {"carbs_g": 40}})
    dose = ("2026-03-01T07:50:00Z", "bolus", 3, "Fiasp")
    assert on_timeline(patient, "doses", "time", "kind", "units", "brand") == [dose]
    assert on_timeline(patient, "meals", "carbs_g") == [(40,)]


@pytest.mark.slow
def test_a_dose_changed_to_another_kind_loses_its_brand(glycast, patient):
    log = drafted(glycast, patient, "6 units of Lantus")
    confirm(patient, log, {"doses": [log["doses"][0] | {"kind": "bolus"}]})
    assert on_timeline(patient, "doses", "kind", "brand") == [("bolus", None)]


@pytest.mark.slow
def test_the_whole_draft_comes_back_with_one_weight_changed(glycast, patient):
    log = drafted(glycast, patient, MEAL)
    log["meal"]["items"][0]["grams"] = 110
    first, again = (confirm(patient, log, log).json() for _ in "12")
    assert (first["meal"]["items"][0]["grams_source"], again) == ("stated", first)
    assert on_timeline(patient, "meals", "carbs_g", "protein_g") == [(45.8, 6.6)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("meal", "carbs_g"),
    [
        ({"carbs_g": 0}, [0]),
        ({"items": [{"said": "a crumpet"}]}, [20.9]),
        ({"items": [{"said": "a crumpet", "carbs_g": 18}, {"said": "jam", "carbs_g": 9}]}, [27]),
        ({"items": [{"said": "a crumpet", "food": "Bun", "grams": 100}]}, [53]),
        ({"items": [{"food": "Bun"}]}, [31.8]),
        ({"items": [{"said": "a crumpet", "carbs_g": 18}], "carbs_g": 30}, [30]),
        ({"items": []}, []),
        (None, []),
    ],
)
def test_items_are_changed_added_and_removed(glycast, patient, meal, carbs_g):
    assert confirm(patient, drafted(glycast, patient, MEAL), {"meal": meal}).status_code == 200
    assert on_timeline(patient, "meals", "carbs_g") == [(grams,) for grams in carbs_g]


@pytest.mark.slow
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
    confirm(patient, drafted(glycast, patient, "zorblatki"), {})
    assert on_timeline(patient, "meals") == []
    assert on_timeline(patient, "events", "text") == [("Carbs not known: zorblatki",)]


def test_another_food_keeps_the_weight_that_was_said(glycast, patient):
    log = drafted(glycast, patient, "200 g of white rice")
    corrected = {"said": log["meal"]["items"][0]["said"], "food": "Brown rice"}
    (item,) = confirm(patient, log, {"meal": {"items": [corrected]}}).json()["meal"]["items"]
    assert (item["food"], item["grams"], item["grams_source"]) == ("Brown rice", 200, "stated")


@pytest.mark.parametrize("text", ["pizza, 80 g carbs", "pizza and salad, 80 g carbs"])
def test_a_new_weight_leaves_a_stated_total_alone(glycast, patient, text):
    log = drafted(glycast, patient, text)
    log["meal"]["items"][0]["grams"] = 100
    assert confirm(patient, log, log).json()["meal"]["carbs_g"] == 80


def test_a_stated_total_gives_way_to_the_sum_when_that_is_asked_for(glycast, patient):
    log = drafted(glycast, patient, f"{MEAL}, 80 g carbs in total")
    assert (
        confirm(patient, log, {"meal": {"stated_carbs_g": None}}).json()["meal"]["carbs_g"] == 24.9
    )


def test_ketones_and_a_finger_test_reach_the_timeline_once(glycast, patient):
    log = drafted(glycast, patient, "ketones 0.6; bg 14.2 fingerprick")
    assert [confirm(patient, log, log).status_code for _ in "12"] == [200, 200]
    events = sorted(on_timeline(patient, "events", "kind", "value"))
    assert events == [("ketones", 0.6), ("meter_glucose", pytest.approx(255.8, abs=0.1))]


@pytest.fixture
def pump(glycast, patient):
    secret = patient.post(f"{ME}/uploaders", json={"name": "Loop"}).json()["secret"]

    def upload(**treatment):
        body = [{"created_at": "2026-03-01T07:48:00Z", "enteredBy": "Loop", **treatment}]
        patient.post("/api/v1/treatments", json=body, headers={"api-secret": secret})

    return upload


@pytest.mark.parametrize(("answer", "units"), [(0, [4]), (1, [4, 4])])
def test_a_dose_like_the_pumps_is_asked_about(glycast, patient, pump, answer, units):
    pump(eventType="Correction Bolus", insulin=4)
    log = drafted(glycast, patient, "4 units")
    (question,) = log["questions"]
    assert "The same dose?" in question["text"]
    confirm(patient, log, {"doses": question["choices"][answer]["doses"]}).raise_for_status()
    assert on_timeline(patient, "doses", "units") == [(amount,) for amount in units]


@pytest.mark.slow
def test_a_dose_said_to_be_another_is_not_asked_about_and_counts(glycast, patient, pump):
    pump(eventType="Correction Bolus", insulin=4)
    log = drafted(glycast, patient, "took another 4 units of humalog by pen")
    confirm(patient, log, {}).raise_for_status()
    assert on_timeline(patient, "doses", "units") == [(4,), (4,)]


def test_a_meal_like_the_pumps_is_asked_about_and_counts_once(glycast, patient, pump):
    pump(eventType="Carb Correction", carbs=18, created_at="2026-03-01T07:59:30Z")
    log = drafted(glycast, patient, "a banana")
    same = log["questions"][0]["choices"][0]["same_as"]
    confirm(patient, log, {"meal": {"same_as": same}}).raise_for_status()
    assert len(on_timeline(patient, "meals")) == 1


def test_a_second_long_acting_dose_in_a_day_is_asked_about(glycast, patient):
    confirm(patient, drafted(glycast, patient, "20 units of Lantus", "2026-03-01T06:00:00Z"), {})
    (question,) = drafted(glycast, patient, "took 20 units of Lantus")["questions"]
    assert "second dose" in question["text"]
