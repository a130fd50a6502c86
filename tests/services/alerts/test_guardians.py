"""Guardians are told first, and a test says whom it reached."""

import pytest

from glycast.domain.time import HOUR, format_time, now
from tests.services.alerts.steps import NOON, add_channel, alerts, heard, send
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock
from tests.support.uploads import ending_now

pytestmark = pytest.mark.slow


@pytest.fixture
def parent(glycast, set_clock):
    """With a `.phone`, and the path of a `.child`."""
    set_clock(NOON)
    parent = glycast.add_user("follower")
    added = parent.post("/v1/dependants", json={"name": "Mia", "timezone": "UTC"}).json()
    parent.child_id, parent.child = added["id"], f"/v1/patients/{added['id']}"
    with notification_mock() as parent.phone:
        add_channel(glycast, parent, parent.phone)
        yield parent


@pytest.mark.parametrize(
    ("values", "title"),
    [([45], "Urgent low"), ([65], "Low glucose"), (range(200, 79, -8), "Low predicted")],
)
def test_both_parents_hear_at_once_and_by_the_childs_name(glycast, parent, values, title):
    other = glycast.add_user("follower")
    parent.post(f"{parent.child}/shares", json={"email": other.user.email, "scope": "manage"})
    readings = [{"time": format_time(t), "value": v} for t, v in ending_now(list(values))]
    with notification_mock() as others_phone, notification_mock() as childs_phone:
        add_channel(glycast, other, others_phone)
        add_channel(glycast, parent, childs_phone, patient_id=parent.child_id)
        parent.post(f"{parent.child}/readings", json={"unit": "mg/dL", "readings": readings})
        glycast.run_jobs()
    for phone in (parent.phone, others_phone, childs_phone):
        [message] = phone.received
        assert (message["title"], message["message"][:5]) == (title, "Mia: ")


def test_a_guardian_hears_even_if_the_child_acknowledges_first(glycast, patient, parent, set_clock):
    patient.post(f"{ME}/shares", json={"email": parent.user.email, "scope": "manage"})
    parent.phone.status = 500
    send(glycast, patient, 60)
    patient.post(f"{ME}/alerts/{alerts(patient)[0]['id']}/acknowledge")
    parent.phone.status = 200
    set_clock(now() + 60)
    glycast.run_jobs()
    assert "Someone has acknowledged it." in parent.phone.received[0]["message"]


@pytest.mark.parametrize("how", ["withdrawn", "ended"])
def test_a_channel_that_a_guardian_made_ends_with_their_share(
    glycast, patient, parent, set_clock, how
):
    terms = {"email": parent.user.email, "scope": "manage", "ends_at": format_time(NOON + HOUR)}
    share = patient.post(f"{ME}/shares", json=terms).json()
    with notification_mock() as made:
        add_channel(glycast, parent, made, patient_id=patient.user.id)
        send(glycast, patient, 60)
        link = made.received[0]["message"].split()[-1]
        assert heard(made) == heard(parent.phone) == ["Low glucose"]
        if how == "withdrawn":
            patient.delete(f"{ME}/shares/{share['id']}")
        set_clock(NOON + (HOUR if how == "ended" else 300))
        send(glycast, patient, 45)
        assert heard(made) == []
        assert "Urgent low" not in heard(parent.phone)
    assert glycast.anonymous().post(link).status_code == 401
    assert patient.get("/v1/channels").json()["channels"] == []


def outcomes(client, path, alert):
    recipients = client.get(f"{path}/alerts/{alert['id']}/recipients").json()["recipients"]
    return {one["relation"]: [c["outcome"] for c in one["channels"]] for one in recipients}


def test_a_test_goes_where_a_real_alert_first_goes_and_says_so(glycast, parent):
    follower = glycast.add_user("follower")
    parent.post(f"{parent.child}/shares", json={"email": follower.user.email, "alerts": True})
    with notification_mock() as followers_phone:
        add_channel(glycast, follower, followers_phone)
        test = parent.post(f"{parent.child}/alerts/test").json()
        assert outcomes(parent, parent.child, test)["guardian"] == ["sending"]
        glycast.run_jobs()
        reached = {"patient": [], "guardian": ["delivered"], "follower": ["not_sent"]}
        assert outcomes(parent, parent.child, test) == reached

        parent.phone.status = 500
        test = parent.post(f"{parent.child}/alerts/test", json={"followers": True}).json()
        glycast.run_jobs()
    reached = {"patient": [], "guardian": ["failed"], "follower": ["delivered"]}
    assert outcomes(parent, parent.child, test) == reached
