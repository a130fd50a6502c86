import numpy as np
import pytest

from glycast.domain.time import DAY, HOUR, MINUTE, format_time, now, parse_time
from glycast.models.forecast.forecaster import READINGS_LOOKBACK_SECONDS, general_model
from glycast.models.forecast.inputs import SLOT_SECONDS, build_inputs
from glycast.services.forecasts import recording
from glycast.services.jobs import schedule
from glycast.services.timeline.records import load_record
from glycast.storage.forecasts import recent
from tests.support.in_process import ME
from tests.support.uploads import ending_now, upload

NOON = parse_time("2026-03-01T12:00:00Z")


def recorded(client):
    return client.get(f"{ME}/forecasts").json()["forecasts"]


@pytest.mark.parametrize("minutes_apart", [1, 5, 15])
def test_a_new_patient_has_a_forecast_within_the_first_hour(patient, minutes_apart):
    upload(patient, ending_now([140] * (45 // minutes_apart + 1), minutes_apart))
    forecast = patient.get(f"{ME}/forecast").json()
    assert forecast["model"]["kind"] == "general"
    assert [point["minutes"] for point in forecast["points"]] == list(range(5, 121, 5))
    assert all(p["lower"] <= p["value"] <= p["upper"] for p in forecast["points"])
    assert forecast["points"][0]["value"] == pytest.approx(140, abs=5)
    in_mmol = patient.get(f"{ME}/forecast?unit=mmol/L").json()["points"][0]["value"]
    assert in_mmol == pytest.approx(140 / 18, abs=0.3)


def test_stale_data_gives_409_and_a_past_forecast_ignores_what_came_after(patient):
    upload(patient, [(NOON - 5 * MINUTE * i, 120 + i) for i in range(24)])
    assert patient.get(f"{ME}/forecast").status_code == 409
    at = {"at": format_time(NOON + 30)}
    before = patient.get(f"{ME}/forecast", params=at).json()
    upload(patient, [(NOON + MINUTE, 300)])
    patient.post(f"{ME}/meals", json={"meals": [{"time": format_time(NOON + 31), "carbs_g": 90}]})
    assert patient.get(f"{ME}/forecast", params=at).json() == before
    assert before["based_on"] == format_time(NOON)


def test_a_reading_from_a_fast_clock_is_the_one_forecast_from(patient):
    ahead = now() + 3 * MINUTE
    upload(patient, [(ahead - 5 * MINUTE * i, 60 + 5 * i) for i in range(12)])
    assert patient.get(f"{ME}/forecast").json()["based_on"] == format_time(ahead)


@pytest.mark.parametrize("rate_minutes_apart", [5, 10 * 60])
def test_the_stretch_that_is_loaded_forecasts_as_the_whole_history_does(
    glycast, patient, rate_minutes_apart
):
    upload(patient, [(NOON - 5 * MINUTE * i, 120 + i % 9) for i in range(200)])
    rates = [
        {"time": format_time(NOON - ago * MINUTE), "kind": "basal_rate", "units_per_hour": ago % 7}
        for ago in range(3, 40 * 60, rate_minutes_apart)
    ]
    patient.post(f"{ME}/doses", json={"doses": rates})
    meals = [{"time": format_time(NOON - ago * MINUTE), "carbs_g": 20} for ago in range(355, 365)]
    patient.post(f"{ME}/meals", json={"meals": meals})
    at = NOON + 20 * MINUTE
    with glycast.db.read() as connection:
        start, zones = at - READINGS_LOOKBACK_SECONDS, {patient.user.key: patient.user.zone}
        [stretch] = recent.records(connection, zones, start, start - SLOT_SECONDS, at + 1).values()
        records = [stretch, load_record(connection, patient.user, 0, at + 1)]
    loaded, whole = (build_inputs(r, np.array([len(r.reading_times) - 1])) for r in records)
    assert {name: loaded[name].tolist() for name in loaded} == {n: whole[n].tolist() for n in whole}


def test_each_live_reading_gets_two_records_and_a_backfilled_one_none(glycast, patient, set_clock):
    set_clock(NOON)
    upload(patient, ending_now([120] * 24))
    served = patient.get(f"{ME}/forecast").json()
    set_clock(NOON + HOUR)  # A worker that was down still makes them.
    glycast.run_jobs()
    found = recorded(patient)
    live = [format_time(NOON - minutes * MINUTE) for minutes in (10, 5, 0)]
    kinds = [(time, kind) for time in live for kind in ("general", "personal")]
    assert [(one["based_on"], one["model"]["kind"]) for one in found] == kinds
    assert found[-2]["points"] == served["points"]
    assert "No personal model" in found[-1]["reason"]


@pytest.mark.slow
def test_the_reason_is_recorded_when_there_is_too_little_data(glycast, patient):
    upload(patient, ending_now([120]))
    glycast.run_jobs()
    general, _ = recorded(patient)
    assert general["points"] is None
    assert general["reason"] == patient.get(f"{ME}/forecast").json()["detail"]


def test_a_broken_model_is_recorded_too(glycast, patient, monkeypatch, set_clock):
    monkeypatch.setattr(recording, "question_at", lambda *_: 1 / 0)
    upload(patient, ending_now([120]))
    while glycast.run_jobs():
        set_clock(now() + 2 * MINUTE)
    assert [one["reason"] for one in recorded(patient)] == ["The forecaster failed."] * 2


def test_daily_errors_outlive_their_forecasts(glycast, patient, set_clock):
    set_clock(NOON)
    upload(patient, ending_now([120] * 6, minutes_apart=15))
    glycast.run_jobs()
    predicted = recorded(patient)[0]["points"][5]["value"]
    set_clock(NOON + 2 * HOUR)
    # Late, and two minutes off the 30-minute horizon; the other is too far from any.
    upload(patient, [(NOON + 32 * MINUTE, 150), (NOON + 64 * MINUTE, 200)])
    [score] = patient.get(f"{ME}/accuracy").json()["days"]
    assert score == {
        "day": "2026-03-01",
        "model": "general",
        "version": general_model().manifest["version"],
        "minutes": 30,
        "forecasts": 1,
        "mae": pytest.approx(150 - predicted, abs=0.02),
        "mse": pytest.approx((150 - predicted) ** 2, rel=0.002),
    }
    for days, forecasts_kept in ((1, 2), (30, 2), (31, 0), (32, 0)):
        set_clock(NOON + days * DAY)
        schedule.queue_due_work(glycast.db)
        glycast.run_jobs()
        assert len(recorded(patient)) == forecasts_kept
        # A packed day keeps glucose to a tenth of a mg/dL.
        nearly = {
            "mae": pytest.approx(score["mae"], abs=0.1),
            "mse": pytest.approx(score["mse"], abs=7),
        }
        assert patient.get(f"{ME}/accuracy").json()["days"] == [score | nearly]
