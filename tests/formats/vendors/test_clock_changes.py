import random
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.vendor_files import CLARITY, at, plain, read

NIGHTS = [
    ("America/New_York", "2026-11-01T03:00"),
    ("Europe/Berlin", "2026-10-24T22:00"),
    ("Australia/Lord_Howe", "2026-04-04T12:00"),
    ("America/Santiago", "2026-04-05T00:00"),
]


def night(zone, start, minutes=5):
    """Six hours of instant, clock face and a rising value."""
    instants = range(at(start), at(start) + 6 * 3600, minutes * 60)
    faces = (datetime.fromtimestamp(instant, ZoneInfo(zone)) for instant in instants)
    values = (80 + (instant - at(start)) / 120 for instant in instants)
    return list(zip(instants, (f"{face:%Y-%m-%dT%H:%M:%S}" for face in faces), values, strict=True))


def table(rows):
    return plain(*(f"{face},{value}" for _, face, value in rows))


def placed(file):
    return list(zip(file.times.tolist(), file.mg_dl.tolist(), strict=True))


@pytest.mark.parametrize(("zone", "start"), NIGHTS)
@pytest.mark.parametrize("minutes", [1, 5, 15])
@pytest.mark.parametrize(
    "arranged",
    [
        list,
        reversed,
        lambda rows: sorted(rows, key=lambda row: row[1]),
        lambda rows: sorted(rows, key=lambda row: row[1], reverse=True),
        lambda rows: random.Random(1).sample(rows, len(rows)),
    ],
)
def test_the_repeated_hour_loses_nothing_in_any_order_of_rows(zone, start, minutes, arranged):
    rows = night(zone, start, minutes)
    file = read(table(arranged(rows)), zone)
    assert placed(file) == [(instant, value) for instant, _, value in rows]
    assert file.notes == []


def test_flat_glucose_through_the_repeated_hour_keeps_both_passes():
    rows = [(instant, face, 100) for instant, face, _ in night(*NIGHTS[0])]
    file = read(table(sorted(rows, key=lambda row: row[1])), NIGHTS[0][0])
    assert file.times.tolist() == [instant for instant, _, _ in rows]


def test_the_transmitter_s_counter_decides_where_the_values_mislead():
    zone, start = NIGHTS[0]
    rows = [(time, face, 100 + time // 300 % 7 * 9) for time, face, _ in night(zone, start)]
    lines = [f"1,{face},EGV,,,,G6,{value},,,,,{time - at(start)},A\n" for time, face, value in rows]
    file = read(CLARITY + "".join(sorted(lines)), zone)
    assert placed(file) == [(instant, value) for instant, _, value in rows]


def test_a_clock_change_that_the_zone_lacks_keeps_every_reading_and_says_so():
    rows = night(*NIGHTS[1])
    file = read(table(rows), "UTC")
    assert len(set(file.times.tolist())) == len(rows)
    assert "does not follow UTC time at 2026-10-25 02:55" in file.notes[0]


def test_a_clock_that_was_not_put_forward_in_spring_keeps_every_reading():
    rows = night("UTC", "2026-03-29T00:00")
    file = read(table(rows), "Europe/Berlin")
    assert len(set(file.times.tolist())) == len(rows)
    assert len(file.notes) == 1
