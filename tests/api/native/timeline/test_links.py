"""Nothing real is merged away, and nothing is counted twice."""

import pytest

from glycast.domain.time import HOUR, MINUTE, format_time
from tests.api.nightscout.apps import V1, T, on_timeline, post, served, treatment
from tests.support.in_process import ME

ON_SQLITE = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


def questions(routes, **body):
    for item in body.values():
        item["time"] = format_time(item["time"])
    answer = routes.patient.post(f"{ME}/entry-checks", json=body).json()
    return {question["code"]: question["text"] for question in answer["questions"]}


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "amount"), [("doses", 4), ("meals", 15)])
def test_two_entries_that_people_made_both_count_and_the_twin_is_pointed_out(routes, kind, amount):
    routes.in_words(kind, T - 18 * MINUTE, amount)
    answer = routes.by_number(kind, T, amount)
    assert (answer["accepted"], routes.amounts(kind)) == (1, [amount, amount])
    assert "at 09:42 was logged in words. Both count" in answer["links"][0]["text"]
    routes.decide(routes.links()[0], same=True)
    assert (routes.amounts(kind), routes.states()) == ([amount], ["linked"])
    routes.decide(routes.links()[0], same=False)
    assert (routes.amounts(kind), routes.states()) == ([amount, amount], [])


@pytest.mark.slow
@ON_SQLITE
@pytest.mark.parametrize("pump_first", [True, False])
@pytest.mark.parametrize(
    ("minutes", "units", "counted", "states"),
    [
        (5, 4.1, [4], ["linked"]),
        (9, 4, [4], ["unconfirmed"]),
        (15, 4, [4, 4], ["possible_copy"]),
        (2, 5, [4, 5], ["possible_copy"]),
        (2, 9, [4, 9], []),
        (46, 4, [4, 4], []),
    ],
)
def test_a_spoken_dose_beside_a_pumps(routes, pump_first, minutes, units, counted, states):
    steps = [
        lambda: routes.by_app("doses", T, 4),
        lambda: routes.in_words("doses", T + minutes * MINUTE, units),
    ]
    for step in steps if pump_first else steps[::-1]:
        step()
    assert (routes.amounts("doses"), routes.states()) == (counted, states)


@ON_SQLITE
def test_another_dose_is_never_linked(routes):
    routes.by_app("doses", T, 4)
    routes.in_words("doses", T + MINUTE, 4, is_separate=True)
    routes.by_file([routes.treatment("doses", T, 4)])
    assert (routes.amounts("doses"), routes.states()) == ([4, 4], ["linked"])


@ON_SQLITE
def test_a_banana_beside_a_pumps_carbs_is_one_meal_and_is_asked_about(routes):
    routes.by_app("meals", T, 25)
    routes.in_words("meals", T + 30, 28.6, name="a banana")
    [meal] = routes.listed("meals")
    assert (meal["carbs_g"], meal["description"], routes.states()) == (
        25,
        "a banana",
        ["unconfirmed"],
    )


@ON_SQLITE
def test_foods_with_other_names_are_not_linked(routes):
    routes.by_app("meals", T, 25, foodType="biscuits")
    routes.in_words("meals", T + 30, 25, name="a banana")
    assert (routes.amounts("meals"), routes.states()) == ([25, 25], ["possible_copy"])


@pytest.mark.slow
@ON_SQLITE
def test_a_form_is_told_what_to_ask_and_can_send_the_answer(routes):
    routes.by_app("doses", T + MINUTE, 4)
    asked = questions(routes, dose={"time": T + 4 * MINUTE, "kind": "bolus", "units": 4})
    assert asked == {"same_as": "Loop recorded 4 U at 10:01. The same dose?"}
    [pumped] = routes.listed("doses")
    assert routes.by_number("doses", T + 4 * MINUTE, 4, same_as=pumped["id"])["duplicates"] == 1
    assert routes.by_number("doses", T + 5 * MINUTE, 4, separate=True)["accepted"] == 1
    assert (routes.amounts("doses"), routes.states()) == ([4, 4], ["linked"])


@pytest.mark.slow
@ON_SQLITE
def test_a_link_is_judged_again_when_either_side_is_edited(routes):
    routes.by_app("meals", T, 25, "meal")
    routes.in_words("meals", T, 26)
    routes.by_app("meals", T - 3 * HOUR, 25, "meal")
    assert (routes.amounts("meals"), routes.states()) == ([25, 26], ["possible_copy"])
    routes.correct("meals", routes.listed("meals")[1]["id"], time=T - 3 * HOUR)
    assert (routes.amounts("meals"), routes.states()) == ([25], ["unconfirmed"])


