"""Insulin on board, the path if nothing is eaten and the warning, as a patient meets them."""

import pytest

from examples import phone_client
from glycast.domain.time import DAY, HOUR, MINUTE, format_time, now
from glycast.models.forecast.manifest import as_api_lists
from glycast.models.forecast.windows import between
from tests.api.nightscout.apps import new_app, post
from tests.models.forecast.records import START, on_pens
from tests.support.in_process import ME
from tests.support.loop_uploads import loop
from tests.support.uploads import ending_now, upload

HISTORY = on_pens(9)
# An hour before dinner, in London's winter time.
EVENING = START + 7 * DAY + 17 * HOUR


def send(patient, record):
    for kind, items in as_api_lists(record).items():
        batch = {kind: items} | ({"unit": "mg/dL"} if kind == "readings" else {})
        assert not items or patient.post(f"{ME}/{kind}", json=batch).json()["rejected"] == []


def inject(patient, units, minutes_ago=0, kind="bolus"):
    dose = {"time": format_time(now() - minutes_ago * MINUTE), "kind": kind, "units": units}
    assert patient.post(f"{ME}/doses", json={"doses": [dose]}).json()["accepted"] == 1


def eat(patient, grams):
    patient.post(f"{ME}/meals", json={"meals": [{"time": format_time(now()), "carbs_g": grams}]})


def forecast(client, path=ME, **query):
    return client.get(f"{path}/forecast", params=query).raise_for_status().json()


def active(glycast, patient, kind="insulin"):
    glycast.run_jobs()
    alerts = patient.get(f"{ME}/alerts").json()["alerts"]
    ongoing = [alert for alert in alerts if alert["kind"] == kind and not alert["ended_at"]]
    return [alert["text"].partition(". ")[0].removesuffix(".") + "." for alert in ongoing]


@pytest.fixture
def pen_user(glycast, patient, set_clock):
    set_clock(EVENING)
    send(patient, between(HISTORY, START, EVENING + 1))
    glycast.run_jobs()
    return patient


@pytest.fixture
def newcomer(patient, set_clock):
    set_clock(EVENING)
    upload(patient, ending_now([124] * 24))
    return patient


