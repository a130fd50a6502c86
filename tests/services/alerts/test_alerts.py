import pytest

from glycast.domain.time import HOUR, MINUTE, now
from glycast.models.forecast.forecaster import Forecaster
from tests.services.alerts.steps import NOON, add_channel, alerts, heard, set_rule
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock
from tests.support.uploads import ending_now, upload


def test_the_lows_and_no_data_are_on_by_default(patient):
    rules = patient.get(f"{ME}/alert-rules").json()["rules"]
    enabled = {kind for kind, rule in rules.items() if rule["enabled"]}
    assert enabled == {"low", "urgent_low", "predicted_low", "insulin", "no_data"}


@pytest.mark.slow
def test_a_low_that_hovers_is_one_alert_until_it_has_passed(patient, phone, live):
    live(70, 69)
    assert phone.received[0]["message"].startswith("69 mg/dL at 12:10 UTC. Acknowledge: ")
    live(71, 68, 72, 66)
    assert heard(phone) == ["Low glucose"]
    live(85, 67)
    assert heard(phone) == ["Low glucose"]
    assert [alert["ended_at"] is None for alert in alerts(patient)] == [False, True]


@pytest.mark.slow
def test_a_snoozed_low_sounds_again_if_it_lasts_but_never_hides_an_urgent_one(patient, phone, live):
    live(65)
    acknowledge = f"{ME}/alerts/{alerts(patient)[0]['id']}/acknowledge"
    patient.post(acknowledge, json={"snooze_minutes": 60})
    live(*[65] * 11)
    assert heard(phone) == ["Low glucose"]
    live(65, 53)
    assert heard(phone) == ["Low glucose", "Urgent low"]


@pytest.mark.slow
def test_an_urgent_low_repeats_until_acknowledged_even_with_no_readings(patient, phone, live):
    live(50, 48, None, None)
    assert heard(phone) == ["Urgent low"] * 4
    [alert] = alerts(patient)
    acknowledge = f"{ME}/alerts/{alert['id']}/acknowledge"
    assert patient.post(acknowledge, json={"snooze_minutes": 31}).status_code == 422
    assert patient.post(acknowledge).status_code == 200
    live(*[50] * 5)
    assert heard(phone) == []
    live(50)
    assert heard(phone) == ["Urgent low"]


@pytest.mark.slow
def test_an_unseen_urgent_low_is_told_as_past_once_glucose_recovers(patient, phone, live):
    live(50, *[100] * 12)
    assert heard(phone) == ["Urgent low"]
    live(100)
    assert "Latest: 100 mg/dL at 13:10 UTC." in phone.received[0]["message"]
    assert heard(phone) == ["Urgent low earlier"]
    live(45, 45)
    assert heard(phone) == ["Urgent low"] * 2


@pytest.mark.parametrize(
    "change",
    [{"enabled": False}, {"for_minutes": 10}, {"threshold": 40}, {"snooze_minutes": 45}],
    ids=str,
)
def test_an_urgent_low_cannot_be_weakened(patient, change):
    assert set_rule(patient, "urgent_low", **change).status_code == 422


def test_rules_read_in_either_unit_can_be_sent_back_unchanged(patient):
    before = patient.get(f"{ME}/alert-rules").json()
    in_mmol = patient.get(f"{ME}/alert-rules?unit=mmol/L").json()
    assert patient.put(f"{ME}/alert-rules", json=in_mmol).status_code == 200
    assert patient.get(f"{ME}/alert-rules").json() == before
    assert "55 to 150 mg/dL" in set_rule(patient, "low", threshold=3.9).json()["detail"]


def test_a_threshold_follows_the_local_time_of_day_and_waits(patient, phone, live):
    patient.patch(ME, json={"timezone": "Asia/Tokyo"})  # Noon UTC is 21:00 there.
    night = {"start": "21:30", "end": "07:00", "threshold": 10, "for_minutes": 10}
    set_rule(patient, "high", "mmol/L", enabled=True, threshold=14, periods=[night])
    live(200, 200, 200, 200, 170, 200, 200)
    assert heard(phone) == []
    live(200)
    assert heard(phone) == ["High glucose"]


