"""Each day's carbs and insulin."""

import pytest

from glycast.domain.time import DAY, HOUR, format_time, parse_time
from tests.api.native.reports.test_report_files import rows_of, text_of
from tests.support.in_process import ME
from tests.support.traces import MARCH, day_with, share, spaced, span
from tests.support.uploads import upload

AMOUNTS = ("carbs_g", "bolus_units", "basal_units")


def log(client, name, *entries):
    timed = [{"time": format_time(time), **fields} for time, fields in entries]
    assert client.post(f"{ME}/{name}", json={name: timed}).json()["accepted"] == len(entries)


def rate(per_hour, **more):
    return {"kind": "basal_rate", "units_per_hour": per_hour, **more}


def amounts_of(days):
    return [tuple(day[name] for name in AMOUNTS) for day in days]


@pytest.fixture
def pen_user(patient):
    """Two days with entries, and between them one with none."""
    upload(patient, spaced(day_with() * 3, minutes=15))
    for start, grams in ((MARCH, 40), (MARCH + 2 * DAY, 90)):
        log(patient, "meals", (start, {"carbs_g": grams}), (start + DAY - 1, {"carbs_g": 10}))
        bolus, basal = {"kind": "bolus", "units": grams / 10}, {"kind": "long_acting", "units": 18}
        log(patient, "doses", (start + HOUR, bolus), (start + 22 * HOUR, basal))
    return patient


@pytest.mark.slow
def test_a_day_with_nothing_logged_is_unknown_and_not_a_fast(pen_user):
    totals = pen_user.get(f"{ME}/report/totals", params=span(3)).json()
    days = pen_user.get(f"{ME}/report/days", params=span(3)).json()["days"]
    assert (
        amounts_of(days) == amounts_of(totals["days"]) == [(50, 4, 18), (None,) * 3, (100, 9, 18)]
    )
    assert amounts_of([totals["average"], totals["total"]]) == [(75, 6.5, 18), (150, 13, 36)]
    assert [row["carbs_g"] for row in rows_of(pen_user, f"{ME}/report.csv", **span(3))] == [
        "50.0",
        "",
        "100.0",
    ]
    assert "Carbs 75 g (2 days) · Bolus 6.5 units (2 days)" in text_of(pen_user)


@pytest.mark.slow
def test_a_share_of_glucose_alone_shows_no_amounts(glycast, pen_user):
    reader = glycast.add_user("clinician")
    path = share(pen_user, reader, scope="glucose")
    days = reader.get(f"{path}/report/days", params=span(3)).json()["days"]
    assert set(amounts_of(days)) == {(None,) * 3}
    assert {row["carbs_g"] for row in rows_of(reader, f"{path}/report.csv", **span(3))} == {""}
    assert "Carbs" not in text_of(reader, path)
    assert reader.get(f"{path}/report/totals").status_code == 403


@pytest.mark.slow
def test_a_pumps_rates_are_cut_at_midnight_and_a_gap_in_them_is_told(patient):
    # 1 U/h for six hours of the first day, 2 U/h for twelve, and then nothing is known for six.
    log(
        patient, "doses", (MARCH - HOUR, rate(1)), (MARCH + 6 * HOUR, rate(2, duration_minutes=720))
    )
    log(patient, "doses", (MARCH + DAY, rate(0.5)))
    totals = patient.get(f"{ME}/report/totals", params=span(2)).json()
    days = [(day["basal_units"], day["basal_unknown_hours"]) for day in totals["days"]]
    assert days == [(30, 6), (12, 0)]
    assert (totals["average"]["basal_units"], totals["average"]["days"]["basal_units"]) == (12, 1)


def test_today_counts_only_what_has_been_delivered_and_stays_out_of_the_average(patient, set_clock):
    set_clock(MARCH + DAY + 6 * HOUR)
    log(patient, "doses", (MARCH, rate(1)), (MARCH + DAY, rate(1)))
    totals = patient.get(f"{ME}/report/totals?days=2").json()
    assert [day["basal_units"] for day in totals["days"]] == [24, 6]
    assert totals["average"]["basal_units"] == 24


def test_the_day_that_the_clocks_go_back_has_25_hours_of_basal(glycast, set_clock):
    set_clock(parse_time("2026-12-01T00:00:00Z"))
    patient, start = (
        glycast.add_user(timezone="America/New_York"),
        parse_time("2026-11-01T04:00:00Z"),
    )
    log(patient, "doses", (start, rate(1)), (start + 20 * HOUR, rate(1)))
    [day] = patient.get(f"{ME}/report/totals?from=2026-11-01&to=2026-11-02").json()["days"]
    assert day["basal_units"] == 25
