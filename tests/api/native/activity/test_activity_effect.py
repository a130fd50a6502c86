import numpy as np
import pytest

from glycast.domain.motion import Activity, ActivitySpan
from glycast.domain.time import DAY, MINUTE, format_time
from glycast.services.activity import activity_effect
from glycast.storage.activity import activities
from tests.support.in_process import ME
from tests.support.movements import START, active_days
from tests.support.uploads import upload

PERIOD = {"from": format_time(START), "to": format_time(START + 30 * DAY)}


def send_epochs(client, times, seconds, field, amounts, **same):
    epochs = [
        {"time": format_time(time), "seconds": seconds, field: amount, **same}
        for time, amount in zip(times.tolist(), amounts.tolist(), strict=True)
    ]
    assert client.post(f"{ME}/activity", json={"epochs": epochs}).json()["rejected"] == []


def plant(client, days, field="counts", seed=0):
    epochs, glucose = active_days(days, fall_mg_dl=15, seed=seed, epoch_seconds=300)
    upload(client, list(zip(*(series.tolist() for series in glucose), strict=True)))
    if field:
        # Steps are stamped with their start.
        times = epochs.spans.starts - 300 * (field == "steps")
        send_epochs(client, times, 300, field, epochs.amounts)
    return epochs


def effect(client, **options):
    return client.get(f"{ME}/activity-effect", params=PERIOD | options).json()


@pytest.mark.slow
@pytest.mark.parametrize(("field", "statistic"), [("counts", "sd"), ("steps", "mean")])
def test_a_planted_effect_is_found_beside_chance(patient, field, statistic):
    plant(patient, 10, field)
    found = effect(patient, unit="mmol/L")
    assert (found["source"], found["method"]["activity"]) == (field, statistic)
    assert [window["minutes"] for window in found["windows"]] == [20, 40, 60]
    h1 = found["windows"][0]["h1"]
    assert h1["mcc"] > h1["shuffled"]["mcc"] + 0.15
    top = found["effect"]["quartiles"][3]
    assert top["lower"] < top["extra_change"] == pytest.approx(-15 / 18, abs=0.15)
    assert top["excludes_zero"]
    assert "mmol/L lower" in found["effect"]["summary"]


def test_a_period_of_years_is_cut_to_the_year_up_to_the_newest_reading(patient):
    plant(patient, 5)
    found = effect(patient, **{"from": "2000-01-01", "to": "2100-01-01"})
    assert (found["from"][:10], found["to"][:10]) == ("2024-05-10", "2025-05-10")
    assert found["windows"] == effect(patient)["windows"]


def test_recognised_activity_feeds_the_analysis(glycast, patient):
    in_bout = plant(patient, 10, field=None).amounts[::4] > 100
    spans = [
        ActivitySpan(start, start + 20 * MINUTE, Activity.JOGGING if active else Activity.SITTING)
        for start, active in zip(range(START, START + 10 * DAY, 20 * MINUTE), in_bout, strict=True)
    ]
    with glycast.db.write() as connection:
        activities.replace(connection, patient.user.key, START, START + 10 * DAY, spans)
    found = effect(patient)
    top = found["effect"]["quartiles"][3]
    assert (found["source"], top["activity"]) == ("recognised", 7)
    assert top["extra_change"] == pytest.approx(-15, abs=3)


@pytest.mark.slow
def test_statuses_and_sleep_clean_the_windows(patient):
    plant(patient, 1, field=None)
    times, ten = START + 8 * 3600 + MINUTE * np.arange(1, 101), np.full(20, 10)
    for n, status in enumerate(("active", "rest", "sleep", "active", "active")):
        send_epochs(patient, times[20 * n : 20 * n + 20], 60, "counts", ten, status=status)
    off_wrist = {"time": format_time(int(times[70]) + 1), "seconds": 15, "status": "excluded"}
    patient.post(f"{ME}/activity", json={"epochs": [off_wrist]})
    nap = {"start": format_time(int(times[85])), "end": format_time(int(times[90]))}
    patient.post(f"{ME}/sleep", json={"periods": [nap]})
    window = effect(patient)["windows"][0]
    assert (window["kept"], window["resting"], window["discarded"]) == (2, 1, 3)


@pytest.mark.parametrize("days", [0, 2])
def test_too_little_data_is_said_to_be_so(patient, days):
    if days:
        plant(patient, days)
    found = effect(patient)
    assert (found["sufficient"], found["effect"]["quartiles"]) == (False, [])
    assert found["effect"]["summary"].startswith("Not enough data")


@pytest.mark.slow
def test_a_cohort_holds_only_those_who_share_everything_and_have_enough(glycast):
    clinician, people = glycast.add_user("clinician"), [glycast.add_user() for _ in range(5)]
    for seed, (person, days, scope) in enumerate(
        zip(people, (5, 5, 1, 1, 1), ("all", "all", "all", "glucose", None), strict=True)
    ):
        plant(person, days, seed=seed)
        if scope:
            person.post(f"{ME}/shares", json={"email": clinician.user.email, "scope": scope})
    found = clinician.get("/v1/activity-effect", params=PERIOD).json()
    listed = {member["id"]: len(member["windows"]) for member in found["patients"]}
    assert listed == {people[0].user.id: 3, people[1].user.id: 3, people[2].user.id: 0}
    own = [window["h1"]["accuracy"] for p in people[:2] for window in effect(p)["windows"]]
    assert found["h1"]["scores"]["accuracy"] == pytest.approx(np.mean(own), abs=1e-3)
    assert found["h1"]["people"] == 2
    asked = [
        clinician.get("/v1/activity-effect", params={"patient": p.user.id}) for p in people[3:]
    ]
    assert [answer.status_code for answer in asked] == [403, 404]
    assert people[0].get("/v1/activity-effect").status_code == 403


