import pytest

from glycast.domain.time import DAY, HOUR, format_time, parse_time
from tests.support.in_process import ME
from tests.support.traces import MARCH, day_with, share, spaced, span
from tests.support.uploads import upload

BANDS = ("very_low", "low", "in_range", "high", "very_high")


def get(client, route="report", **query):
    answer = client.get(f"{ME}/{route}", params=query)
    assert answer.status_code == 200, answer.text
    return answer.json()


def test_time_in_range_is_weighted_by_time_and_not_by_row(patient):
    upload(patient, spaced([100] * 720, minutes=1) + spaced([200] * 144, MARCH + 12 * HOUR))
    report = get(patient, **span(1))
    assert [report[name] for name in ("readings", "wear", "in_range", "mean")] == [
        864,
        100,
        50,
        150,
    ]


def test_limits_in_mmol_l_fall_in_the_same_bands_in_either_unit(patient):
    readings = [{"time": format_time(t), "value": v} for t, v in spaced([3.8, 3.9, 10.0, 10.1])]
    patient.post(f"{ME}/readings", json={"unit": "mmol/L", "readings": readings})
    for unit, mean in (("mg/dL", 125.21), ("mmol/L", 6.95)):
        report = get(patient, unit=unit, **span(1))
        [day] = get(patient, "report/days", unit=unit, **span(1))["days"]
        assert [report[b] for b in BANDS] == [day[b] for b in BANDS] == [0, 25, 50, 25, 0]
        assert report["mean"] == day["mean"] == pytest.approx(mean, abs=0.011)


def test_the_day_that_the_clocks_go_back_is_one_whole_day(glycast, set_clock):
    set_clock(parse_time("2026-12-01T00:00:00Z"))
    patient = glycast.add_user(timezone="America/New_York")
    upload(patient, spaced([120] * 300, parse_time("2026-11-01T04:00:00Z")))
    days = get(patient, "report/days", **{"from": "2026-10-31", "to": "2026-11-03"})["days"]
    assert [(day["date"], day["readings"], day["wear"]) for day in days] == [
        ("2026-10-31", 0, 0),
        ("2026-11-01", 300, 100),
        ("2026-11-02", 0, 0),
    ]
    assert [(line[0][0], line[-1][0]) for line in days[1]["traces"]] == [(0, 115), (60, 1435)]


@pytest.mark.slow
@pytest.mark.parametrize("query", [{}, {"from": "0002-01-01T00:00:00Z"}, {"from": "9998-01-01"}])
def test_a_period_without_readings_has_null_figures(patient, query):
    report = get(patient, **query)
    assert (report["readings"], report["sufficient"]) == (0, False)
    assert {report[name] for name in (*BANDS, "mean", "cv", "gmi", "gri")} == {None}
    assert get(patient, "report/comparison", **query)["change"]["mean"] is None
    assert {point["p50"] for point in get(patient, "report/agp", **query)["points"]} == {None}


def test_one_reading_has_a_mean_but_no_spread(patient):
    upload(patient, spaced([120]))
    report = get(patient, **span(1))
    assert (report["mean"], report["sd"], report["cv"], report["in_range"]) == (
        120,
        None,
        None,
        100,
    )


def test_enough_data_is_fourteen_days_and_seventy_percent_wear(patient):
    upload(patient, spaced(day_with() * 10, minutes=15))
    found = [get(patient, **span(days)) for days in (10, 14, 15)]
    assert [(r["wear"], r["sufficient"]) for r in found] == [
        (100, False),
        (71.43, True),
        (66.67, False),
    ]


def test_the_rest_of_today_is_not_missing_data(patient, set_clock):
    set_clock(MARCH + 13 * DAY + 6 * HOUR)
    upload(patient, spaced([120] * (13 * 96 + 24), minutes=15))
    report = get(patient)
    assert (report["days"], report["wear"], report["sufficient"]) == (14, 100, True)


