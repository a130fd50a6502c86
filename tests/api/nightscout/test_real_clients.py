"""Clients that were written for Nightscout, over a real socket."""

import asyncio
import queue
from contextlib import contextmanager

import py_nightscout
import pytest
import socketio

from glycast.domain.time import format_time, now
from tests.api.nightscout.apps import V3, new_app, on_timeline, post, sgv, treatment
from tests.support.in_process import ME
from tests.support.served import served_on_loopback


@pytest.fixture
def url(glycast):
    with served_on_loopback(glycast.app) as address:
        yield address


@pytest.fixture
def app(glycast, patient):
    return new_app(glycast, patient)


@contextmanager
def subscribed(url, namespace, token, transport="websocket"):
    """The server's answer, the client, and a function that waits for its next event."""
    client, events = socketio.Client(reconnection=False), queue.Queue()
    client.on("*", lambda name, body: events.put((name, body)), namespace)
    client.on("disconnect", lambda *_: events.put(("disconnect", None)), namespace)
    client.connect(url, namespaces=[namespace], transports=[transport], wait_timeout=30)
    try:
        asked = {"accessToken": token, "collections": ["entries", "treatments", "foods"]}
        yield client.call("subscribe", asked, namespace), client, lambda: events.get(timeout=30)
    finally:
        client.disconnect()


@pytest.mark.slow
def test_an_independent_client_reads_every_collection(url, app, patient):
    time, hours = now() - 600, [{"time": "00:00", "value": 1.5, "timeAsSeconds": 0}]
    schedules = dict.fromkeys(("basal", "sens", "carbratio", "target_low", "target_high"), hours)
    store = {"Default": {"dia": 6, "timezone": "Europe/Oslo", **schedules}}
    post(app, "entries", sgv(time, 104, direction="Flat", delta=-2))
    native = {"unit": "mg/dL", "readings": [{"time": format_time(time + 300), "value": 111}]}
    patient.post(f"{ME}/readings", json=native)
    post(app, "treatments", treatment(time, "Correction Bolus", insulin=2.5))
    post(app, "devicestatus", {"device": "phone", "uploader": {"battery": 81}})
    post(
        app,
        "profile",
        {"defaultProfile": "Default", "startDate": format_time(time), "store": store},
    )

    async def read():
        api = py_nightscout.Api(url, api_secret=app.issued["secret"])
        calls = (api.get_server_status, api.get_sgvs, api.get_treatments, api.get_devices_status)
        return [await call() for call in (*calls, api.get_profiles)]

    status, readings, [bolus], [device], profiles = asyncio.run(read())
    assert (status.status, bolus.insulin, device.uploader.battery) == ("ok", 2.5, 81)
    assert [(one.date.timestamp(), one.sgv) for one in readings] == [(time + 300, 111), (time, 104)]
    assert [(one.delta, one.direction) for one in readings] == [(7, "FortyFiveUp"), (-2, "Flat")]
    [definition] = profiles.profile_definitions
    assert definition.get_default_profile().dia == 6


@pytest.mark.slow
@pytest.mark.parametrize("transport", ["polling", "websocket"])
def test_aaps_hears_of_its_patients_documents_and_of_nothing_else(
    url, app, glycast, patient, transport
):
    time = now() - 600
    with subscribed(url, "/storage", app.issued["secret"], transport) as (answer, _, heard):
        assert answer == {"success": True, "collections": ["entries", "treatments"]}
        post(new_app(glycast, glycast.add_user()), "treatments", treatment(time, carbs=77))
        patient.post(f"{ME}/meals", json={"meals": [{"time": format_time(time), "carbs_g": 88}]})
        [meal] = post(app, "treatments", treatment(time, carbs=30))
        name, body = heard()
        assert (name, body["colName"], body["doc"]["carbs"]) == ("create", "treatments", 30)
        app.patch(f"{V3}/treatments/{meal['_id']}", json={"carbs": 35})
        name, changed = heard()
        assert (name, changed["doc"]["carbs"]) == ("update", 35)
        assert changed["doc"]["srvModified"] > body["doc"]["srvModified"]
        app.delete(f"{V3}/treatments/{meal['_id']}")
        assert heard() == ("delete", {"colName": "treatments", "identifier": meal["_id"]})
        patient.delete(f"{ME}/uploaders/{app.issued['id']}")
        post(new_app(glycast, patient), "entries", sgv(time, 100))
        assert heard() == ("disconnect", None)


def test_a_socket_without_a_token_is_refused(url):
    for namespace, token in (("/storage", "wrong"), ("/alarm", None)):
        with subscribed(url, namespace, token) as (answer, _, _):
            assert answer["success"] is False


def test_aaps_s_old_client_is_told_that_it_cannot_write(url, app):
    with socketio.SimpleClient() as client:
        client.connect(url, transports=["websocket"], wait_timeout=30)
        answer = client.call("authorize", {"secret": app.headers["api-secret"], "history": 24})
    assert answer == {"read": False, "write": False, "write_treatment": False}


@pytest.mark.slow
def test_aaps_hears_an_alarm_and_can_snooze_it(url, app, glycast, patient):
    with subscribed(url, "/alarm", app.issued["secret"]) as (_, client, heard):
        post(app, "entries", sgv(now(), 45))
        glycast.run_jobs()
        name, alarm = heard()
        assert (name, alarm["level"], alarm["eventName"]) == ("urgent_alarm", 2, "low")
        client.emit("ack", (2, alarm["group"], 3_600_000), "/alarm")
        while heard()[0] != "clear_alarm":
            pass
    assert any(on_timeline(patient, "alerts", "acknowledged_at"))
