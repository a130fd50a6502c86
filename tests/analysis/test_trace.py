import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.support.traces import MARCH, spaced, trace_of


def minutes_of(readings):
    return (trace_of(readings).seconds / 60).tolist()


def test_a_reading_before_a_gap_stands_for_one_step_of_its_sensor():
    for step in (1, 5, 15):
        assert (
            minutes_of(spaced([100] * 20 + [None] * 50 + [100] * 20, minutes=step)) == [step] * 40
        )


def test_each_sensor_keeps_its_pace_across_a_change_of_sensor():
    readings = spaced([100] * 30) + spaced([100] * 30, MARCH + 150 * 60, 15)
    assert minutes_of(readings) == [5] * 30 + [15] * 30


def test_lost_readings_are_not_covered_by_their_neighbours():
    assert sum(minutes_of(spaced([100, 100, 100, None, 100, 100, None, None] * 20))) == 5 * 100


def test_scans_between_quarter_hours_lose_no_time():
    minutes = [hour * 60 + m for hour in range(24) for m in (0, 15, 17, 21, 24, 30, 45)]
    assert sum(minutes_of([(MARCH + 60 * minute, 100) for minute in minutes])) == 24 * 60


def test_hourly_readings_do_not_pass_for_continuous_wear():
    assert minutes_of(spaced([100] * 24, minutes=60)) == [15] * 24


@given(st.lists(st.integers(1, 5000), max_size=60))
def test_no_moment_is_counted_twice_and_no_reading_for_nothing(steps):
    trace = trace_of([(MARCH + int(offset), 100) for offset in np.cumsum([0, *steps])])
    assert (trace.seconds[:-1] <= steps).all()
    assert ((trace.seconds > 0) & (trace.seconds <= 22.5 * 60)).all()