def test_deleted_readings_and_meter_values_do_not_count(patient):
    upload(patient, spaced([100, 400, 100]))
    patient.delete(f"{ME}/readings/{MARCH + 300}")
    meter = {"time": format_time(MARCH + 60), "kind": "meter_glucose", "value": 50, "unit": "mg/dL"}
    assert patient.post(f"{ME}/events", json={"events": [meter]}).json()["accepted"] == 1
    assert get(patient, **span(1))["mean"] == 100


def test_each_group_is_held_to_its_own_goals(patient):
    upload(patient, spaced(day_with(at_65=0.75, at_160=6, at_200=3), minutes=15))

    def missed(**query):
        targets = get(patient, **span(1), **query)["targets"]
        return {goal["name"]: goal["percent"] for goal in targets["goals"] if not goal["met"]}

    assert missed() == {}
    assert missed(targets="older") == {"below_range": pytest.approx(3.125, abs=0.01)}
    patient.patch(ME, json={"diabetes_type": "gestational"})
    assert missed() == {"in_range": 62.5, "above_range": 37.5}
    assert get(patient, unit="mmol/L")["targets"]["range"] == [3.5, 7.8]
    patient.patch(ME, json={"targets": "standard"})
    assert missed() == {}


def test_a_period_is_compared_with_the_one_before_or_with_any_other(patient):
    upload(patient, spaced(day_with(100) + day_with(120) + day_with(120, at_200=6), minutes=15))
    third = span(1, MARCH + 2 * DAY)
    change = get(patient, "report/comparison", **third)["change"]
    assert (change["in_range"], change["mean"]) == (-25, 20)
    first = {"against_from": "2026-03-01", "against_to": "2026-03-02"}
    assert get(patient, "report/comparison", **third, **first)["change"]["mean"] == 40


def test_episodes_are_counted_and_listed(patient):
    upload(patient, spaced(day_with(at_45=0.5) + day_with(at_65=1), minutes=15))
    counted = get(patient, **span(14))["episodes"]["low"]
    assert counted == {"count": 2, "per_week": 7, "mean_minutes": 45, "mean_length": "45 min"}
    listed = get(patient, "report/episodes", unit="mmol/L", **span(14))["episodes"]
    assert [(e["kind"], e["end"], e["extreme"]) for e in listed] == [
        ("low", "2026-03-01T00:30:00Z", 2.5),
        ("very_low", "2026-03-01T00:30:00Z", 2.5),
        ("low", "2026-03-02T01:00:00Z", 3.61),
    ]


@pytest.mark.parametrize(
    ("route", "query", "cause"),
    [
        ("report", {"from": "2026-03-02", "to": "2026-03-01"}, "from: must not be after"),
        ("report", {"from": "2026-03-01T00:00:00"}, "from: needs a UTC offset"),
        ("report", {"to": "2026-02-30"}, "to: day is out of range"),
        ("report", {"from": "2026-03-01", "days": 7}, "days: give this or"),
        ("report/days", {"days": 367}, "at most 366 days"),
        ("report.csv", {"days": 3661}, "at most 3660 days"),
        ("report/comparison", {"against_to": "2026-03-01"}, "goes together"),
    ],
)
def test_a_period_that_makes_no_sense_is_refused_with_the_cause(patient, route, query, cause):
    answer = patient.get(f"{ME}/{route}", params=query)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


@pytest.mark.slow
def test_a_share_of_glucose_opens_the_reports_but_no_meals(glycast, patient):
    reader, stranger = glycast.add_user("clinician"), glycast.add_user("clinician")
    path = share(patient, reader, scope="glucose")
    of_glucose = ["report", "report.pdf", "report.csv", "readings.csv"]
    of_glucose += [f"report/{part}" for part in ("agp", "days", "episodes", "comparison")]
    expected = dict.fromkeys(of_glucose, 200)
    expected |= dict.fromkeys(("timeline", "timeline.csv", "meal-responses"), 403)
    assert {route: reader.get(f"{path}/{route}").status_code for route in expected} == expected
    assert {stranger.get(f"{path}/{route}").status_code for route in expected} == {404}