@pytest.mark.slow
def test_an_actiware_export_is_imported_once_however_often_it_is_sent(
    glycast, patient, shared_data
):
    content, results = (shared_data / "actiwatch" / "nl_15s.csv").read_bytes(), []
    for name in ("first.csv", "again.csv"):
        job = patient.post(f"{ME}/imports", files={"file": (name, content)}).json()["job"]
        glycast.run_jobs()
        results.append(patient.get(f"/v1/jobs/{job}").json()["result"])
    assert [(each["accepted"], each["duplicates"]) for each in results] == [(860, 0), (0, 860)]
    epochs = patient.get(f"{ME}/activity").json()["epochs"]
    assert sum(epoch["counts"] or 0 for epoch in epochs) == 4589
    assert (epochs[0]["time"], epochs[0]["status"]) == ("2019-11-23T05:00:00Z", "excluded")


@pytest.mark.parametrize(
    ("enabled", "steps_now", "mg_dl_a_reading", "raises"),
    [(True, 600, -7, True), (False, 600, -7, False), (True, 20, -7, False), (True, 600, 4, False)],
)
def test_the_optional_alert_needs_both_unusual_activity_and_a_forecast_fall(
    glycast, patient, set_clock, enabled, steps_now, mg_dl_a_reading, raises
):
    set_clock(now := START + 2 * DAY + 15 * 3600)
    rules = {"unusual_activity": {"enabled": True}} if enabled else {}
    patient.put(f"{ME}/alert-rules", json={"unit": "mg/dL", "rules": rules})
    times = np.arange(START, now, 300)
    steps = np.where(times >= now - 20 * MINUTE, steps_now, times // 3600 % 5 * 20)
    send_epochs(patient, times, 300, "steps", steps)
    upload(patient, [(now - 300 * n, 190 - mg_dl_a_reading * n) for n in range(12, -1, -1)])
    glycast.run_jobs()
    kinds = [alert["kind"] for alert in patient.get(f"{ME}/alerts").json()["alerts"]]
    assert kinds == ["unusual_activity"] * raises


def workouts(client, piece_minutes, quiet_hours_too=True):
    """On 30 days, 100 minutes of 120 steps a minute, during which glucose falls."""
    starts = (
        START + DAY * np.arange(30) + np.random.default_rng(0).integers(24, 54, 30) * 20 * MINUTE
    )
    times = np.arange(START, START + 30 * DAY, 5 * MINUTE)
    since = (times - starts[(times - START) // DAY]) / MINUTE
    noise = np.random.default_rng(1).normal(0, 2, len(times))
    mg_dl = 160 + noise + np.interp(since, [0, 100, 300], [0, -50, 0])
    upload(client, list(zip(times.tolist(), mg_dl.round().tolist(), strict=True)))
    pieces = np.add.outer(starts, np.arange(0, 100, piece_minutes) * MINUTE).ravel()
    steps = np.full(len(pieces), 120 * piece_minutes)
    send_epochs(client, pieces, piece_minutes * MINUTE, "steps", steps)
    if quiet_hours_too:
        quiet = times[((since < 0) | (since >= 100)) & (times % (20 * MINUTE) == 0)]
        send_epochs(client, quiet, 20 * MINUTE, "steps", np.zeros(len(quiet), int))


@pytest.mark.slow
def test_a_long_workout_counts_as_its_pieces_would(glycast):
    whole, in_pieces = glycast.add_user(), glycast.add_user()
    workouts(whole, 100)
    workouts(in_pieces, 10)
    assert effect(whole)["effect"] == effect(in_pieces)["effect"]
    assert "mg/dL lower" in effect(whole)["effect"]["summary"]


@pytest.mark.slow
def test_workouts_alone_and_days_totals_are_said_to_be_of_no_use(patient):
    workouts(patient, 100, quiet_hours_too=False)
    send_epochs(patient, START + DAY * np.arange(3), DAY, "steps", np.full(3, 8000))
    found = effect(patient)
    assert (found["sufficient"], found["left_out"]) == (False, 3)
    assert "Workouts alone are not enough" in found["effect"]["summary"]


def test_a_large_clinic_is_analysed_a_page_at_a_time(glycast, monkeypatch):
    monkeypatch.setattr(activity_effect, "MOST_IN_A_COHORT", 2)
    clinician, people = glycast.add_user("clinician"), [glycast.add_user() for _ in range(3)]
    for person in people:
        send_epochs(person, np.array([START]), 60, "steps", np.array([10]))
        person.post(f"{ME}/shares", json={"email": clinician.user.email})
    first = clinician.get("/v1/activity-effect", params=PERIOD).json()
    last = clinician.get("/v1/activity-effect", params=PERIOD | {"cursor": first["next"]}).json()
    assert (first["eligible"], last["next"]) == (3, None)
    listed = [member["id"] for member in first["patients"] + last["patients"]]
    assert listed == sorted(person.user.id for person in people)
