"""Patterns, in the API and in the weekly message."""

import numpy as np
import pytest

from glycast.domain.time import DAY, HOUR, MINUTE, format_time
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock
from tests.support.traces import MARCH, share, spaced, span
from tests.support.uploads import upload

FIVE_DAYS = (1, 4, 6, 9, 12)
# On five days, and at hours that have nothing in common.
SCATTERED = [
    MARCH + day * DAY + hour * HOUR
    for day, hour in zip(FIVE_DAYS, (8, 18, 11, 15, 20), strict=True)
]


def wear(patient, *episodes):
    """A steady fortnight but for an hour at each (start, mg/dL)."""
    values = np.full(14 * 96, 120)
    for start, mg_dl in episodes:
        values[(start - MARCH) // 900 :][:4] = mg_dl
    upload(patient, spaced(values.tolist(), minutes=15))


def found(client, path=ME, **query):
    return client.get(f"{path}/report/patterns", params=span(14) | query).json()["patterns"]


def post(patient, route, name, times, **fields):
    entries = [{"time": format_time(time), **fields} for time in times]
    assert patient.post(f"{ME}/{route}", json={name: entries}).json()["accepted"] == len(entries)


def test_lows_at_one_time_of_night_are_told_with_their_days(patient):
    wear(patient, *((MARCH + day * DAY + 3 * HOUR, 60) for day in FIVE_DAYS))
    [pattern] = found(patient, unit="mmol/L")
    assert pattern["title"] == "Lows at night"
    assert pattern["text"].startswith("On 5 of 14 days, glucose was under 3.")
    assert "mmol/L between 03:" in pattern["text"]
    assert pattern["days"] == [f"2026-03-{day + 1:02}" for day in FIVE_DAYS]


def test_the_same_lows_at_scattered_times_are_no_pattern(patient):
    wear(patient, *((time, 60) for time in SCATTERED))
    assert found(patient) == []


@pytest.mark.slow
def test_lows_after_corrections_need_a_share_of_more_than_glucose(glycast, patient):
    wear(patient, *((time + 2 * HOUR, 60) for time in SCATTERED))
    post(patient, "doses", "doses", SCATTERED, kind="bolus", units=2)
    post(patient, "meals", "meals", [MARCH], carbs_g=30)
    assert [one["title"] for one in found(patient)] == ["Lows after insulin taken without carbs"]
    reader = glycast.add_user("clinician")
    assert found(reader, share(patient, reader, scope="glucose")) == []


def test_lows_after_exercise(patient):
    wear(patient, *((time + 2 * HOUR, 60) for time in SCATTERED))
    post(patient, "activity", "epochs", SCATTERED, seconds=90 * MINUTE, steps=9000)
    assert [one["title"] for one in found(patient)] == ["Lows after exercise"]


def test_a_meal_that_always_runs_high_is_named(patient):
    wear(patient, *((time + HOUR, 280) for time in SCATTERED))
    post(patient, "meals", "meals", SCATTERED, carbs_g=80, description="Pizza")
    assert "Highs after “Pizza”" in [one["title"] for one in found(patient)]


@pytest.mark.slow
def test_rebounds(patient):
    wear(
        patient,
        *((t + after, mg_dl) for t in SCATTERED for after, mg_dl in ((0, 55), (2 * HOUR, 260))),
    )
    assert [one["title"] for one in found(patient)] == ["Rebounds after lows"]


@pytest.mark.slow
def test_the_week_is_sent_once_each_monday_to_those_who_ask(glycast, patient, set_clock):
    sunday = MARCH + 14 * DAY
    set_clock(sunday)
    wear(patient, *((MARCH + day * DAY + 3 * HOUR, 60) for day in (2, 4, 6, 9, 12)))

    def weeks_sent_by(moment):
        set_clock(moment)
        glycast.tick()
        glycast.run_jobs(["alerts", "notifications"])
        return [one["message"] for one in phone.received if "week" in one["title"]]

    with notification_mock() as phone:
        patient.post("/v1/channels", json={"url": phone.url})
        chosen = patient.put(f"{ME}/weekly-summary", json={"enabled": True}).json()
        assert chosen["next"] == "2026-03-16T09:00:00Z"
        assert weeks_sent_by(sunday + DAY + 8 * HOUR) == []
        [message] = weeks_sent_by(sunday + DAY + 9 * HOUR)
        assert "Lows at night: On 5 of 13 days" in message
        assert weeks_sent_by(sunday + 2 * DAY) == [message]
        patient.put(f"{ME}/weekly-summary", json={"enabled": False})
        assert weeks_sent_by(sunday + 9 * DAY) == [message]
