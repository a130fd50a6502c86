import pytest

from glycast.analysis.activity.profile import profile_of, thinned
from glycast.analysis.periods import Period
from glycast.domain.motion import Activity, ActivitySpan
from glycast.domain.time import DAY, HOUR
from tests.support.movements import START, UTC

MONTH = Period(START, START + 30 * DAY, UTC)


def span(start, seconds, label):
    return ActivitySpan(START + start, START + start + seconds, Activity(label))


def test_the_published_subject_has_528_minutes_a_day():
    spans = [span(day * DAY, 31_724 + 8 * (day == 0), "sitting") for day in range(30)]
    profile = profile_of(spans, MONTH)
    assert profile.minutes_a_day == {"sitting": pytest.approx(528.74, abs=0.005)}
    assert profile.coverage == pytest.approx(100 * 951_728 / 2_592_000)


def test_minutes_are_shared_over_the_days_with_data_and_a_phone_put_down_is_none():
    spans = [span(23 * HOUR, 2 * HOUR, "walking"), span(5 * DAY, HOUR, "irrelevant")]
    profile = profile_of(spans, MONTH)
    assert (profile.days_with_data, profile.minutes_a_day) == (2, {"walking": 60})


def test_thinning_keeps_the_main_activity_and_every_fall():
    labels = ["walking", "standing", "walking", "falling", "lying", "sitting", "lying"]
    spans = [span(10 * n, 10, label) for n, label in enumerate(labels)]
    assert thinned(spans, 1) == [span(0, 30, "walking"), spans[3], span(40, 30, "lying")]
