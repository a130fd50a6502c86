from glycast.domain.time import MINUTE, format_time, parse_time
from tests.support.in_process import ME
from tests.support.meal_logs import SAID, confirm, drafted

NEXT_DAY = "2026-03-02T08:00:00Z"


def test_memory_holds_only_what_this_patient_confirmed_and_follows_the_timeline(glycast, patient):
    days = iter(range(2, 10))

    def carbs_g(client, text="a crumpet"):
        log = drafted(glycast, client, text, f"2026-03-0{next(days)}T08:00:00Z")
        return log["meal"]["carbs_g"], log["meal"]["items"][0]["source"]

    looked_up = carbs_g(glycast.add_user())
    confirm(patient, drafted(glycast, patient, "a crumpet"), {"meal": {"carbs_g": 17}})
    assert carbs_g(patient) == carbs_g(patient, "my usual breakfast") == (17, "memory")
    assert carbs_g(glycast.add_user()) == looked_up
    meal_url = f"{ME}/meals/" + patient.get(f"{ME}/meals").json()["meals"][0]["id"]
    patient.patch(meal_url, json={"carbs_g": 19})
    assert carbs_g(patient) == (19, "memory")
    patient.delete(meal_url)
    assert carbs_g(patient) == looked_up


def test_the_correction_made_last_wins_whichever_meal_was_eaten_first(glycast, patient):
    later, earlier = (drafted(glycast, patient, "toast", time) for time in (NEXT_DAY, SAID))
    confirm(patient, later, {"meal": {"carbs_g": 30}})
    confirm(patient, earlier, {"meal": {"carbs_g": 35}})
    assert drafted(glycast, patient, "Toast", NEXT_DAY)["meal"]["carbs_g"] == 35


def test_doses_on_the_timeline_are_the_habit_that_a_new_one_is_weighed_against(glycast, patient):
    nights = [f"2026-02-2{day}T22:00:00Z" for day in range(5)]
    doses = [{"time": night, "kind": "long_acting", "units": 18} for night in nights]
    patient.post(f"{ME}/doses", json={"doses": doses})
    log = drafted(glycast, patient, "toast and 18 units")
    assert (log["doses"][0]["kind"], log["questions"][0]["about"]) == ("unknown", "dose")


def test_a_draft_shows_what_glucose_did_after_the_same_meal(glycast, patient):
    confirm(
        patient,
        drafted(glycast, patient, "one crumpet and tea, 2 units"),
        {"meal": {"carbs_g": 22}},
    )
    readings = [
        {"time": format_time(parse_time(SAID) + minutes * MINUTE), "value": 160 - abs(minutes - 60)}
        for minutes in range(0, 181, 5)
        if minutes < 175
    ]
    patient.post(f"{ME}/readings", json={"unit": "mg/dL", "readings": readings})
    log = drafted(glycast, patient, "tea + 1 crumpet", NEXT_DAY)
    (earlier,) = log["earlier"]
    assert (earlier["time"], earlier["carbs_g"], earlier["bolus_units"]) == (SAID, 22, 2)
    assert (earlier["baseline"], earlier["peak"], earlier["minutes_to_peak"]) == (100, 160, 60)
    in_mmol = patient.get(f"{ME}/logs/{log['id']}", params={"unit": "mmol/L"}).json()
    assert in_mmol["earlier"][0]["rise"] == 3.33
    assert drafted(glycast, patient, "two crumpets and tea", NEXT_DAY)["earlier"] == []


def test_an_earlier_meal_with_no_readings_shows_nulls(glycast, patient):
    confirm(patient, drafted(glycast, patient, "toast"), {})
    assert drafted(glycast, patient, "toast", NEXT_DAY)["earlier"][0]["peak"] is None