def test_the_wrong_pen_raises_an_alert_with_no_new_reading(glycast, pen_user, set_clock):
    assert (forecast(pen_user)["insulin_warning"], active(glycast, pen_user)) == (False, [])
    set_clock(EVENING + 2 * MINUTE)
    inject(pen_user, 20)
    assert active(glycast, pen_user) == ["20 U at 17:02, and no food logged."]
    made = forecast(pen_user)
    assert (made["insulin_warning"], made["on_board"]["insulin_units"] // 1) == (True, 20)
    assert [point["minutes"] for point in made["if_nothing_eaten"]] == list(range(5, 241, 5))
    before = forecast(pen_user, at=format_time(EVENING + MINUTE))
    assert (before["insulin_warning"], before["on_board"]["insulin_units"] // 1) == (False, 0)


def test_a_skipped_meal_is_warned_of_at_a_reading_and_logging_it_ends_that(
    glycast, pen_user, set_clock
):
    inject(pen_user, 7)
    assert active(glycast, pen_user) == []
    set_clock(EVENING + 15 * MINUTE)
    upload(pen_user, ending_now([120] * 3))
    assert active(glycast, pen_user) == ["7 U at 17:00, and no food logged."]
    eat(pen_user, 70)
    assert active(glycast, pen_user) == []


def test_a_repeated_bolus_names_both_and_deleting_one_ends_the_alert(glycast, pen_user, set_clock):
    inject(pen_user, 7), eat(pen_user, 70)
    set_clock(EVENING + 19 * MINUTE)
    inject(pen_user, 7)
    seen = "7 U at 17:00 and 7 U at 17:19, and only 70 g of carbs logged."
    assert active(glycast, pen_user) == [seen]
    [second] = pen_user.get(f"{ME}/doses", params={"from": format_time(now())}).json()["doses"]
    pen_user.delete(f"{ME}/doses/{second['id']}")
    assert active(glycast, pen_user) == []


@pytest.mark.slow
def test_an_overdose_is_warned_of_while_the_sensor_is_off(glycast, pen_user, set_clock):
    set_clock(EVENING + 3 * HOUR)
    inject(pen_user, 20)
    assert active(glycast, pen_user) == ["20 U at 20:00, and no food logged."]


def test_a_second_long_acting_dose_is_asked_about(pen_user):
    inject(pen_user, 20, 30, "long_acting")
    assert forecast(pen_user)["notes"] == []
    inject(pen_user, 20, 0, "long_acting")
    [note] = forecast(pen_user)["notes"]
    assert "20 U at 16:30 and 20 U at 17:00. Were both taken?" in note


@pytest.mark.slow
def test_a_usual_long_acting_dose_that_is_missing_is_a_reminder_for_those_who_want_it(
    glycast, pen_user, set_clock
):
    def reminders_at(hours):
        set_clock(EVENING + hours * HOUR)
        upload(pen_user, ending_now([120] * 7))
        return active(glycast, pen_user, "missed_long_acting")

    assert reminders_at(7) == []
    [note] = forecast(pen_user)["notes"]
    assert note == "Long-acting insulin is usually logged at about 22:00, and none has been."
    rules = {"unit": "mg/dL", "rules": {"missed_long_acting": {"enabled": True}}}
    pen_user.put(f"{ME}/alert-rules", json=rules).raise_for_status()
    assert reminders_at(8) == [note]
    inject(pen_user, 20, kind="long_acting")
    assert active(glycast, pen_user, "missed_long_acting") == []


@pytest.mark.parametrize(
    ("doses", "grams", "reason"),
    [
        ([], 40, "No insulin is logged in the last 30 hours"),
        ([(5, 31 * 60, "bolus")], 0, "No insulin is logged in the last 30 hours"),
        ([(12, 60, "unknown")], 0, "12 U at 16:00 could be fast or slow"),
        ([(150, 0, "bolus"), (140, 60, "bolus")], 0, "290 U of fast insulin"),
        ([(5, 0, "bolus")], 900, "900 g of carbs"),
    ],
)
def test_missing_stale_or_absurd_treatments_give_a_reason_and_no_path(
    newcomer, doses, grams, reason
):
    for dose in doses:
        inject(newcomer, *dose)
    eat(newcomer, grams)
    made = forecast(newcomer)
    assert made["if_nothing_eaten"] is None
    assert reason in made["no_path_reason"]
    assert made["insulin_warning"] == ("290 U" in reason)


def test_a_pump_that_has_gone_quiet_is_not_taken_to_have_stopped(newcomer):
    rate = {"kind": "basal_rate", "units_per_hour": 1, "duration_minutes": 60}
    rates = [rate | {"time": format_time(now() - hours * HOUR)} for hours in range(3, 72)]
    newcomer.post(f"{ME}/doses", json={"doses": rates})
    assert "pump's rate is unknown" in forecast(newcomer)["no_path_reason"]


def test_an_absurd_pump_rate_is_warned_of_and_not_believed(newcomer):
    rates = [
        {"time": format_time(now() - hours * HOUR), "kind": "basal_rate", "units_per_hour": rate}
        for hours, rate in ((70, 1), (48, 1), (26, 1), (4, 18))
    ]
    newcomer.post(f"{ME}/doses", json={"doses": rates})
    made = forecast(newcomer)
    assert "The pump reports 18 U an hour" in made["no_path_reason"]
    assert made["insulin_seen"].startswith("The pump has given far more than usual")
    assert made["points"][5]["value"] == pytest.approx(124, abs=15)


@pytest.mark.slow
def test_a_loops_profile_and_its_own_figures_are_used_at_once(glycast, newcomer):
    inject(newcomer, 1)
    typical = forecast(newcomer)
    app, tables = new_app(glycast, newcomer), {"basal": 0.8, "sens": 4.5, "carbratio": 20}
    store = {name: [{"time": "00:00", "value": value}] for name, value in tables.items()}
    profile = {"defaultProfile": "D", "store": {"D": store | {"timezone": "ETC/GMT-1"}}}
    about = {"startDate": format_time(now() - HOUR), "enteredBy": "Loop", "units": "mmol/L"}
    post(app, "profile", profile | about)
    post(app, "devicestatus", loop(now() - MINUTE, iob=1.25))
    made = forecast(newcomer)
    assert made["if_nothing_eaten"][-1]["value"] < typical["if_nothing_eaten"][-1]["value"] - 20
    assert made["on_board"] == {
        "insulin_units": 1.25,
        "carbs_g": 18.4,
        "reported_by": "Loop",
        "reported_at": format_time(now() - MINUTE),
        "own_estimate": {"insulin_units": 1, "carbs_g": 0},
    }
    in_use = newcomer.get(f"{ME}/insulin-settings").json()["in_use"]
    assert (in_use["sensitivity"], in_use["carb_ratio_source"]) == (81.1, "loop_profile")
    assert forecast(newcomer, at=format_time(now() - 5 * MINUTE))["on_board"]["reported_by"] is None


@pytest.mark.slow
def test_settings_reach_the_alert_and_the_phones_file(glycast, newcomer):
    inject(newcomer, 3, minutes_ago=15)
    assert active(glycast, newcomer) == []
    etag = newcomer.get(f"{ME}/model.tflite").headers["ETag"]
    told = {"unit": "mmol/L", "sensitivity": 10, "carb_ratio": 30}
    assert newcomer.put(f"{ME}/insulin-settings", json=told).json().items() >= told.items()
    assert active(glycast, newcomer) == ["3 U at 16:45, and no food logged."]
    file = newcomer.get(f"{ME}/model.tflite", headers={"If-None-Match": etag})
    manifest = newcomer.get(f"{ME}/model").json()
    phone_client.check_model(manifest, file.content)
    series = [newcomer.get(f"{ME}/{kind}").json()[kind] for kind in ("readings", "meals", "doses")]
    on_phone = phone_client.forecast(manifest, file.content, *series, "UTC", format_time(now()))
    assert on_phone["insulin_warning"]
    pairs = zip(on_phone["if_nothing_eaten"], forecast(newcomer)["if_nothing_eaten"], strict=True)
    assert all(ours == pytest.approx(theirs, abs=0.02) for ours, theirs in pairs)


def test_a_sensitivity_in_the_wrong_unit_is_refused(patient):
    answer = patient.put(f"{ME}/insulin-settings", json={"unit": "mmol/L", "sensitivity": 50})
    assert "sensitivity: must be between 0.17 and 33.3 mmol/L" in answer.json()["detail"]


@pytest.mark.slow
def test_a_past_forecast_knows_nothing_of_the_days_after_it(pen_user, set_clock):
    past = format_time(EVENING - 4 * DAY)
    before = forecast(pen_user, at=past)
    for hours in range(1, 90, 3):
        inject(pen_user, 30, minutes_ago=hours * 60 + 30)
    assert forecast(pen_user, at=past) == before


def test_a_history_that_arrives_late_is_used_at_once(newcomer):
    def source():
        return newcomer.get(f"{ME}/insulin-settings").json()["in_use"]["sensitivity_source"]

    assert source() == "typical"
    send(newcomer, between(HISTORY, START, EVENING - 3 * HOUR))
    assert source() == "learnt"


def test_someone_who_may_see_glucose_only_is_told_of_no_dose(glycast, newcomer):
    inject(newcomer, 68)
    friend = glycast.add_user("follower")
    newcomer.post(f"{ME}/shares", json={"email": friend.user.email, "scope": "glucose"})
    made = forecast(friend, f"/v1/patients/{newcomer.user.id}")
    assert made["insulin_warning"]
    assert [made[name] for name in ("on_board", "explanation", "insulin_seen")] == [None] * 3


@pytest.mark.slow
def test_patients_in_one_batch_each_get_their_own_forecast(glycast, set_clock):
    set_clock(EVENING)
    patients = [glycast.add_user() for _ in range(3)]
    for number, patient in enumerate(patients):
        inject(patient, 1 + 20 * number, minutes_ago=30)
        upload(patient, ending_now([100 + 40 * number] * 12))
    glycast.run_jobs()
    for patient in patients:
        general, _ = patient.get(f"{ME}/forecasts").json()["forecasts"][-2:]
        assert general["points"] == forecast(patient)["points"]
    assert [len(active(glycast, patient)) for patient in patients] == [0, 1, 1]


@pytest.mark.slow
def test_a_watch_face_gets_our_estimate_when_no_loop_gives_one(glycast, patient):
    app = new_app(glycast, patient)
    assert app.get("/api/v2/properties/iob,cob").json() == {}
    inject(patient, 4)
    [(name, shown)] = app.get("/api/v2/properties/iob,cob").json().items()
    assert (name, shown["display"], shown["source"]) == ("iob", "4.00", "Glycast")
