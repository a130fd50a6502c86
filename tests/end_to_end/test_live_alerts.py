"""An alert's way from an upload to an open stream and a phone, across processes."""

import json

import pytest

from glycast.domain.time import HOUR, format_time, now
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock
from tests.support.servers import wait_for
from tests.support.uploads import ending_now, upload

pytestmark = pytest.mark.slow


def events(response):
    name = None
    for line in response.iter_lines():
        field, _, value = line.partition(": ")
        if field == "event":
            name = value
        elif field == "data":
            yield name, json.loads(value)


def next_named(stream, wanted):
    return next(data for name, data in stream if name == wanted)


@pytest.mark.parametrize("way", ["embedded", "at_scale"])
def test_an_alert_reaches_streams_and_channels_until_the_share_is_withdrawn(request, way):
    service = request.getfixturevalue(way)
    service.env["GLYCAST_NOTIFY_NETWORKS"] = "127.0.0.1/32"
    patient = service.start().add_user()
    follower = service.add_user("follower@example.org", "follower")
    share = patient.post(f"{ME}/shares", json={"email": "follower@example.org"}).json()
    address = f"/v1/patients/{patient.account['id']}/stream"
    with notification_mock() as phone, follower.stream("GET", address) as response:
        stream = events(response)
        assert "add a channel" in next_named(stream, "delivery")["warning"]
        before = next_named(stream, "changes")["sequence"]
        meal = {"time": format_time(now() - HOUR), "carbs_g": 30}
        patient.post(f"{ME}/meals", json={"meals": [meal]})
        assert next_named(stream, "changes")["sequence"] > before
        patient.post("/v1/channels", json={"url": phone.url})
        upload(patient, ending_now([70, 66, 62, 58, 55, 52, 49]))
        alert = next_named(stream, "alert")
        assert (alert["kind"], alert["value"]) == ("urgent_low", 49)
        assert len(next_named(stream, "forecast")["points"]) == 24
        wait_for(lambda: "Urgent low" in [message["title"] for message in phone.received])

        patient.post(f"{ME}/alerts/{alert['id']}/acknowledge")
        assert next_named(stream, "alert")["acknowledged_by"] == "patient@example.org"
        patient.delete(f"{ME}/shares/{share['id']}")
        patient.post(f"{ME}/alerts/test")
        assert "alert" not in [name for name, _ in stream]
