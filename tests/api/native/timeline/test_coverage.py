import pytest

from glycast.domain.time import DAY, HOUR, format_time, parse_time
from tests.support.in_process import ME

START = parse_time("2026-03-01T00:00:00Z")


def coverage(patient, times, query="from=2026-03-01&to=2026-03-02"):
    readings = [{"time": format_time(START + time), "value": 100} for time in times]
    patient.post(f"{ME}/readings", json={"unit": "mg/dL", "readings": readings})
    found = patient.get(f"{ME}/coverage?{query}").json()
    gaps = [(gap["start"][11:16], gap["end"][11:16], gap["missed"]) for gap in found["gaps"]]
    return found["received"], found["expected"], found["percent"], gaps


def test_a_day_of_two_sensors_at_their_own_pace_is_whole(patient):
    times = [*range(0, 12 * HOUR, 60), *range(12 * HOUR, DAY, 300)]
    assert coverage(patient, times) == (864, 864, 100, [])


@pytest.mark.parametrize(("step", "missed"), [(60, 360), (300, 72), (900, 24)])
def test_six_missing_hours_are_a_quarter_of_the_day_for_any_sensor(patient, step, missed):
    times = [*range(0, 6 * HOUR, step), *range(12 * HOUR, DAY, step)]
    assert coverage(patient, times) == (3 * missed, 4 * missed, 75, [("06:00", "12:00", missed)])


def test_gaps_reach_the_start_and_the_present_but_not_the_future(patient, set_clock):
    set_clock(START + 4 * HOUR)
    gaps = [("00:00", "01:00", 12), ("03:00", "04:00", 12)]
    assert coverage(patient, range(HOUR, 3 * HOUR, 300)) == (24, 48, 50, gaps)


def test_a_day_without_readings_is_one_gap(patient):
    assert coverage(patient, []) == (0, 288, 0, [("00:00", "00:00", 288)])


def test_the_day_that_the_clocks_go_back_has_300_readings(glycast, set_clock):
    patient = glycast.add_user(timezone="America/New_York")
    first = parse_time("2026-11-01T04:00:00Z") - START
    set_clock(START + first + 2 * DAY)
    times = range(first, first + 25 * HOUR, 300)
    assert coverage(patient, times, "from=2026-11-01&to=2026-11-02") == (300, 300, 100, [])
