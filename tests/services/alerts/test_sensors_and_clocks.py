"""No second sensor, wrong clock or late upload hides a low."""

import pytest

from glycast.domain.jobs import Queue
from glycast.domain.time import MINUTE, now
from glycast.services.jobs import job_runner
from tests.services.alerts.steps import ON_SQLITE, alerts, heard, send
from tests.support.in_process import ME
from tests.support.uploads import upload

pytestmark = ON_SQLITE
# Many apps give two sensors one name, or none.
NAMES = pytest.mark.parametrize("names", ["AB", (None, None)], ids=["named", "unnamed"])


@NAMES
def test_a_low_alerts_though_another_sensors_reading_is_newer(glycast, patient, phone, names):
    send(glycast, patient, 78, sensor=names[1])
    send(glycast, patient, 42, -20, sensor=names[0])
    assert heard(phone) == ["Urgent low"]


@pytest.mark.slow
@NAMES
def test_only_its_own_sensors_recovery_ends_a_low(glycast, patient, phone, set_clock, names):
    send(glycast, patient, 42, -20, sensor=names[0])
    send(glycast, patient, 81, sensor=names[1])
    [alert] = alerts(patient)
    assert alert["ended_at"] is None
    set_clock(now() + 5 * MINUTE)
    send(glycast, patient, 83, sensor=names[1])
    glycast.tick()
    [alert] = alerts(patient)
    assert alert["ended_at"] is None and alert["escalated_at"]


@NAMES
def test_two_sensors_that_disagree_make_one_alert(glycast, patient, phone, set_clock, names):
    for _ in range(3):
        send(glycast, patient, 64, sensor=names[0])
        set_clock(now() + MINUTE)
        send(glycast, patient, 82, sensor=names[1])
        set_clock(now() + 4 * MINUTE)
    assert heard(phone) == ["Low glucose"]


@pytest.mark.parametrize("minutes", [6, 60])
def test_a_fast_clock_hides_no_low_and_is_named(glycast, patient, phone, minutes):
    send(glycast, patient, 42, minutes * MINUTE, sensor="Pixel")
    told = {message["title"]: message["message"] for message in phone.received}
    assert told["Urgent low"].startswith("42 mg/dL at 12:00 UTC. The clock of the phone")
    named = f"The clock of Pixel is {minutes} minutes fast."
    assert told["Check the phone's clock"].startswith(named)
    assert patient.get(f"{ME}/alerts").json()["clock_warning"].startswith(named)


def test_a_low_alerts_after_a_fast_clock_is_put_right(glycast, patient, phone, set_clock):
    send(glycast, patient, 110, 4 * MINUTE + 30)
    heard(phone)
    set_clock(now() + MINUTE)
    send(glycast, patient, 50)
    assert heard(phone) == ["Urgent low"]


def test_a_late_low_alerts_with_its_age_and_yesterdays_does_not(glycast, patient, phone):
    send(glycast, patient, 45, -70 * MINUTE)
    assert heard(phone) == []
    send(glycast, patient, 45, -58 * MINUTE)
    assert "45 mg/dL at 11:02 UTC. That reading was already 58" in phone.received[0]["message"]


def test_a_low_that_was_accepted_before_a_crash_is_raised_after_it(
    glycast, patient, phone, set_clock
):
    upload(patient, [(now() - 14 * MINUTE, 60)])
    set_clock(now() + 90 * MINUTE)
    glycast.run_jobs([Queue.ALERTS, Queue.NOTIFICATIONS])
    assert "Low glucose" in heard(phone)


def test_a_recovery_that_a_dead_worker_held_is_judged_in_its_turn(
    glycast, patient, phone, set_clock
):
    send(glycast, patient, 45)
    set_clock(now() + 5 * MINUTE)
    upload(patient, [(now(), 110)])
    job_runner.claim_due(glycast.db, Queue.ALERTS, 1)
    set_clock(now() + 5 * MINUTE)
    send(glycast, patient, 65)
    assert [alert["kind"] for alert in alerts(patient) if not alert["ended_at"]] == ["low"]
