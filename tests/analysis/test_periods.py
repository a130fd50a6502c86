from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from glycast.analysis.periods import period_of
from glycast.domain.local_clock import clock_seconds
from glycast.domain.time import DAY, HOUR, parse_time

NEW_YORK = ZoneInfo("America/New_York")
NOW = parse_time("2026-12-01T15:00:00Z")


@pytest.mark.parametrize(
    ("zone", "first", "hours"),
    [
        ("America/New_York", date(2026, 3, 7), [24, 23, 24]),
        ("America/New_York", date(2026, 10, 1), [24, 24, 24]),
        ("Australia/Lord_Howe", date(2026, 4, 4), [24, 24.5, 24]),
        # This clock change skips midnight itself.
        ("America/Santiago", date(2026, 9, 5), [24, 23, 24]),
    ],
)
def test_days_are_as_long_as_the_patients_clock_makes_them(zone, first, hours):
    period = period_of(ZoneInfo(zone), NOW, first, first.replace(day=first.day + 3))
    assert [(day.end - day.start) / HOUR for day in period.days()] == hours


def test_the_usual_period_is_the_fortnight_that_ends_with_today():
    period = period_of(NEW_YORK, NOW)
    assert (period.first_day, period.last_day) == (date(2026, 11, 18), date(2026, 12, 1))


def test_the_previous_period_keeps_to_whole_days_across_a_clock_change():
    previous = period_of(NEW_YORK, NOW, date(2026, 11, 5), date(2026, 11, 12)).previous()
    assert previous.start == parse_time("2026-10-29T00:00:00-04:00")


def test_a_period_in_the_future_is_empty():
    assert period_of(NEW_YORK, NOW, NOW + 5 * DAY, NOW + 9 * DAY).days() == []


@pytest.mark.parametrize("name", ["America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"])
def test_clock_times_agree_with_the_standard_library(name):
    zone, times = ZoneInfo(name), np.arange(NOW - 365 * DAY, NOW, 3331)
    offsets = [datetime.fromtimestamp(t, zone).utcoffset().total_seconds() for t in times.tolist()]
    assert (clock_seconds(times, zone) - times).tolist() == offsets
