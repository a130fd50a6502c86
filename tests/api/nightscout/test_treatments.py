import random

import pytest

from glycast.domain.time import DAY, HOUR
from tests.api.nightscout.apps import NOW, V1, V3, T, history, on_timeline, post, served, treatment
from tests.support.in_process import ME

A, B = "a" * 24, "b" * 24


def carbs(app, patient):
    """As apps are given them, which must be what the timeline counts."""
    listed = sorted(filter(None, served(app, "treatments", "carbs")))
    assert listed == sorted(on_timeline(patient, "meals", "carbs_g"))
    return listed


def put(app, document):
    assert app.put(f"{V1}/treatments", json=document).status_code == 200


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"carbs": 30, "syncIdentifier": "A"}, {"carbs": 10, "syncIdentifier": "B"}),
        ({"carbs": 10, "syncIdentifier": "A"}, {"carbs": 10, "syncIdentifier": "B"}),
        ({"carbs": 30}, {"carbs": 10}),
    ],
)
def test_two_meals_at_one_time_stay_two(app, patient, first, second):
    for meal in (first, second, first, second):
        post(app, "treatments", treatment(T, **meal))
    assert carbs(app, patient) == sorted([first["carbs"], second["carbs"]])


@pytest.mark.slow
def test_two_equal_meals_sent_together_under_their_own_ids_stay_two(app, patient):
    for _ in range(2):
        post(app, "treatments", *(treatment(T, carbs=10, uuid=name) for name in "xy"))
    assert carbs(app, patient) == [10, 10]


@pytest.mark.parametrize(
    "echo",
    [
        {"_id": B, "enteredBy": "xdrip", "uuid": "other"},
        {"_id": B, "enteredBy": "xdrip", "uuid": "first"},
        {"_id": B, "enteredBy": "xdrip"},
        {"enteredBy": "xdrip"},
        {"identifier": "new", "app": "AAPS", "eventType": "Meal Bolus"},
        {"enteredBy": "Trio", "id": "new", "created_at": "2026-03-01T10:00:40Z"},
    ],
)
def test_an_echo_under_a_new_id_counts_once(app, patient, echo):
    put(app, treatment(T, carbs=30, insulin=3, _id=A, enteredBy="xdrip", uuid="first"))
    for _ in range(2):
        post(app, "treatments", treatment(T, carbs=30, insulin=3) | echo)
    assert carbs(app, patient) == [30]
    assert on_timeline(patient, "doses", "units") == [3]
    assert len(history(app, "treatments")[0]) == 1


@pytest.mark.slow
def test_an_echo_follows_an_edit_and_outlives_a_deletion(app, patient):
    original = treatment(T, carbs=30, _id=A, enteredBy="Juggluco")
    put(app, original)
    put(app, treatment(T, carbs=30, _id=B, enteredBy="xdrip", uuid="u"))
    assert served(app, "treatments", "_id", "find[uuid]=u") == [B]
    put(app, original | {"carbs": 45})
    assert carbs(app, patient) == [45]
    app.delete(f"{V1}/treatments/{A}")
    assert carbs(app, patient) == [30]
    app.delete(f"{V1}/treatments/{B}")
    assert carbs(app, patient) == []


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_whatever_apps_echo_and_delete_one_meal_is_listed_and_counted_once(app, patient, seed):
    choose, held = random.Random(seed).choice, set()
    for _ in range(40):
        letter = choose("abcde")
        name, sender = letter * 24, "xdrip" if letter in "abc" else letter
        if choose([True, False]):
            put(app, treatment(T, carbs=30, _id=name, enteredBy=sender))
            held.add(name)
        else:
            app.delete(f"{V1}/treatments/{name}")
            held.discard(name)
        assert carbs(app, patient) == [30] * bool(held)


def test_deleting_an_echo_leaves_the_original(app, patient):
    for name in (A, B):
        put(app, treatment(T, carbs=30, _id=name))
    assert app.delete(f"{V1}/treatments/{B}").json()["deletedCount"] == 1
    assert carbs(app, patient) == [30]


def test_juggluco_edits_by_deleting_and_creating_again(app, patient):
    for amount in (30, 30, 40):
        assert app.delete(f"{V1}/treatments/{A}").status_code == 200
        put(app, treatment(T, "<none>", carbs=amount, insulin=None, _id=A))
        assert carbs(app, patient) == [amount]


def test_loop_edits_by_the_id_that_a_resent_batch_gave(app, patient):
    meal = treatment(T, carbs=30, syncIdentifier="A")
    [first], [again] = post(app, "treatments", meal), post(app, "treatments", meal)
    assert first["_id"] == again["_id"]
    put(app, treatment(T - HOUR, carbs=35, syncIdentifier="A", _id=again["_id"]))
    assert carbs(app, patient) == [35]
    assert on_timeline(patient, "meals", "time") == ["2026-03-01T09:00:00Z"]


def test_trios_later_parts_of_a_meal_share_an_id_and_lie_ahead(app, patient):
    post(app, "treatments", *(treatment(NOW + n * HOUR, carbs=5, id="fpu") for n in (1, 2, 3)))
    assert carbs(app, patient) == [5, 5, 5]
    assert app.delete(f"{V1}/treatments.json?find[id][$eq]=fpu").json()["deletedCount"] == 3
    assert carbs(app, patient) == []


def test_trios_carb_equivalents_are_listed_for_apps_but_are_not_meals(app, patient):
    of_trio = {"enteredBy": "Trio", "fat": 0, "protein": 0}
    meal = treatment(NOW, carbs=40, id="meal", foodType="", **of_trio) | {"fat": 30}
    post(app, "treatments", meal, treatment(NOW + HOUR, carbs=13, id="fpu", **of_trio))
    assert served(app, "treatments", "carbs") == [13, 40]
    assert on_timeline(patient, "meals", "carbs_g") == [40]


