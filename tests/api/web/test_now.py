"""Current glucose: live when it is, and never looking so when it is not."""

import re
import time

import pytest
from playwright.sync_api import expect

from glycast.domain.time import MINUTE, format_time, now
from tests.api.web.visitors import ME, press, put_away

STEADY = [120] * 12


def expect_stale(page, heading):
    expect(page.locator(".current .stale")).to_contain_text(heading)
    expect(page.locator(".current .value, .trend, .area.estimate, .estimates")).to_have_count(0)


def test_a_new_reading_appears_with_its_trend_and_an_estimate(visit, wearer):
    page = visit(wearer)
    expect(page.get_by_role("link", name="Connect an app")).to_be_visible()

    wearer.wear_sensor(list(range(100, 201, 8)), minutes_ago=2)

    expect(page.locator(".current .value")).to_have_text("196")
    expect(page.locator(".current")).to_contain_text(re.compile("HighRising[2-9] min ago"))
    in_30_minutes = wearer.get(f"{ME}/forecast").json()["points"][5]
    value, lower, upper = (int(in_30_minutes[name] + 0.5) for name in ("value", "lower", "upper"))
    expect(page.locator(".estimates")).to_contain_text(f"In 30 min≈ {value}{lower} to {upper}")
    expect(page.locator(".area.estimate")).to_be_visible()
    expect(page.get_by_text("Do not dose from an estimate")).to_be_visible()


def test_the_estimate_starts_from_the_reading_shown_when_the_uploaders_clock_is_ahead(
    visit, wearer
):
    wearer.wear_sensor(STEADY, minutes_ago=1)
    page = visit(wearer)
    expect(page.locator(".estimates")).to_be_visible()

    wearer.wear_sensor([85], minutes_ago=-4)

    expect(page.locator(".current .value")).to_have_text("85")
    clock = wearer.stored("readings")[-1]["time"][11:16]
    expect(page.get_by_text(f"From the {clock} reading")).to_be_visible()


def test_no_estimate_is_shown_beside_a_newer_reading_than_its_own(visit, wearer):
    wearer.wear_sensor(STEADY, minutes_ago=5)
    page = visit(wearer)
    expect(page.locator(".estimates")).to_be_visible()
    page.route("**/readings?*", lambda route: route.abort())

    wearer.wear_sensor([75])

    expect(page.locator(".current .value")).to_have_text("75")
    expect(page.locator(".estimates, .area.estimate")).to_have_count(0)


def test_changing_the_unit_changes_the_number_and_not_its_name(visit, wearer):
    wearer.wear_sensor([70] * 12)
    page = visit(wearer, "#/account")
    page.get_by_label("Glucose unit").select_option("mmol/L")
    press(page, "Save")
    expect(page.locator("#toast")).to_have_text("Saved")
    page.get_by_role("link", name="Now").click()
    expect(page.locator(".current")).to_contain_text("3.9mmol/LIn range")


@pytest.mark.parametrize(
    ("minutes_ago", "phone_ahead_minutes", "shown"),
    [(30, -30, "No reading for 3. min"), (3, 600, "[3-9] min ago")],
)
def test_a_wrong_phone_clock_does_not_change_a_readings_age(
    visit, wearer, minutes_ago, phone_ahead_minutes, shown
):
    wearer.wear_sensor(STEADY, minutes_ago)
    page = visit.blank()
    page.clock.install(time=time.time() + 60 * phone_ahead_minutes)
    visit(wearer, page=page)
    expect(page.locator(".current")).to_contain_text(re.compile(shown))
    expect(page.locator(".current .value")).to_be_visible(visible=minutes_ago < 10)


@pytest.mark.parametrize(("every_minutes", "is_current"), [(5, False), (15, True)])
def test_a_reading_lasts_by_its_sensors_pace(visit, wearer, every_minutes, is_current):
    wearer.wear_sensor(STEADY, minutes_ago=14, every_minutes=every_minutes)
    expect(visit(wearer).locator(".current .value")).to_be_visible(visible=is_current)


def sleep_for_an_hour(page):
    """The wall clock runs on while the page's timers stand still."""
    page.clock.set_system_time(time.time() + 3605)


def wait_with_the_clock_set_back(page):
    page.clock.set_system_time(time.time() - 7200)
    page.clock.fast_forward("01:00:05")


@pytest.mark.parametrize("an_hour_passes", [sleep_for_an_hour, wait_with_the_clock_set_back])
def test_a_reading_goes_stale_with_no_word_from_the_server(visit, wearer, an_hour_passes):
    wearer.wear_sensor(STEADY)
    page = visit.blank()
    page.clock.install()
    visit(wearer, page=page)
    expect(page.locator(".estimates")).to_be_visible()

    page.context.set_offline(True)
    expect(page.get_by_text("No connection to Glycast")).to_be_visible()
    an_hour_passes(page)
    expect_stale(page, "No reading for 1 h")

    wearer.wear_sensor([133], minutes_ago=-1)
    page.context.set_offline(False)
    expect(page.locator(".current .value")).to_have_text("133")
    expect(page.get_by_text("No connection to Glycast")).to_be_hidden()


