import pytest
from hypothesis import given
from hypothesis import strategies as st

from glycast.analysis.episodes import high_episodes, low_episodes
from tests.support.traces import MARCH, spaced, trace_of


def lengths(kind, values, minutes=5):
    trace = trace_of(spaced(values, minutes=minutes))
    return [episode.minutes for episode in (low_episodes(trace) | high_episodes(trace))[kind]]


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("low", [], []),
        ("low", [100, 60, 60, 100], []),
        ("low", [100, 60, 60, 60, 100], [15]),
        ("low", [70] * 9, []),
        ("low", [60] * 3 + [80] * 2 + [60] + [80] * 3, [30]),
        ("low", [60] * 3 + [80] * 3 + [60] * 4, [15, 20]),
        ("low", [100] * 9 + [60, 60] + [None] * 24 + [60, 60] + [100] * 9, []),
        ("low", [60] * 6 + [None] * 24 + [60] * 6, [30, 30]),
        ("very_low", [50, 37, 34, 45], [20]),
        ("very_low", [50] * 3 + [60] * 3 + [50] * 3, [15, 15]),
        ("extended_low", [60] * 24, []),
        ("extended_low", [60] * 25, [125]),
        ("high", [180] * 3 + [181] * 3, [15]),
        ("very_high", [250] * 3 + [251] * 3, [15]),
        ("extended_high", [300] * 17 + [200] * 20, []),
        ("extended_high", [300] * 9 + [200] * 6 + [300] * 9 + [200] * 6 + [150] * 3, [150]),
        ("extended_high", [300] * 9 + [200] * 7 + [300] * 9, []),
    ],
)
def test_episodes_start_and_end_as_the_consensus_says(kind, values, expected):
    assert lengths(kind, values) == expected


def test_fifteen_minutes_is_time_and_not_a_count_of_readings():
    assert lengths("low", [100] * 30 + [60] * 14 + [100] * 30, minutes=1) == []
    assert lengths("low", [100] * 30 + [60] * 15 + [100] * 30, minutes=1) == [15]
    assert lengths("low", [100, 60, 100], minutes=15) == [15]


def test_a_sensor_whose_clock_runs_fast_still_shows_its_lows():
    readings = [(MARCH + 299 * i, value) for i, value in enumerate([100, 60, 52, 61, 100])]
    assert [low.extreme_mg_dl for low in low_episodes(trace_of(readings))["low"]] == [52]


@pytest.mark.slow
@given(st.lists(st.sampled_from([60, 100]), max_size=60))
def test_lows_agree_with_a_walk_through_the_readings(values):
    text, expected = "".join("L" if value < 70 else "-" for value in values), []
    for excursion in text.split("---"):
        if "LLL" in excursion:
            expected.append(5 * (excursion.rindex("L") - excursion.index("LLL") + 1))
    assert lengths("low", values) == expected
