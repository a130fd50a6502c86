"""Whatever can still repeat can be acknowledged, and what is said of its return is true."""

import pytest

from glycast.domain.time import DAY, HOUR, MINUTE, now
from tests.services.alerts.steps import ON_SQLITE, alerts, heard, set_rule

pytestmark = ON_SQLITE
AS_A_BROWSER = {"Accept": "text/html"}


def link_in(phone):
    return phone.received[-1]["message"].split("Acknowledge: ")[1]


@pytest.mark.slow
def test_opening_a_messages_link_changes_nothing_and_its_button_acknowledges(
    glycast, patient, phone, live
):
    live(50)
    stranger, link = glycast.anonymous(), link_in(phone)
    page = stranger.get(link).text
    assert "50 mg/dL at 12:05" in page and "every 5 minutes" in page
    live(50)
    assert heard(phone) == ["Urgent low"] * 2
    for _ in range(2):
        assert "reading after 12:40" in stranger.post(link, headers=AS_A_BROWSER).text
    live(*[50] * 5)
    assert heard(phone) == []
    live(50)
    assert heard(phone) == ["Urgent low"]


def test_an_old_link_cannot_silence_a_later_low(glycast, patient, phone, live, set_clock):
    live(50)
    link = link_in(phone)
    live(100, 50)
    assert glycast.anonymous().post(link).status_code == 204
    assert alerts(patient)[1]["acknowledged_at"] is None
    set_clock(now() + DAY)
    assert "no longer works" in glycast.anonymous().get(link).text


def test_an_urgent_low_that_is_over_is_acknowledged_from_its_reminder(
    glycast, patient, phone, live, set_clock
):
    live(50, 100)
    assert "next at 13:10" in alerts(patient)[0]["comes_again"]
    set_clock(now() + HOUR - 5 * MINUTE)
    live(100)
    assert phone.received[-1]["title"] == "Urgent low earlier"
    glycast.anonymous().post(link_in(phone))
    assert alerts(patient)[0]["comes_again"] is None
    heard(phone)
    set_clock(now() + HOUR)
    live(100)
    assert heard(phone) == []


@pytest.mark.slow
def test_reminders_of_an_urgent_low_stop_after_twelve_hours(patient, phone, live, set_clock):
    set_rule(patient, "no_data", enabled=False)
    live(50, 100)
    for _ in range(14):
        set_clock(now() + HOUR - 5 * MINUTE)
        live(None)
    assert heard(phone) == ["Urgent low", *["Urgent low earlier"] * 12]


@pytest.mark.slow
def test_a_low_is_said_to_need_a_reading_and_a_silence_to_come_once(patient, phone, live):
    live(65, *[None] * 12)
    assert heard(phone) == ["Low glucose", "No glucose data"]
    assert [alert["comes_again"] for alert in alerts(patient)] == [
        "You will be told again if the next reading still shows it.",
        "It does not come again during this silence.",
    ]


@pytest.mark.slow
def test_switching_a_rule_off_ends_its_alert(patient, phone, live):
    live(120, *[None] * 9)
    set_rule(patient, "no_data", enabled=False)
    assert alerts(patient)[0]["ended_at"]