def test_a_stream_that_falls_silent_is_reported_and_opened_again(visit, wearer):
    page = visit.blank()
    page.clock.install()
    visit(wearer, page=page)
    expect(page.get_by_role("link", name="Set up alerts")).to_be_visible()
    page.route("**/stream*", lambda route: route.abort())

    page.clock.fast_forward("00:40")

    expect(page.get_by_text("No connection to Glycast")).to_be_visible()
    page.unroute("**/stream*")
    expect(page.get_by_text("No connection to Glycast")).to_be_hidden()


def test_a_page_that_is_put_away_keeps_no_number_to_show_on_waking(visit, wearer):
    wearer.wear_sensor(STEADY)
    page = visit(wearer)
    expect(page.locator(".current .value")).to_have_text("120")
    put_away(page)
    expect_stale(page, "Updating")


def test_an_urgent_low_sounds_on_any_page_until_it_is_acknowledged(visit, wearer):
    page = visit.blank()
    page.add_init_script("OscillatorNode.prototype.start = () => document.body.dataset.beep = 1")
    page.add_init_script("OscillatorNode.prototype.stop = () => {}")
    visit(wearer, page=page).get_by_role("link", name="More").click()

    wearer.wear_sensor([50])

    banner = page.get_by_role("region", name="Active alerts")
    expect(banner).to_contain_text("Urgent low50 mg/dL")
    expect(page.locator("body")).to_have_attribute("data-beep", "1")
    press(banner, "Acknowledge: Urgent low")
    expect(banner).not_to_contain_text("Urgent low")
    [urgent] = [alert for alert in wearer.stored("alerts") if alert["kind"] == "urgent_low"]
    assert urgent["acknowledged_at"]


def log(wearer, kind, minutes_ago=0, **entry):
    entry["time"] = format_time(now() - minutes_ago * MINUTE - 3)
    wearer.post(
        f"{ME}/{kind}", json={kind: [entry | ({"kind": "bolus"} if kind == "doses" else {})]}
    )


def test_a_meal_and_its_bolus_are_drawn_with_both_paths_and_what_is_on_board(visit, wearer):
    wearer.wear_sensor(STEADY)
    page = visit(wearer)
    expect(page.get_by_text("No insulin is logged in the last 30 hours")).to_be_visible()

    log(wearer, "meals", carbs_g=50)
    log(wearer, "doses", units=4)

    expect(page.locator(".on-board")).to_contain_text("Insulin on board4.0 unitsCarbs on board50 g")
    expect(page.locator(".chart text.carbs, .chart text.insulin")).to_have_text(["50 g", "4 U"])
    expect(page.locator(".line.fasting, .line.estimate")).to_have_count(2)
    expect(page.locator("figcaption")).to_contain_text("If nothing more is eaten")
    expect(page.locator(".dangers")).to_be_empty()


def test_the_wrong_pen_leads_the_page_and_takes_the_expected_path_away(visit, wearer):
    wearer.wear_sensor(STEADY)
    page = visit(wearer)
    expect(page.locator(".area.estimate")).to_be_visible()

    log(wearer, "doses", units=68)

    expect(page.locator(".dangers")).to_contain_text(re.compile(r"68 U at ..:.., and no food"))
    expect(page.locator(".area.estimate")).to_have_count(0)
    expect(page.locator(".estimates")).to_contain_text("In 2 hours< 54")


@pytest.mark.parametrize("logs_insulin", [True, False])
def test_someone_who_is_low_is_told_so_and_shown_no_recovery(visit, wearer, logs_insulin):
    wearer.wear_sensor([120, 120, 118, 112, 104, 95, 85, 75, 66, 58, 50])
    if logs_insulin:
        log(wearer, "doses", minutes_ago=45, units=8)
    page = visit(wearer)
    expect(page.locator(".dangers .notice").first).to_contain_text("You are low.")
    expect(page.get_by_text("Do not dose from an estimate")).to_be_visible()
    expect(page.locator(".line.fasting")).to_have_count(int(logs_insulin))
    expect(page.locator(".line.estimate, .area.estimate")).to_have_count(0)
    expect(page.locator("main")).not_to_contain_text(re.compile("≈|may be coming"))


def test_a_day_with_no_readings_is_not_taken_for_a_new_account(visit, wearer):
    wearer.wear_sensor(STEADY, minutes_ago=26 * 60)
    page = visit(wearer)
    expect(page.get_by_text("No readings in the last day")).to_be_visible()
    expect(page.get_by_text("Readings will appear here")).to_have_count(0)
