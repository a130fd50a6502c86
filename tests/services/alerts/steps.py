"""What the tests of alerts do again and again."""

import pytest

from glycast.domain.jobs import Queue
from glycast.domain.time import format_time, now, parse_time
from tests.support.in_process import ME

NOON = parse_time("2026-03-01T12:00:00Z")
# For tests whose queries other tests run on both databases.
ON_SQLITE = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


def add_channel(glycast, client, mock, **query):
    assert client.post("/v1/channels", json={"url": mock.url}, params=query).status_code == 201
    glycast.run_jobs()
    assert heard(mock) == ["Test alert"]


def send(glycast, client, value, seconds_ahead=0, sensor=None, path=ME):
    """One reading, judged and told."""
    reading = {"time": format_time(now() + seconds_ahead), "value": value, "sensor": sensor}
    client.post(f"{path}/readings", json={"unit": "mg/dL", "readings": [reading]})
    glycast.run_jobs([Queue.ALERTS, Queue.NOTIFICATIONS])


def heard(mock):
    titles = [message["title"] for message in mock.received]
    mock.received.clear()
    return titles


def alerts(client, path=ME):
    return client.get(f"{path}/alerts").json()["alerts"]


def set_rule(client, kind, unit="mg/dL", **rule):
    return client.put(f"{ME}/alert-rules", json={"unit": unit, "rules": {kind: rule}})