@pytest.mark.slow
@ON_SQLITE
def test_correcting_the_amount_of_a_linked_dose_leaves_one_dose(routes):
    routes.in_words("doses", T, 4, name="Humalog")
    routes.by_app("doses", T + 17, 4)
    routes.correct("doses", routes.listed("doses")[0]["id"], units=2)
    assert routes.amounts("doses") == [2]


@pytest.mark.slow
@pytest.mark.parametrize("change", [{"units": 3}, {"units": 3, "time": T - 3 * HOUR}])
def test_a_correction_wins_over_a_later_export(routes, change):
    routes.by_app("doses", T + 17, 4)
    routes.correct("doses", routes.listed("doses")[0]["id"], **change)
    routes.by_file([routes.treatment("doses", T, 4)])
    assert routes.amounts("doses") == [3]
    assert routes.notices() == ["Loop still has 4 U at 10:00. Correct it there too."]


def test_a_correction_wins_over_an_apps_edit_of_another_field(routes):
    name = routes.by_app("doses", T, 4, "bolus", carbs=40)
    routes.correct("doses", routes.listed("doses")[0]["id"], units=2)
    for carbs in (55, None, 60):
        routes.by_app("doses", T + 60, 4, "bolus", carbs=carbs)
        assert (routes.amounts("doses"), routes.amounts("meals")) == ([2], [carbs] * bool(carbs))
    assert routes.listed("doses")[0]["time"] == format_time(T + 60)
    routes.app.delete(f"{V1}/treatments/{name}")
    assert routes.amounts("doses") == []
    routes.by_app("doses", T + 60, 4, "bolus")
    assert routes.amounts("doses") == [2]


@pytest.mark.slow
@ON_SQLITE
def test_a_deletion_wins_over_copies_and_over_undoing_and_importing_again(routes):
    export = [routes.treatment("doses", T, 4)]
    first = routes.by_file(export)
    routes.delete("doses", routes.listed("doses")[0]["id"])
    routes.undo(first)
    routes.by_file(export)
    routes.by_app("doses", T + 17, 4)
    assert routes.amounts("doses") == []
    assert routes.by_number("doses", T, 4)["accepted"] == 1


@pytest.mark.slow
@ON_SQLITE
def test_a_deleted_pair_stays_deleted_when_the_app_makes_its_record_again(routes):
    routes.in_words("doses", T + 200, 4, "spoken")
    name = routes.by_app("doses", T, 4)
    routes.delete("doses", "spoken")
    routes.app.delete(f"{V1}/treatments/{name}")
    routes.by_app("doses", T, 4)
    assert routes.amounts("doses") == []


@ON_SQLITE
def test_records_that_outlive_their_head_in_a_retention_do_no_harm(db, routes):
    routes.by_number("doses", T, 4, id="head")
    routes.by_app("doses", T + 30, 4)
    routes.by_number("doses", T + 600, 4, id="twin")
    with db.write() as connection:
        connection.exec_driver_sql("DELETE FROM doses WHERE id = 'head'")
    assert routes.by_number("doses", T + 600, 4, id="twin")["duplicates"] == 1
    assert (routes.amounts("doses"), routes.states()) == ([4], [])


@ON_SQLITE
def test_a_pumps_dose_counts_though_the_spoken_one_was_deleted(routes):
    routes.in_words("doses", T, 4, "spoken")
    routes.delete("doses", "spoken")
    routes.by_app("doses", T, 4)
    assert routes.amounts("doses") == [4]


@ON_SQLITE
def test_the_better_known_kind_survives(routes):
    routes.in_words("doses", T + 100, 4, name="Humalog")
    pen = {"time": format_time(T), "kind": "unknown", "units": 4, "device": "Smart pen"}
    routes.patient.post(f"{ME}/doses", json={"doses": [pen]})
    [dose] = routes.listed("doses")
    assert (dose["kind"], dose["brand"], dose["time"]) == ("bolus", "Humalog", format_time(T))


@ON_SQLITE
def test_one_batch_can_hold_an_event_from_two_devices(routes):
    doses = [
        {"time": format_time(T + seconds), "kind": kind, "units": 4, "device": device}
        for seconds, kind, device in ((0, "unknown", "Meter"), (20, "bolus", "Pump"))
    ]
    routes.patient.post(f"{ME}/doses", json={"doses": doses})
    assert on_timeline(routes.patient, "doses", "kind") == ["bolus"]


