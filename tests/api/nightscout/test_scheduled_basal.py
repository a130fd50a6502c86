"""The basal between temporary rates. `T` is 10:00 UTC on 1 March, and it is now 12:00."""

import random

import numpy as np
import pytest

from examples import phone_client
from glycast.domain.time import DAY, HOUR, MINUTE, format_time, parse_time
from glycast.models.forecast.forecaster import general_model
from glycast.models.forecast.inputs import build_inputs
from glycast.services.timeline.records import load_record
from tests.api.nightscout.apps import (
    NOW,
    V1,
    V3,
    T,
    history,
    new_app,
    on_timeline,
    post,
    served,
    sgv,
    treatment,
)
from tests.support.in_process import ME

LOOP = "loop://iPhone"


def profile(time=T - DAY, zone="ETC/GMT+5", app="Loop", rates=None):
    """Five hours west of UTC, the rate steps up at 10:30 UTC."""
    rates = rates or {"00:00": 0.8, "05:30": 1.1}
    basal = [{"time": clock, "value": rate} for clock, rate in rates.items()]
    store = {"Default": {"timezone": zone, "basal": basal}}
    return {
        "startDate": format_time(time),
        "enteredBy": app,
        "defaultProfile": "Default",
        "store": store,
    }


def status(minute, device=LOOP, **pump):
    time = format_time(T + minute * MINUTE)
    return {"created_at": time, "device": device, "pump": {"clock": time, **pump}}


def of_aaps(minute, rate):
    return status(minute, "openaps://Pixel", extended={"BaseBasalRate": rate})


def temp(minute, rate, minutes, app=LOOP):
    return treatment(
        T + minute * MINUTE, "Temp Basal", absolute=rate, duration=minutes, enteredBy=app
    )


def rates(patient):
    """Minutes after `T`, units an hour, and minutes that it lasts."""
    doses = patient.get(f"{ME}/doses").json()["doses"]
    return [
        ((parse_time(d["time"]) - T) / MINUTE, d["units_per_hour"], d.get("duration_minutes"))
        for d in doses
        if d["kind"] == "basal_rate"
    ]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_schedule_fills_the_gaps_in_whatever_order_documents_come(app, patient, seed):
    sent = [("devicestatus", status(minute)) for minute in range(0, 61, 10)]
    sent += [("profile", profile()), ("profile", profile(T + 70 * MINUTE, rates={"00:00": 2}))]
    sent += [("treatments", one) for one in (temp(10, 0, 15), temp(40, 3, 30), temp(50, 0, 0))]
    random.Random(seed).shuffle(sent)
    for collection, document in sent:
        post(app, collection, document)
    assert rates(patient) == [
        *[(0, 0.8, 10), (10, 0, 15), (25, 0.8, 5), (30, 1.1, 10), (40, 3, 30), (50, 0, 0)],
        # It ends half an hour after the pump was last heard.
        *[(50, 1.1, 10), (60, 1.1, 10), (70, 2, 20)],
    ]


@pytest.mark.slow
def test_the_phone_the_server_and_the_timeline_have_the_same_basal(db, app, patient):
    post(app, "profile", profile())
    post(app, "devicestatus", *(status(minute) for minute in range(0, 120, 5)))
    post(app, "treatments", temp(60, 0, 20), temp(90, 0, 0), temp(105, 2.5, 10))
    post(app, "entries", *(sgv(T + 300 * n, 100) for n in range(25)))
    expected = [0] * 47 + [0.8] * 6 + [1.1] * 6 + [0] * 4 + [1.1] * 5 + [2.5] * 2 + [1.1] * 2

    with db.read() as connection:
        record = load_record(connection, patient.user, NOW - 6 * HOUR, NOW + 1)
    assert build_inputs(record, np.array([24]))["basal"][0] == pytest.approx(expected)
    lists = [patient.get(f"{ME}/{kind}").json()[kind] for kind in ("readings", "meals", "doses")]
    _, inputs = phone_client.build_inputs(general_model().manifest, *lists, "UTC", format_time(NOW))
    assert inputs["basal"] == expected
    drawn = patient.get(f"{ME}/timeline", params={"from": format_time(T), "to": format_time(NOW)})
    assert [d["units_per_hour"] for d in drawn.json()["doses"]] == [
        0.8,
        1.1,
        0,
        1.1,
        0,
        1.1,
        2.5,
        1.1,
    ]


