"""The forms ask before they save, and the Timeline page shows what was linked."""

import re

from playwright.sync_api import expect

from glycast.domain.time import MINUTE, format_time, now
from tests.api.web.visitors import ME, go, press, submit


def pumped(wearer, minutes_ago, units):
    time = format_time(now() - minutes_ago * MINUTE)
    dose = {"time": time, "kind": "bolus", "units": units, "device": "Omnipod"}
    wearer.post(f"{ME}/doses", json={"doses": [dose]})


def units(wearer):
    return [dose["units"] for dose in wearer.stored("doses")]


def test_a_form_asks_about_a_slip_and_about_a_pumps_dose(visit, wearer):
    pumped(wearer, 6, 5.5)
    page = visit(wearer, wearer.page("log"))
    press(page, "Insulin")
    page.get_by_label("Units taken").fill("55")
    press(page, "Save")
    expect(page.get_by_text("55 units is a large dose")).to_be_visible()
    press(page, "Go back")
    expect(page.get_by_label("Units taken")).to_have_value("55")

    page.get_by_label("Units taken").fill("5.5")
    press(page, "Save")
    expect(page.get_by_text(re.compile(r"Omnipod recorded 5.5 U at .*same dose\?"))).to_be_visible()
    press(page, "Yes, the same dose")
    expect(page.locator("#toast")).to_contain_text("It counts once.")
    assert units(wearer) == [5.5]


def test_a_possible_copy_is_settled_and_the_link_undone_on_the_timeline(visit, wearer):
    entered = {"time": format_time(now() - 5 * MINUTE), "kind": "bolus", "units": 4}
    wearer.post(f"{ME}/doses", json={"doses": [entered]})
    pumped(wearer, 20, 4)
    wearer.wear_sensor([120] * 30)
    page = visit(wearer, wearer.page("history"))
    expect(page.get_by_text("Was this entered twice?")).to_be_visible()
    page.get_by_role("button", name="Same dose").click()
    page.get_by_text("Recorded twice, counted once (1)").click()
    assert units(wearer) == [4]

    page.get_by_role("button", name="Not the same").click()
    expect(page.get_by_role("button", name="Edit 4 units")).to_have_count(2)
    page.get_by_role("button", name="Edit 4 units").first.click()
    press(page, "Same as…")
    submit(page, "Count once")
    assert units(wearer) == [4]


def test_steps_can_be_corrected_without_undoing_another_devices_change(visit, wearer):
    page = visit(wearer, wearer.page("log"))
    press(page, "Steps")
    submit(page, "Save", {"Steps": "3000", "Minutes": "30"})
    go(page, wearer.page("history"))
    page.get_by_role("button", name="Edit 3,000 steps").click()
    [epoch] = wearer.get(f"{ME}/activity").json()["epochs"]
    wearer.patch(f"{ME}/activity/{epoch['id']}", json={"seconds": 2400})
    submit(page, "Save", {"Steps": "3500"})
    [epoch] = wearer.get(f"{ME}/activity").json()["epochs"]
    assert (epoch["steps"], epoch["seconds"]) == (3500, 2400)