@pytest.mark.parametrize(
    ("kind", "step", "title"),
    [("fast_fall", -16, "Falling fast"), ("fast_rise", 16, "Rising fast")],
)
def test_a_fast_change_alerts_but_one_noisy_reading_does_not(
    patient, phone, live, kind, step, title
):
    set_rule(patient, kind, enabled=True)
    live(180, 180, 180, 180 + 2 * step, 180)
    assert heard(phone) == []
    live(180 + step, 180 + 2 * step, 180 + 3 * step)
    assert heard(phone) == [title]


@pytest.mark.slow
def test_silence_alerts_once_and_ends_with_the_next_reading(patient, phone, live):
    live(120, *[None] * 8)
    assert heard(phone) == []
    live(*[None] * 30)
    assert heard(phone) == ["No glucose data"]
    live(120)
    assert alerts(patient)[0]["ended_at"] is not None


@pytest.mark.slow
def test_a_backfill_raises_no_stale_alarm_but_its_current_reading_does(
    glycast, patient, phone, live
):
    upload(patient, [(NOON - 2 * HOUR + 5 * MINUTE * i, 45) for i in range(12)])
    live(*[None] * 12)
    upload(patient, ending_now([50, 50, 110]))
    glycast.run_jobs()
    assert alerts(patient) == []
    live(None)
    upload(patient, [(NOON - 3 * HOUR, 40), (now(), 62)])
    glycast.run_jobs()
    assert heard(phone) == ["Low glucose"]


def test_a_steady_fall_is_warned_of_before_it_is_low(glycast, patient, phone):
    upload(patient, ending_now(list(range(200, 79, -8))))
    glycast.run_jobs()
    assert heard(phone) == ["Low predicted"]


def test_threshold_alerts_need_no_model(glycast, patient, phone, monkeypatch):
    monkeypatch.setattr(Forecaster, "forecast", lambda *_: 1 / 0)
    upload(patient, ending_now([60]))
    glycast.run_jobs()
    assert heard(phone) == ["Low glucose"]


@pytest.mark.slow
def test_only_an_unacknowledged_alert_reaches_a_follower(glycast, patient, phone, live):
    follower, reader = glycast.add_user("follower"), glycast.add_user("clinician")
    follower.patch("/v1/session/user", json={"unit": "mmol/L"})
    patient.post(f"{ME}/shares", json={"email": follower.user.email, "alerts": True})
    patient.post(f"{ME}/shares", json={"email": reader.user.email})
    with notification_mock() as followers_phone:
        add_channel(glycast, follower, followers_phone)
        live(63)
        patient.post(f"{ME}/alerts/{alerts(patient)[0]['id']}/acknowledge")
        live(63, 63, 63, 100, 63, 63, 63)
        assert heard(followers_phone) == []
        live(63)
        [message] = followers_phone.received
    assert message["message"].startswith(f"{patient.user.email}: 3.5 mmol/L")
    acknowledge = f"/v1/patients/{patient.user.id}/alerts/{alerts(patient)[1]['id']}/acknowledge"
    assert reader.post(acknowledge).status_code == 403
    assert follower.post(acknowledge).json()["acknowledged_by"] == follower.user.email


@pytest.mark.slow
def test_a_failed_delivery_is_shown_and_tried_again(glycast, patient, phone, live):
    phone.status = 500
    live(65)
    assert "No channel is known to work" in patient.get(f"{ME}/alerts").json()["warning"]
    phone.status = 200
    live(65)
    assert heard(phone) == ["Low glucose"]
    assert patient.get(f"{ME}/alerts").json()["warning"] is None


def test_a_retry_does_not_announce_a_low_that_is_over(phone, live):
    phone.status = 500
    live(65, 100)
    phone.status = 200
    live(100)
    assert heard(phone) == []


def test_a_test_alert_reaches_the_channel_whose_address_stays_secret(glycast, patient, phone):
    assert patient.post(f"{ME}/alerts/test").json()["warning"] is None
    glycast.run_jobs()
    assert heard(phone) == ["Test alert"]
    assert "secret-path" not in patient.get("/v1/channels").text
    assert "add a channel" in glycast.add_user().post(f"{ME}/alerts/test").json()["warning"]
