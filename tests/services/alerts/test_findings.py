"""Alerts that are not about a glucose value: insulin, the loop and the pump."""

import pytest

from glycast.domain.alerts import AlertKind, Finding, Outlook
from glycast.domain.jobs import Queue
from glycast.domain.time import HOUR, MINUTE, format_time, now
from glycast.services.alerts import raising
from tests.api.nightscout.apps import new_app, post, treatment
from tests.services.alerts.steps import NOON, add_channel, alerts, heard, set_rule
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock

pytestmark = pytest.mark.slow

SEEN = "12 U at 12:00, and no food logged."


@pytest.fixture
def judge(glycast, patient):
    def run(seen, cause=NOON):
        outlook = Outlook(None, (Finding(AlertKind.INSULIN, seen, cause),))
        with glycast.db.write() as connection:
            raising.check_outlooks(connection, {patient.user.key: outlook})
        glycast.run_jobs([Queue.NOTIFICATIONS])

    return run


@pytest.fixture
def app(glycast, patient, phone):
    return new_app(glycast, patient)


def report(app, reservoir=100):
    time = format_time(now())
    status = {"device": "loop://phone", "created_at": time}
    status |= {"loop": {"name": "Loop", "timestamp": time}}
    post(app, "devicestatus", status | {"pump": {"clock": time, "reservoir": reservoir}})


def test_a_dose_is_warned_of_once_though_the_judgement_flickers(patient, phone, judge):
    for seen in (SEEN, SEEN, None, SEEN):
        judge(seen)
    assert phone.received[0]["message"].startswith(SEEN)
    assert heard(phone) == ["Insulin warning"]
    judge("8 U at 12:20.", NOON + 20 * MINUTE)
    assert heard(phone) == ["Insulin warning"]
    judge(None)
    assert all(alert["ended_at"] for alert in alerts(patient))


def test_one_who_sees_only_glucose_is_not_told_the_dose(glycast, patient, phone, judge, live):
    follower = glycast.add_user("follower")
    terms = {"email": follower.user.email, "scope": "glucose", "alerts": True}
    patient.post(f"{ME}/shares", json=terms)
    with notification_mock() as theirs:
        add_channel(glycast, follower, theirs)
        judge(SEEN)
        live(*[None] * 6)
    [message] = theirs.received
    [listed] = alerts(follower, f"/v1/patients/{patient.user.id}")
    page = glycast.anonymous().get(message["message"].split()[-1]).text
    assert message["title"] == "Insulin warning"
    assert "12 U" not in f"{message} {listed} {page}"


def test_a_loop_that_stalls_alerts_only_when_asked_to_and_until_it_runs(patient, phone, app, live):
    report(app)
    live(*[None] * 7)
    assert heard(phone) == []
    set_rule(patient, "loop_stalled", enabled=True)
    live(None, None)
    assert phone.received[0]["message"].startswith("Loop last reported a run 40 minutes ago.")
    assert heard(phone) == ["Loop not running"]
    report(app)
    live(None)
    assert alerts(patient)[0]["ended_at"]


def test_a_reservoir_alerts_once_until_it_is_refilled(patient, phone, app, live):
    rules = set_rule(patient, "reservoir_low", "mmol/L", enabled=True, threshold=15).json()["rules"]
    assert (rules["reservoir_low"]["threshold"], rules["old_site"]["threshold"]) == (15, 72)
    for units, told in ((15, 0), (14.5, 1), (15.5, 0), (13, 0), (180, 0), (12, 1)):
        report(app, units)
        live(None)
        assert heard(phone) == ["Reservoir low"] * told


def test_an_old_site_alerts_until_a_change_is_logged(patient, phone, app, live):
    set_rule(patient, "old_site", enabled=True)
    post(app, "treatments", treatment(NOON - 72 * HOUR + 8 * MINUTE, "Site Change"))
    live(None)
    assert heard(phone) == []
    live(None)
    assert "on record was 72 hours ago" in phone.received[0]["message"]
    post(app, "treatments", treatment(now(), "Site Change"))
    live(None)
    assert alerts(patient)[0]["ended_at"]
