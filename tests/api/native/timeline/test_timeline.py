import pytest

from glycast.api.native.timeline.overview import Timeline
from glycast.domain.forecast import Forecast, ModelKind
from glycast.domain.time import DAY, HOUR, format_time
from glycast.storage.forecasts import forecasts
from glycast.storage.forecasts.forecasts import RecordedForecast
from tests.support.in_process import ME
from tests.support.traces import MARCH, spaced, span
from tests.support.uploads import ending_now, upload


def timeline(client, **query):
    answer = client.get(f"{ME}/timeline", params=query)
    assert answer.status_code == 200, answer.text
    return answer.json()


def add(client, path, items, key=None):
    assert client.post(f"{ME}/{path}", json={key or path: items}).json()["accepted"] == len(items)


def rate(time, per_hour, **more):
    return {"time": format_time(time), "kind": "basal_rate", "units_per_hour": per_hour, **more}


def test_every_kind_of_entry_is_shown_as_its_own_list_shows_it(patient):
    at = format_time(MARCH + HOUR)
    upload(patient, spaced([90, 180]))
    add(patient, "meals", [{"time": at, "carbs_g": 40}, {"id": "gone", "time": at, "carbs_g": 9}])
    patient.delete(f"{ME}/meals/gone")
    add(patient, "doses", [{"time": at, "kind": "bolus", "units": 4}, rate(MARCH + 60, 0.8)])
    add(patient, "activity", [{"time": at, "seconds": 60, "steps": 80}], "epochs")
    add(patient, "sleep", [{"start": format_time(MARCH), "end": at}], "periods")
    add(patient, "events", [{"time": at, "kind": "meter_glucose", "value": 90, "unit": "mg/dL"}])
    found = timeline(patient, unit="mmol/L", **span(1))
    assert found.keys() == {field.alias or name for name, field in Timeline.model_fields.items()}
    assert found["readings"] == [
        {"time": "2026-03-01T00:00:00Z", "value": 5.0},
        {"time": "2026-03-01T00:05:00Z", "value": 9.99},
    ]
    lists = {"meals": "meals", "doses": "doses", "activity": "epochs", "sleep": "periods"}
    for path, key in (lists | {"events": "events"}).items():
        listed = patient.get(f"{ME}/{path}?unit=mmol/L").json()[key]
        assert found[path] == [{name: one[name] for name in found[path][0]} for one in listed] != []


def test_the_last_day_has_its_alerts_and_forecasts(glycast, patient):
    upload(patient, ending_now([120] * 30 + [100, 80, 65, 50, 45]))
    glycast.run_jobs()
    found = timeline(patient)
    assert found["alerts"] == patient.get(f"{ME}/alerts").json()["alerts"] != []
    assert found["forecasts"][-1]["based_on"] == found["readings"][-1]["time"]
    assert len(found["forecasts"][-1]["points"]) == 24


def test_many_forecasts_are_thinned_to_the_served_models(glycast, patient):
    def made(time, kind):
        forecast = Forecast(time, [100] * 24, [90] * 24, [110] * 24, 0.1, False)
        is_missing = kind is ModelKind.PERSONAL and time < MARCH + DAY / 2
        return RecordedForecast(time, kind, 1, None if is_missing else forecast)

    with glycast.db.write() as connection:
        rows = [made(time, kind) for time in range(MARCH, MARCH + DAY, 300) for kind in ModelKind]
        forecasts.insert(connection, patient.user.key, rows)
    found = timeline(patient, **span(1))["forecasts"]
    assert [one["model"]["kind"] for one in found] == ["general"] * 6 + ["personal"] * 6
    assert found[-1]["based_on"] == "2026-03-01T23:55:00Z"


def test_thinning_hides_no_low_no_high_and_no_gap(patient):
    values = [120] * 3000
    values[777], values[778], values[2001], values[1500:1510] = 41, 399, 66, [None] * 10
    upload(patient, spaced(values))
    found = timeline(patient, max_points=100, **{"from": "1990-01-01T00:00:00Z"})
    assert (found["thinned"], len(found["readings"]) <= 100) == (["readings"], True)
    unusual = [(r["time"], r["value"]) for r in found["readings"] if r["value"] != 120]
    assert unusual == [(format_time(MARCH + 300 * i), values[i]) for i in (777, 778, 2001)]
    gap = {"start": format_time(MARCH + 300 * 1499), "end": format_time(MARCH + 300 * 1510)}
    assert found["gaps"] == [gap]


@pytest.mark.slow
def test_thinning_keeps_every_step_and_all_the_basal_insulin(patient):
    times = range(MARCH, MARCH + DAY, 300)
    epochs = [{"time": format_time(time), "seconds": 300, "steps": 10} for time in times]
    add(patient, "activity", epochs, "epochs")
    add(patient, "doses", [rate(time, index % 2 * 2) for index, time in enumerate(times)])
    found = timeline(patient, max_points=100, **span(1))
    assert found["thinned"] == ["doses", "activity"]
    assert max(len(found["doses"]), len(found["activity"])) <= 10
    assert sum(epoch["steps"] for epoch in found["activity"]) == 2880
    assert sum(epoch["seconds"] for epoch in found["activity"]) == DAY
    units = sum(dose["units_per_hour"] * dose["duration_minutes"] / 60 for dose in found["doses"])
    assert units == pytest.approx(24, abs=0.05)


def test_what_began_earlier_shows_only_if_it_is_still_going_on(patient):
    add(patient, "doses", [rate(MARCH - 3 * HOUR, 1), rate(MARCH - HOUR, 2, duration_minutes=90)])
    night = {"start": format_time(MARCH - HOUR), "end": format_time(MARCH + HOUR)}
    add(patient, "sleep", [night], "periods")
    at_midnight, later = (timeline(patient, **span(1, MARCH + h * HOUR)) for h in (0, 1))
    assert [dose["units_per_hour"] for dose in at_midnight["doses"]] == [2]
    assert (len(at_midnight["sleep"]), later["sleep"], later["doses"]) == (1, [], [])


def test_each_basal_rate_is_given_for_as_long_as_it_has_held(patient, set_clock):
    set_clock(MARCH + 5 * HOUR)
    rates = [rate(MARCH, 1), rate(MARCH + HOUR, 2, duration_minutes=30), rate(MARCH + 3 * HOUR, 3)]
    add(patient, "doses", rates)
    held = timeline(patient, **span(1))["basal"]
    assert [(one["start"][11:16], one["end"][11:16], one["units_per_hour"]) for one in held] == [
        ("00:00", "01:00", 1),
        ("01:00", "01:30", 2),
        ("03:00", "05:00", 3),
    ]


def test_an_override_lasts_until_it_is_ended_and_shows_from_before_the_span(patient):
    def event(hours, kind, **more):
        return {"time": format_time(MARCH + hours * HOUR), "kind": kind, **more}

    override = [event(-30, "override", text="Ill"), event(2, "override", duration_minutes=0)]
    workouts = [
        event(-2, "exercise", duration_minutes=60),
        event(5, "exercise", duration_minutes=45),
    ]
    add(patient, "events", override + workouts)
    found = timeline(patient, **span(1))
    assert [(one["kind"], one["end"][11:16]) for one in found["lasting"]] == [
        ("override", "02:00"),
        ("exercise", "05:45"),
    ]
    assert len(found["events"]) == 2