def test_an_extended_bolus_is_one_dose_and_can_be_cut_short(app, patient):
    bolus = {"eventType": "Combo Bolus", "date": NOW * 1000, "enteredinsulin": 4, "duration": 120}
    name = app.post(f"{V3}/treatments", json=bolus).json()["identifier"]
    assert on_timeline(patient, "doses", "units") == [4]
    app.patch(f"{V3}/treatments/{name}", json={"enteredinsulin": 1.2, "duration": 36})
    assert on_timeline(patient, "doses", "units") == [1.2]
    assert served(app, "treatments", "enteredinsulin") == [1.2]


def test_a_meal_deleted_through_v3_shows_only_in_history(app, patient):
    meal = {"eventType": "Meal Bolus", "carbs": 40, "app": "AAPS"}
    name = app.post(f"{V3}/treatments", json=meal | {"date": T * 1000}).json()["identifier"]
    app.delete(f"{V3}/treatments/{name}")
    assert app.post(f"{V3}/treatments", json=meal | {"date": (T + 1800) * 1000}).status_code == 201
    assert carbs(app, patient) == [40]
    assert len(app.get(f"{V3}/treatments").json()["result"]) == 1
    assert app.get(f"{V3}/treatments/{name}").status_code == 410
    assert [one.get("isValid") for one in history(app, "treatments")[0]] == [False, None]


def test_a_temporary_basal_reaches_the_timeline_and_can_be_cut_short(app, patient):
    basal = {"eventType": "Temp Basal", "date": T * 1000, "percent": 50, "rate": 1.2, "pumpId": 7}
    name = app.post(f"{V3}/treatments", json=basal | {"duration": 30}).json()["identifier"]
    app.patch(f"{V3}/treatments/{name}", json={"duration": 12})
    [dose] = patient.get(f"{ME}/doses").json()["doses"]
    assert (dose["units_per_hour"], dose["duration_minutes"]) == (1.2, 12)


def test_a_resend_does_not_undo_what_the_patient_did_on_the_timeline(app, patient):
    sent = [treatment(T + 600 * n, carbs=30, syncIdentifier=str(n)) for n in range(2)]
    post(app, "treatments", *sent)
    first, second = on_timeline(patient, "meals", "id")
    patient.patch(f"{ME}/meals/{first}", json={"carbs_g": 60})
    patient.delete(f"{ME}/meals/{second}")
    post(app, "treatments", *(meal | {"notes2": "x"} for meal in sent))
    assert on_timeline(patient, "meals", "carbs_g") == [60]
    assert served(app, "treatments", "carbs") == [30, 30]


def test_a_treatment_that_cannot_be_true_reaches_no_pump(app, patient):
    bad = [
        {"insulin": -3},
        {"insulin": 900},
        {"eventType": "Combo Bolus", "enteredinsulin": 900, "duration": 600},
        {"insulin": 2, "created_at": "2026-03-01T13:00:00Z"},
        {"carbs": "lots"},
        {"created_at": "soon"},
        {"_id": []},
    ]
    sent = [treatment(T, carbs=20) | fault for fault in bad]
    answers = post(app, "treatments", *sent[:-1], treatment(NOW + 9999 * DAY, "Sensor Start"))
    answers += app.post(f"{V1}/treatments", json=sent[-1:]).json()
    assert all("rejected" in one for one in answers)
    assert served(app, "treatments", "_id", "find[created_at][$gt]=2000") == []


def test_aaps_can_decode_what_loop_stored(app):
    loop = {"insulin": 2.5, "duration": 1.7, "timestamp": "2026-03-01T10:00:00Z"}
    post(app, "treatments", treatment(T, "Correction Bolus", **loop))
    [read] = app.get(f"{V3}/treatments?created_at$gt=2026-03-01T09:00:00Z&sort=created_at").json()[
        "result"
    ]
    assert (read["duration"], read["timestamp"], read["date"]) == (2, T * 1000, T * 1000)
    assert served(app, "treatments", "duration") == [1.7]


@pytest.mark.slow
@pytest.mark.parametrize("collection", ["treatments", "entries", "devicestatus"])
def test_history_in_pages_misses_and_repeats_nothing(app, collection):
    sent = [{"date": (T - 300 * n) * 1000, "sgv": 100, "carbs": 1 + n} for n in range(25)]
    post(app, collection, *sent)
    seen, cursor = [], 0
    while page := (answer := history(app, collection, cursor, limit=10))[0]:
        assert len(page) <= 10
        seen, cursor = seen + [one["carbs"] for one in page], answer[1]
    assert sorted(seen) == list(range(1, 26))
    assert app.get(f"{V3}/lastModified").json()["result"]["collections"] == {collection: cursor}


@pytest.mark.slow
@pytest.mark.parametrize("collection", ["devicestatus", "profile", "food", "activity"])
def test_what_a_client_stores_it_reads_back(app, collection):
    sent = {"created_at": "2026-03-01T10:00:00.000Z", "nested": {"ü": [1.5, None, "\0"]}}
    for _ in range(2):
        [stored] = post(app, collection, sent)
    [read] = app.get(f"{V1}/{collection}").json()
    assert read == stored == read | sent
    app.put(f"{V1}/{collection}", json=read | {"nested": 2})
    assert served(app, collection, "nested") == [2]
    assert app.delete(f"{V1}/{collection}/{read['_id']}").json()["deletedCount"] == 1
    assert served(app, collection, "nested") == []
