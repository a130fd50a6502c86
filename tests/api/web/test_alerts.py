"""Alerts on the pages: whose they are, when they come again, and whom a test reached."""

from playwright.sync_api import expect

from glycast.domain.time import MINUTE, format_time, now
from tests.api.web.visitors import ME, press
from tests.support.notification_mock import notification_mock
from tests.support.servers import wait_for


def banner_of(page):
    return page.get_by_role("region", name="Active alerts")


def send(person, path, value, seconds_ahead=-3):
    reading = {"time": format_time(now() + seconds_ahead), "value": value}
    person.post(f"{path}/readings", json={"unit": "mg/dL", "readings": [reading]})


def test_a_parent_sees_each_childs_low_on_a_page_that_is_about_neither(visit, add_person):
    parent = add_person("follower")
    mia, tom = (
        f"/v1/patients/{parent.post('/v1/dependants', json=child).json()['id']}"
        for child in ({"name": "Mia", "timezone": "UTC"}, {"name": "Tom", "timezone": "UTC"})
    )
    banner = banner_of(visit(parent, "#/account"))

    send(parent, mia, 64)
    send(parent, tom, 45)

    expect(banner.locator("b")).to_have_text(["Tom: Urgent low", "Mia: Low glucose"])
    expect(banner).to_contain_text("every 5 minutes until it is acknowledged")
    press(banner, "Acknowledge: Tom: Urgent low")
    expect(banner.locator("b")).to_have_text(["Mia: Low glucose"])
    assert parent.get(f"{tom}/alerts").json()["alerts"][0]["acknowledged_by"] == parent.email


def test_the_list_is_live_and_an_urgent_low_that_is_over_can_be_acknowledged(visit, wearer):
    page = visit(wearer, wearer.page("alerts"))
    send(wearer, ME, 50, -5 * MINUTE)
    listed = page.get_by_role("listitem").filter(has_text="50 mg/dL at")
    expect(listed).to_contain_text("Active")

    send(wearer, ME, 95)

    expect(listed).to_contain_text("a reminder comes hourly")
    press(banner_of(page), "Acknowledge: Urgent low earlier")
    expect(listed).to_contain_text(f"acknowledged by {wearer.email}")
    expect(listed).not_to_contain_text("reminder")


def test_a_test_says_whom_it_reached(visit, wearer):
    page = visit(wearer, wearer.page("alerts"))
    press(page, "Send a test alert")
    expect(page.get_by_role("dialog")).to_contain_text("It reached nobody's phone.")
    press(page, "Close")
    expect(banner_of(page)).to_contain_text("Test alert")

    with notification_mock() as phone:
        wearer.post("/v1/channels", json={"url": phone.url, "name": "Kitchen"})
        wait_for(lambda: phone.received)
        press(page, "Send a test alert")
        expect(page.get_by_role("dialog")).to_contain_text("It reached you.")


def test_a_wrong_clock_is_named_on_now(visit, wearer):
    page = visit(wearer)
    send(wearer, ME, 120, 20 * MINUTE)
    expect(page.get_by_text("is 20 minutes fast")).to_be_visible()
