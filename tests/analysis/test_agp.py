from zoneinfo import ZoneInfo

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from glycast.analysis.agp import MINUTES, profile_of
from glycast.domain.time import DAY
from tests.support.traces import MARCH, UTC, day_with, spaced, trace_of


def test_percentiles_are_those_of_the_days():
    # 21 level days: the 2nd, 6th, 11th, 16th and 20th hold the five percentiles.
    values = [level for level in range(100, 310, 10) for _ in range(96)]
    curves = profile_of(trace_of(spaced(values, minutes=15)), UTC).percentiles_mg_dl
    expected = {5: {110}, 25: {150}, 50: {200}, 75: {250}, 95: {290}}
    assert {p: set(curve) for p, curve in curves.items()} == expected


def test_a_one_minute_sensors_day_counts_as_one_day():
    readings = spaced([200] * 1440, minutes=1) + spaced([100] * 192, MARCH + DAY, 15)
    assert set(profile_of(trace_of(readings), UTC).percentiles_mg_dl[50]) == {100}


def test_the_time_of_day_is_the_patients():
    trace = trace_of(spaced(day_with(at_250=2.25) * 5, minutes=15))
    median = profile_of(trace, ZoneInfo("Asia/Tokyo")).percentiles_mg_dl[50]
    assert MINUTES[median == 250].mean() == 10 * 60


def test_two_days_give_a_median_where_they_were_measured_and_no_bands():
    trace = trace_of(spaced(([120] * 48 + [None] * 48) * 2, minutes=15))
    curves = profile_of(trace, UTC).percentiles_mg_dl
    assert MINUTES[~np.isnan(curves[50])].tolist() == list(range(0, 720, 15))
    assert np.isnan([curves[5], curves[25], curves[75], curves[95]]).all()


@settings(max_examples=25)
@given(st.integers(0, 1000))
def test_curves_never_cross(seed):
    random = np.random.default_rng(seed)
    values = [v if random.random() < 0.6 else None for v in random.integers(20, 601, 96 * 7)]
    curves = profile_of(trace_of(spaced(values, minutes=15)), UTC).percentiles_mg_dl
    assert not (np.diff(list(curves.values()), axis=0) < 0).any()
