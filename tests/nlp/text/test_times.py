import pytest

from glycast.domain.time import format_time, parse_time
from tests.nlp.logs import asks_about

# 18:30 on Wednesday in New York.
SAID_AT = parse_time("2026-03-04T23:30:00Z")


def local(instant):
    return format_time(instant - 5 * 3600)[8:16]


@pytest.mark.parametrize(
    ("words", "day_and_time"),
    [
        ("", "04T18:30"),
        ("twenty minutes ago", "04T18:10"),
        ("45m ago", "04T17:45"),
        ("an hour and ten ago", "04T17:20"),
        ("1h30 ago", "04T17:00"),
        ("two and a half hours ago", "04T16:00"),
        ("at 1", "04T13:00"),
        ("at 7am", "04T07:00"),
        ("at 7:15 a.m.", "04T07:15"),
        ("at 12.45", "04T12:45"),
        ("at half past five", "04T17:30"),
        ("at quarter to six", "04T17:45"),
        ("at five thirty", "04T17:30"),
        ("at 6:35", "04T18:30"),
        ("at 7 this morning", "04T07:00"),
        ("at noon", "04T12:00"),
        ("last night", "03T21:00"),
        ("last night at 11", "03T23:00"),
        ("last night at 1", "04T01:00"),
        ("yesterday at 6 pm", "03T18:00"),
        ("on Monday morning", "02T08:00"),
    ],
)
def test_a_time_is_read_in_the_patients_zone_for_meal_and_dose(draft, words, day_and_time):
    made = draft(f"toast and 2 units {words}", said_at=SAID_AT, zone="America/New_York")
    assert (local(made.meal.time), local(made.doses[0].time)) == (day_and_time, day_and_time)
    assert (made.meal.items[0].said, made.questions) == ("toast", ())


@pytest.mark.parametrize("words", ["earlier", "yesterday", "at 7", "19 or 90 minutes ago"])
def test_a_doses_unclear_time_is_asked_about(draft, words):
    assert asks_about(
        draft(f"took 2 units {words}", said_at=SAID_AT, zone="America/New_York"), "dose"
    )


def test_last_night_keeps_its_clock_time_across_a_change_to_summer_time(draft):
    morning = parse_time("2026-03-29T08:00:00Z")
    made = draft("Lantus 18 units last night at 10", said_at=morning, zone="Europe/London")
    assert format_time(made.doses[0].time) == "2026-03-28T22:00:00Z"


@pytest.mark.parametrize(
    ("text", "meal_minutes_ago", "dose_minutes_ago"),
    [
        ("took 5 units 15 minutes before my pizza", 0, 15),
        ("pizza an hour ago, 5 units 20 minutes later", 60, 40),
        ("Ten minutes ago, pizza and 5 units", 10, 10),
        ("20 units of Lantus two hours ago, pizza", 0, 120),
        ("5 units half an hour ago and now pizza", 0, 30),
    ],
)
def test_meal_and_dose_keep_their_own_times(draft, text, meal_minutes_ago, dose_minutes_ago):
    made = draft(text, said_at=SAID_AT)
    ago = [(SAID_AT - time) // 60 for time in (made.meal.time, made.doses[0].time)]
    assert ago == [meal_minutes_ago, dose_minutes_ago]
