"""Sharing, following, and a clinician's round."""

from playwright.sync_api import expect

from tests.api.web.visitors import DESKTOP, ME, go, press, put_away, submit

A_DAY = 288


def test_a_follower_sees_what_is_shared_until_it_is_stopped(visit, wearer, add_person):
    wearer.wear_sensor([120] * 12)
    follower = add_person("follower")
    own = visit(wearer, wearer.page("sharing"))
    press(own, "Share with a person")
    own.get_by_label("What they may do").select_option("glucose")
    submit(own, "Share", {"Their email": follower.email, "Last day": "2099-03-01"})
    [share] = wearer.stored("shares")
    assert (share["scope"], share["ends_at"]) == ("glucose", "2099-03-02T00:00:00Z")

    theirs = visit(follower)
    expect(theirs.get_by_role("link", name="Log", exact=False)).to_have_count(0)
    theirs.get_by_role("link", name="Timeline").click()
    expect(theirs.locator(".trace")).to_be_attached()
    theirs.get_by_role("link", name="Now").click()
    expect(theirs.locator(".current .value")).to_have_text("120")

    press(own, f"Stop sharing with {follower.email}")
    submit(own, "Stop")
    expect(theirs.get_by_role("heading", name="This cannot be shown")).to_be_visible()
    expect(theirs.locator(".current")).to_have_count(0)
    expect(own.locator(".card", has_text="Who has looked")).to_contain_text(follower.email)


def test_a_guardian_switches_to_a_child_and_logs_for_them(visit, wearer):
    wearer.wear_sensor([120])
    page = visit(wearer, "#/people")
    press(page, "Add a child")
    submit(page, "Add", {"Name": "Child"})

    page.get_by_label("Viewing").select_option(label="Child")
    expect(page.get_by_text("Readings will appear here")).to_be_visible()
    page.get_by_role("link", name="Log", exact=True).click()
    expect(page.get_by_role("heading", name="Log for Child")).to_be_visible()
    press(page, "Carbs")
    submit(page, "Save", {"Carbs, g": "25"})

    child = page.get_by_label("Viewing").input_value()
    assert wearer.get(f"/v1/patients/{child}/meals").json()["meals"][0]["carbs_g"] == 25
    assert wearer.stored("meals") == []


def test_a_team_sees_an_invited_patient_only_once_they_accept(visit, wearer, add_person):
    clinic = visit(add_person("clinician"), "#/teams", DESKTOP)
    press(clinic, "New team")
    submit(clinic, "Create", {"Name": "Ward 7"})
    press(clinic, "Invite a patient")
    submit(clinic, "Invite", {"Patient's email": wearer.email})
    go(clinic, "#/triage")
    expect(clinic.get_by_text("No patient has shared with you yet")).to_be_visible()

    own = visit(wearer)
    own.get_by_role("link", name="Ward 7 asks to see your data").click()
    press(own, "Share…")
    submit(own, "Share")

    clinic.reload()
    expect(clinic.get_by_role("link", name=wearer.email)).to_be_visible()


def test_a_clinician_goes_from_triage_to_the_report_and_back(visit, add_person):
    clinician = add_person("clinician")
    steady, low = add_person(name="Steady"), add_person(name="Often low")
    steady.wear_sensor([120] * 7 * A_DAY)
    low.wear_sensor(([50] * 6 + [120] * 42) * 42, minutes_ago=1)
    for patient in (steady, low):
        patient.share_with(clinician)
    page = visit(clinician, device=DESKTOP)
    expect(page.locator("tbody .name")).to_have_text(["Often low", "Steady"])
    expect(page.locator("tbody tr").first).to_contain_text("Urgent")

    page.get_by_role("link", name="Often low").click()
    # Six readings in every 48.
    expect(page.locator(".range-key")).to_contain_text("Very low12.5%")
    expect(page.locator(".line.median")).to_be_attached()
    with page.expect_download() as download:
        page.get_by_role("link", name="PDF").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")

    page.get_by_role("link", name="Notes").click()
    page.get_by_label("New note").fill("Called about the lows.")
    press(page, "Add note")
    expect(page.locator(".written")).to_have_text("Called about the lows.")
    page.get_by_role("link", name="Triage").click()
    press(page, "Mark reviewed: Often low")
    expect(
        page.get_by_role("button", name="Mark reviewed: Often low", pressed=True)
    ).to_be_focused()
    page.get_by_label("Hide reviewed").check()
    expect(page.locator("tbody .name")).to_have_text(["Steady"])


def test_a_clinicians_seventh_tab_still_loads(visit, wearer, add_person):
    clinician = add_person("clinician")
    wearer.wear_sensor([120] * 12)
    wearer.share_with(clinician)
    context = visit(clinician, device=DESKTOP).context
    for _ in range(7):
        tab = context.new_page()
        tab.goto(f"/{wearer.page('now')}")
        expect(tab.locator(".trend")).to_be_visible()
        put_away(tab)


def test_the_timeline_zooms_by_dragging_and_is_read_by_keyboard(visit, wearer):
    # One reading an hour on the 25 hours of the day that London's clocks went back.
    wearer.patch(ME, json={"timezone": "Europe/London"})
    times = ["2025-10-25T23:00:00Z", *(f"2025-10-26T{hour:02}:00:00Z" for hour in range(24))]
    readings = [{"time": time, "value": 100 + index} for index, time in enumerate(times)]
    wearer.post(f"{ME}/readings", json={"unit": "mg/dL", "readings": readings})
    page = visit(wearer, wearer.page("history?date=2025-10-26"), DESKTOP)
    chart = page.get_by_role("group", name="Timeline")
    expect(chart.locator(".trace")).to_be_attached()
    chart.press("Home")
    expect(chart.locator(".readout")).to_have_text("Sun 26 Oct, 00:00 · 100 mg/dL")
    chart.press("End")
    expect(chart.locator(".readout")).to_have_text("Sun 26 Oct, 23:00 · 124 mg/dL")

    axis = chart.locator(".axis").first.bounding_box()
    page.mouse.move(axis["x"] + axis["width"] * 10.5 / 25, axis["y"] - 50)
    page.mouse.down()
    page.mouse.move(axis["x"] + axis["width"] * 15.5 / 25, axis["y"] - 50)
    page.mouse.up()

    expect(page.locator(".stat", has_text="Average")).to_contain_text("113 mg/dL")
    page.go_back()
    expect(page.locator(".stat", has_text="Average")).to_contain_text("112 mg/dL")
