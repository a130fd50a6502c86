"""What a loop uploads comes back, on the native route and on those that watch faces use."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glycast.domain.time import DAY, HOUR, MINUTE, format_time
from glycast.formats.nightscout import device_status
from tests.api.nightscout.apps import NOW, post, sgv, treatment
from tests.support.in_process import ME
from tests.support.loop_uploads import aaps, loop, trio


def status_of(patient, query=""):
    return patient.get(f"{ME}/loop{query}").json()


def test_someone_without_a_loop_has_an_empty_status(patient, app):
    post(app, "devicestatus", {"device": "phone", "uploader": {"battery": 81}})
    empty = {"loop": None, "pump": None, "changes": [], "adjustments": []}
    assert status_of(patient) == empty | {"phone_battery_percent": 81}


@pytest.mark.parametrize(
    ("upload", "figures", "pump", "curves"),
    [
        (loop, ("Loop", 1.25, 18.4), (None, "50+ U", None, None), [None]),
        (trio, ("Trio", 2.4, 35), (8.35, None, 25, None), ["COB", "UAM", "IOB", "ZT"]),
        (aaps, ("AAPS", -0.35, 0), (112, None, None, 1.42), ["COB", "UAM", "IOB", "ZT"]),
    ],
)
def test_each_apps_own_figures_are_given(patient, app, upload, figures, pump, curves):
    post(app, "devicestatus", upload(NOW - 2 * MINUTE))
    status = status_of(patient)
    assert tuple(status["loop"][name] for name in ("app", "insulin_units", "carbs_g")) == figures
    assert (status["loop"]["state"], status["loop"]["failure"]) == ("running", None)
    assert [curve["name"] for curve in status["loop"]["predictions"]] == curves
    names = ("reservoir_units", "reservoir_text", "battery_percent", "battery_volts")
    assert tuple(status["pump"][name] for name in names) == pump


def test_a_prediction_comes_in_the_unit_asked_for(patient, app):
    post(app, "devicestatus", loop(NOW))
    (curve,) = status_of(patient, "?unit=mmol/L")["loop"]["predictions"]
    assert (curve["start"], curve["values"]) == (format_time(NOW), [6.99, 6.66, 5.99, 5.0])


@pytest.mark.slow
def test_a_loop_that_keeps_failing_has_stalled_and_shows_no_figures(patient, app, set_clock):
    post(app, "devicestatus", loop(NOW - 5 * MINUTE), loop(NOW, 9, "Pod not connected"))
    failing = status_of(patient)["loop"]
    assert (failing["state"], failing["insulin_units"]) == ("failing", 1.25)

    set_clock(NOW + DAY)
    times = range(NOW + MINUTE, NOW + DAY + 1, 2 * MINUTE)
    post(app, "devicestatus", *(loop(time, 9, "Pod not connected") for time in times))
    assert status_of(patient)["loop"] == {
        "app": "Loop",
        "state": "stalled",
        "last_run_at": format_time(NOW - 5 * MINUTE),
        "failure": "Pod not connected",
        "insulin_units": None,
        "carbs_g": None,
        "predictions": [],
    }
    assert app.get("/api/v2/properties/loop").json()["loop"]["display"]["code"] == "error"


@pytest.mark.slow
def test_an_app_that_uploads_without_looping_does_not_pass_for_running(patient, app):
    post(app, "devicestatus", aaps(NOW - HOUR), aaps(NOW, False, pump_heard_at=NOW - 50 * MINUTE))
    status = status_of(patient)
    assert (status["loop"]["state"], status["loop"]["insulin_units"]) == ("stalled", None)
    assert status["pump"]["time"] == format_time(NOW - 50 * MINUTE)


def test_an_old_decision_sent_again_does_not_pass_for_a_new_run(patient, app):
    post(app, "devicestatus", trio(NOW - HOUR) | {"created_at": format_time(NOW)})
    assert status_of(patient)["loop"]["state"] == "stalled"


def test_only_the_latest_decision_can_have_been_refused(patient, app):
    post(app, "devicestatus", trio(NOW - 5 * MINUTE, received=False))
    assert "pump did not take" in status_of(patient)["loop"]["failure"]
    post(app, "devicestatus", trio(NOW, enacted_at=NOW - 5 * MINUTE, received=False))
    run = status_of(patient)["loop"]
    assert (run["state"], run["carbs_g"]) == ("running", 31)


@pytest.mark.slow
def test_a_target_is_in_force_until_it_ends_or_is_cancelled(patient, app, set_clock):
    target = {"duration": 60, "targetTop": 160, "targetBottom": 140, "reason": "Activity"}
    post(app, "treatments", treatment(NOW - 10 * MINUTE, "Temporary Target", **target))
    (running,) = status_of(patient)["adjustments"]
    assert (running["end"], running["target_low"]) == (format_time(NOW + 50 * MINUTE), 140)
    set_clock(NOW + 50 * MINUTE)
    assert status_of(patient)["adjustments"] == []
    set_clock(NOW)
    post(app, "treatments", treatment(NOW + 30, "Temporary Target", duration=0))
    assert status_of(patient)["adjustments"] == []


@pytest.fixture
def looping(app):
    post(app, "entries", sgv(NOW - 300, 108), sgv(NOW, 99, direction="FortyFiveDown"))
    post(app, "devicestatus", trio(NOW))
    profile = {"Home": {"basal": [{"time": "00:00", "value": 0.8}], "timezone": "UTC"}}
    post(app, "profile", {"defaultProfile": "Home", "store": profile, "mills": (NOW - DAY) * 1000})
    post(
        app,
        "treatments",
        treatment(NOW - 5 * DAY, "Site Change"),
        treatment(NOW - 49 * HOUR - 20 * MINUTE, "Site Change"),
        treatment(NOW - 30 * HOUR, "Sensor Start"),
        treatment(NOW - 7 * HOUR, "Meal Bolus", carbs=20, insulin=2),
        treatment(NOW - HOUR, "Meal Bolus", carbs=45, insulin=4.5),
        treatment(NOW - 40 * MINUTE, "Temp Basal", absolute=1.5, duration=30),
        treatment(NOW - 30 * MINUTE, "Temp Basal", absolute=0, duration=10),
        treatment(NOW - 600, "Temporary Target", duration=30, targetTop=150, targetBottom=150),
    )
    return app


@pytest.mark.slow
def test_properties_have_nightscouts_names(looping):
    shown = looping.get("/api/v2/properties/iob,cob,cage,sage,iage,pump,openaps").json()
    assert set(shown) == {"iob", "cob", "cage", "sage", "iage", "pump", "openaps"}
    assert (shown["iob"]["display"], shown["iob"]["source"]) == ("2.40", "OpenAPS")
    assert (shown["cob"]["display"], shown["cob"]["displayLine"]) == (35, "COB: 35g")
    site = [shown["cage"][name] for name in ("age", "days", "hours", "minFractions", "level")]
    assert site == [49, 2, 1, 20, 1]
    assert shown["sage"][shown["sage"]["min"]]["display"] == "1d6h"
    assert shown["iage"]["found"] is False
    assert shown["pump"]["pump"]["reservoir"] == shown["pump"]["data"]["reservoir"]["value"] == 8.35
    assert shown["pump"]["data"]["battery"]["level"] == 1
    assert shown["openaps"]["status"]["code"] == "enacted"
    assert shown["openaps"]["lastPredBGs"]["IOB"][:2] == [140, 137]


def test_pebble_gives_the_reading_and_what_is_on_board(looping):
    newest = {"trend": 5, "direction": "FortyFiveDown", "datetime": NOW * 1000}
    newest |= {"iob": "2.40", "cob": 35, "battery": "72"}
    assert looping.get("/pebble").json() == {
        "status": [{"now": NOW * 1000}],
        "bgs": [newest | {"sgv": "99", "bgdelta": -9}],
        "cals": [],
    }
    first, second = looping.get("/pebble?units=mmol&count=2").json()["bgs"]
    assert (first["sgv"], first["bgdelta"], second["sgv"]) == ("5.5", "-0.5", "6.0")
    assert looping.get("/pebble?count=many").status_code == 400
    assert looping.get("/pebble", headers={"api-secret": ""}).status_code == 401


def test_the_summary_covers_the_hours_asked_for(looping):
    summary = looping.get("/api/v2/summary").json()
    assert [one["sgv"] for one in summary["sgvs"]] == [108, 99]
    assert summary["treatments"] == {
        "treatments": [{"mills": (NOW - HOUR) * 1000, "carbs": 45, "insulin": 4.5}],
        "tempBasals": [
            {"start": (NOW - 2400) * 1000, "duration": 600, "absolute": 1.5},
            {"start": (NOW - 1800) * 1000, "duration": 600, "absolute": 0},
        ],
        "targets": [
            {"targetTop": 150, "targetBottom": 150, "duration": 1800, "mills": (NOW - 600) * 1000}
        ],
    }
    assert summary["profile"]["basal"][0]["value"] == 0.8
    ages = {"cage": 49, "sage": 30, "iage": None, "bage": None}
    assert summary["state"] == {"iob": 2.4, "cob": 35, "battery": 72, **ages}
    assert len(looping.get("/api/v2/summary?hours=8").json()["treatments"]["treatments"]) == 2


_ANYTHING = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=1), inner),
    max_leaves=3,
)


@given(st.sampled_from([loop, trio, aaps]), _ANYTHING, st.randoms(use_true_random=False))
def test_a_status_with_any_field_spoilt_gives_no_absurd_figure(upload, junk, random):
    status = inner = upload(NOW)
    while isinstance(inner[name := random.choice(list(inner))], dict) and random.random() < 0.8:
        inner = inner[name]
    inner[name] = junk
    if run := device_status.read_run(status, NOW):
        assert run.time <= NOW and -100 <= (run.insulin_units or 0) <= 300
        assert all(abs(value) < 2000 for curve in run.predictions for value in curve.mg_dl)
    if pump := device_status.read_pump(status, NOW):
        assert pump.time <= NOW and 0 <= (pump.battery_percent or 0) <= 100
