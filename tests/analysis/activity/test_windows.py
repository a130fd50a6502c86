from zoneinfo import ZoneInfo

import numpy as np
import pytest

from glycast.analysis.activity.windows import Glucose, Statistic
from glycast.domain.activity import ActivitySource, Spans
from glycast.domain.time import DAY, HOUR, MINUTE
from tests.support.movements import START, epochs_of, windows_of

TEN = START + 10 * HOUR
# The first column is labelled 06:00.
TEN_TWENTY = 13
ALL_DAY = np.arange(START, START + DAY, 15)


def flat_glucose(every_minutes=5):
    times = np.arange(START, START + DAY, every_minutes * MINUTE)
    return Glucose(times, np.full(len(times), 100.0))


def test_a_window_is_closed_on_the_right_and_its_activity_is_the_sample_deviation():
    counts = np.arange(80.0)
    windows, *_ = windows_of(epochs_of(TEN + 15 * np.arange(1, 81), 15, counts), flat_glucose())
    assert np.flatnonzero(windows.kept).tolist() == [TEN_TWENTY]
    assert windows.activity[Statistic.SD][0, TEN_TWENTY] == pytest.approx((80 * 81 / 12) ** 0.5)


def test_windows_labelled_from_six_to_before_midnight_are_kept():
    all_windows = windows_of(epochs_of(ALL_DAY, 15, np.ones(5760)), flat_glucose())
    assert [int(windows.kept.sum()) for windows in all_windows] == [54, 27, 18]


def test_the_day_is_the_patients_own():
    epochs = epochs_of(TEN + 15 * np.arange(1, 81), 15, np.ones(80))
    windows, *_ = windows_of(epochs, flat_glucose(), zone=ZoneInfo("Asia/Tokyo"))
    assert np.flatnonzero(windows.kept).tolist() == [TEN_TWENTY + 9 * 3]


def test_one_sleeping_or_excluded_epoch_discards_its_window():
    epochs = epochs_of(ALL_DAY, 15, np.ones(5760), discarded=ALL_DAY == TEN + MINUTE)
    nap = Spans.of([(TEN + 2 * HOUR + MINUTE, TEN + 2 * HOUR + 30 * MINUTE)])
    windows, *_ = windows_of(epochs, flat_glucose(), sleep=nap)
    assert np.flatnonzero(~windows.kept).tolist() == [TEN_TWENTY, TEN_TWENTY + 6, TEN_TWENTY + 7]
    assert windows.discarded == 3


@pytest.mark.parametrize(("measured", "is_kept"), [(40, True), (39, False)])
def test_a_window_needs_half_its_epochs_and_missing_is_not_zero(measured, is_kept):
    counts = np.where(np.arange(80) < measured, 7, np.nan)
    windows, *_ = windows_of(epochs_of(TEN + 15 * np.arange(1, 81), 15, counts), flat_glucose())
    assert windows.kept[0, TEN_TWENTY] == is_kept
    assert not is_kept or windows.activity[Statistic.MEAN][0, TEN_TWENTY] == 28


def test_one_reading_fills_a_window_only_for_a_fifteen_minute_sensor():
    epochs, (times, mg_dl) = epochs_of(ALL_DAY, 15, np.ones(5760)), flat_glucose()
    kept = (times <= TEN + 5 * MINUTE) | (times > TEN + 20 * MINUTE)
    assert not windows_of(epochs, Glucose(times[kept], mg_dl[kept]))[0].kept[0, TEN_TWENTY]
    assert windows_of(epochs, flat_glucose(15))[0].kept.all()


def test_long_epochs_of_steps_are_shared_among_their_windows():
    times = TEN + 15 * MINUTE * np.arange(4)
    steps = epochs_of(times, 15 * MINUTE, [0, 1500, 0, 300], ActivitySource.STEPS)
    rates = windows_of(steps, flat_glucose())[0].activity[Statistic.MEAN]
    assert rates[0, TEN_TWENTY : TEN_TWENTY + 3].tolist() == [25, 50, 15]


def test_a_phone_and_a_watch_that_count_the_same_steps_do_not_double_them():
    steps = epochs_of([TEN, TEN], 20 * MINUTE, [1000, 1000], ActivitySource.STEPS)
    assert windows_of(steps, flat_glucose())[0].activity[Statistic.MEAN][0, TEN_TWENTY] == 50