@ON_SQLITE
@pytest.mark.parametrize("way", ["together", "in turn", "file"])
def test_a_wizards_carbs_alone_and_with_their_bolus_are_one_meal(routes, way):
    pump = {"enteredBy": "openaps://medtronic/722", "carbs": 24}
    sent = [treatment(T, **pump), treatment(T + 2, "Meal Bolus", insulin=2.4, **pump)]
    if way == "file":
        routes.by_file(sent)
    for batch in {"together": [sent], "in turn": [sent[:1], sent[1:]], "file": []}[way]:
        post(routes.app, "treatments", *batch)
    assert (routes.amounts("meals"), routes.amounts("doses")) == ([24], [2.4])


@ON_SQLITE
def test_two_targets_within_a_second_are_two_and_a_repeated_sensor_start_is_one(routes):
    for ms, minutes in ((100, 0), (700, 60)):
        target = {"eventType": "Temporary Target", "duration": minutes, "targetTop": 140}
        post(routes.app, "treatments", target | {"date": T * 1000 + ms, "app": "AAPS"})
    assert served(routes.app, "treatments", "duration") == [60, 0]
    starts = [{"eventType": "Sensor Start", "date": T * 1000 + 130 * n} for n in range(462)]
    for first in range(0, len(starts), 100):
        post(routes.app, "treatments", *starts[first : first + 100])
    assert on_timeline(routes.patient, "events", "kind").count("sensor_change") == 1


@ON_SQLITE
def test_a_meter_value_with_no_unit_is_in_the_patients_own(glycast, routes):
    routes.patient.patch(ME, json={"unit": "mmol/L"})
    checks = [treatment(T + 600 * n, "BG Check", glucose=v) for n, v in enumerate((7.4, 22.5, 99))]
    post(routes.app, "treatments", *checks)
    assert list(map(round, on_timeline(routes.patient, "events", "value"))) == [133, 405, 99]


@pytest.mark.slow
@ON_SQLITE
@pytest.mark.parametrize(
    ("dose", "code"),
    [
        ({"kind": "bolus", "units": 55}, "unusual_size"),
        ({"kind": "bolus", "units": 18, "brand": "Lantus"}, "wrong_kind"),
        ({"kind": "bolus", "units": 20}, "wrong_kind"),
        ({"kind": "bolus", "units": 0}, "zero"),
        ({"kind": "long_acting", "units": 20}, "second_long_acting"),
        ({"kind": "bolus", "units": 5.5}, None),
    ],
)
def test_a_dose_by_number_gets_the_checks_of_a_spoken_one(routes, dose, code):
    for day in range(4):
        routes.by_number("doses", T - 24 * HOUR * day - 5 * HOUR, 5)
        long_acting = {"time": format_time(T - 24 * HOUR * day - 3 * HOUR), "kind": "long_acting"}
        answer = routes.patient.post(f"{ME}/doses", json={"doses": [long_acting | {"units": 20}]})
        assert "warnings" not in answer.json()
    assert list(questions(routes, dose={"time": T, **dose})) == [code] * bool(code)
    answer = routes.patient.post(f"{ME}/doses", json={"doses": [{"time": format_time(T), **dose}]})
    assert answer.json()["accepted"] == 1
    assert [one["code"] for one in answer.json().get("warnings", [])] == [code] * bool(code)


@pytest.mark.slow
@ON_SQLITE
def test_a_correction_to_an_unusual_dose_is_warned_of(routes):
    routes.by_number("doses", T, 5.5, id="a")
    assert routes.correct("doses", "a", units=55)["warnings"] == [
        "55 units is a large dose. Is that right?"
    ]


@ON_SQLITE
@pytest.mark.parametrize("ids", [["a", "a"], ["a", "rate"], ["a", "none"], ["a"]])
def test_a_link_that_cannot_be_is_refused(routes, ids):
    routes.by_number("doses", T, 4, id="a")
    rate = {"id": "rate", "time": format_time(T), "kind": "basal_rate", "units_per_hour": 1}
    routes.patient.post(f"{ME}/doses", json={"doses": [rate]})
    answer = routes.patient.post(f"{ME}/links", json={"type": "doses", "ids": ids, "same": True})
    assert answer.status_code in (404, 422)
    assert len(routes.listed("doses")) == 2
