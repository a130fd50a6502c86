import numpy as np
import pytest

from glycast.domain.time import MINUTE
from glycast.models.forecast.lows import Watch, low_events
from tests.models.forecast.records import START, record_of

# One event, from minute 100 to minute 115.
RECORD = record_of([100] * 20 + [60] * 4 + [100] * 265)


def events(mg_dl, minutes=None):
    return (np.transpose(low_events(record_of(mg_dl, minutes))) - START) // MINUTE


def tally(*minutes_on):
    watch = Watch(RECORD, np.arange(len(RECORD.reading_times)))
    return watch.tally(np.isin((RECORD.reading_times - START) // MINUTE, minutes_on))


def test_an_event_takes_three_readings_in_a_row_under_70():
    assert events([69, 69, 70, 69, 69, 69, 70]).tolist() == [[15, 25]]
    assert events([69, 69, 69], [0, 5, 300]).tolist() == []
    assert events([100, 100]).tolist() == []


def test_runs_under_half_an_hour_apart_are_one_event():
    assert events([60] * 3 + [80] * 4 + [60] * 3).tolist() == [[0, 45]]
    assert events([60] * 3 + [80] * 5 + [60] * 3).tolist() == [[0, 10], [40, 50]]


@pytest.mark.parametrize(
    ("minutes_on", "leads", "false_alarms"),
    [
        ((), [], 0),
        ((65,), [], 1),
        ((70,), [30], 0),
        ((80, 90), [20], 0),
        ((90,), [10], 0),
        ((95,), [], 0),
        ((115,), [], 0),
        ((120,), [], 1),
        ((200, 205, 225), [], 1),
        ((200, 230), [], 2),
    ],
)
def test_warnings_and_false_alarms_are_counted_by_their_timing(minutes_on, leads, false_alarms):
    result = tally(*minutes_on)
    assert (result.events, result.days) == (1, 1)
    assert (result.lead_minutes, result.false_alarms) == (leads, false_alarms)


def test_a_warning_given_while_already_low_foresees_nothing():
    record = record_of([100, 65, 75, 75, 60, 60, 60])
    assert Watch(record, np.arange(7)).tally(record.reading_mg_dl < 70).lead_minutes == []


def test_time_without_readings_dilutes_no_false_alarm():
    record = record_of([100] * 4, [0, 5, 1000, 1005])
    assert Watch(record, np.arange(4)).tally(np.zeros(4, bool)).days == pytest.approx(10 / 1440)