@pytest.mark.parametrize(
    ("zone", "clock"),
    [
        ("ETC/GMT-1", "11:15"),
        ("GMT+0530", "15:45"),
        ("GMT-0330", "06:45"),
        ("Australia/Sydney", "21:15"),
    ],
)
def test_the_schedule_runs_in_its_own_zone(app, patient, zone, clock):
    post(app, "profile", profile(zone=zone, app="Trio", rates={"00:00": 0.5, clock: 0.7}))
    post(app, "devicestatus", status(0, "Trio"))
    assert rates(patient) == [(0, 0.5, 15), (15, 0.7, 15)]


@pytest.mark.slow
def test_aaps_is_taken_at_its_pumps_own_rate_through_a_profile_switch(app, patient):
    post(app, "profile", profile(app=None))
    for sent in (of_aaps(0, 0.9), of_aaps(5, 0.9), of_aaps(10, 1.35)):
        assert app.post(f"{V3}/devicestatus", json=sent).status_code == 201
    assert rates(patient) == [(0, 0.9, 10), (10, 1.35, 30)]


def test_a_suspension_stops_the_schedule_until_the_pump_resumes(app, patient):
    post(app, "profile", profile(app="Trio", rates={"00:00": 1}))
    post(app, "devicestatus", status(0, "Trio"), status(25, "Trio"))
    post(app, "treatments", treatment(T + 10 * MINUTE, "Note", notes="PumpSuspend"))
    assert rates(patient) == [(0, 1, 10), (10, 0, None)]
    post(app, "treatments", treatment(T + 20 * MINUTE, "Note", notes="PumpResume"))
    post(app, "devicestatus", status(40, "Trio", status={"suspended": True}))
    assert rates(patient) == [(0, 1, 10), (10, 0, None), (20, 0, 0), (20, 1, 20)]


def test_a_loops_treatments_vouch_for_its_pump_where_statuses_were_not_kept(app, patient):
    post(app, "profile", profile())
    post(app, "treatments", temp(0, 2, 10))
    assert rates(patient) == [(0, 2, 10), (10, 0.8, 20)]


@pytest.mark.parametrize(
    ("schedule", "statuses", "treatments"),
    [
        (profile(), [], []),
        (profile(), [status(0) | {"pump": None}], []),
        (profile(), [status(0, suspended=True)], []),
        (profile(), [status(0, "connect://paradigm")], []),
        (profile(), [status(0, pumpID="Unknown")], []),
        (profile(), [status(0)], [treatment(T - 25 * HOUR, insulin=20, insulinType="Lantus")]),
        (profile(), [of_aaps(0, 1) | {"configuration": {"pump": "MDI"}}, of_aaps(55, 1)], []),
        (profile(app="a person"), [status(0)], []),
        (profile(NOW), [status(0)], []),
        (profile(zone="../Nowhere"), [status(0)], []),
        (profile(zone="Etc"), [status(0)], []),
        (profile(zone=None), [status(0)], []),
        (profile(rates={"00:00": 800}), [status(0)], []),
        (profile(rates={"noon": 1}), [status(0)], []),
        (profile() | {"store": []}, [status(0), of_aaps(5, "nan"), of_aaps(9, [])], []),
    ],
)
def test_none_is_claimed_without_a_real_pump_and_its_schedule(
    app, patient, schedule, statuses, treatments
):
    post(app, "profile", schedule)
    post(app, "devicestatus", status(-999, "xDrip"), *statuses)
    post(app, "treatments", treatment(T, carbs=10), *treatments)
    assert rates(patient) == []


def test_no_app_is_given_it_and_it_hides_no_temporary_basal(glycast, app, patient):
    post(app, "profile", profile())
    post(app, "devicestatus", status(0))
    opted_in = new_app(glycast, patient, share_treatments=True)
    assert rates(patient) == [(0, 0.8, 30)]
    assert served(opted_in, "treatments", "_id") == history(opted_in, "treatments")[0] == []
    post(app, "treatments", temp(0.5, 0.8, 60))
    assert served(opted_in, "treatments", "duration") == [60]
    assert rates(patient) == [(0, 0.8, 0.5), (0.5, 0.8, 60)]


@pytest.mark.slow
def test_it_follows_an_apps_deletions_and_keeps_the_patients(app, patient):
    post(app, "profile", profile(rates={"00:00": 1}))
    [heard, _] = post(app, "devicestatus", status(0), status(60))
    [zero] = post(app, "treatments", temp(10, 0, 10, "careportal"))
    app.delete(f"{V1}/treatments/{zero['_id']}")
    assert rates(patient) == [(0, 1, 30), (60, 1, 30)]
    patient.delete(f"{ME}/doses/{on_timeline(patient, 'doses', 'id')[1]}")
    app.delete(f"{V1}/devicestatus/{heard['_id']}")
    assert rates(patient) == []
