"""Reports, the timeline and triage in a browser, and what every page's frame promises."""

from playwright.sync_api import expect

from glycast.domain.time import DAY, HOUR, format_time, now, utc_midnight
from tests.api.web.visitors import DESKTOP, ME, go, press, submit


def test_a_clinician_proposes_targets_and_the_patient_accepts_them(visit, wearer, add_person):
    clinician = add_person("clinician", name="The clinic")
    wearer.wear_sensor([120, 170] * 6)
    wearer.share_with(clinician)
    clinic = visit(clinician, wearer.page("report"), DESKTOP)
    press(clinic, "Propose targets")
    expect(clinic.get_by_role("dialog")).to_contain_text(f"For {wearer.email}")
    clinic.get_by_role("dialog").get_by_label("Targets").select_option("own")
    submit(clinic, "Propose", {"Range to, mg/dL": "160"})
    expect(clinic.locator(".range-key")).to_contain_text("In range100.0%")

    own = visit(wearer, wearer.page("report"))
    expect(own.get_by_text("The clinic proposes other targets")).to_be_visible()
    press(own, "Accept")
    expect(own.locator(".range-key")).to_contain_text("In range50.0%70\N{EN DASH}160")
    go(clinic, "#/triage")
    expect(clinic.locator("tbody tr")).to_contain_text("50.0%")


def test_a_pattern_leads_to_its_day_with_that_days_amounts(visit, wearer):
    yesterday = utc_midnight(now()) - DAY
    night_low = [120] * 36 + [60] * 12 + [120] * 240
    times = range(yesterday - 9 * DAY, yesterday + DAY, 300)
    pairs = zip(times, night_low * 10, strict=True)
    readings = [{"time": format_time(time), "value": value} for time, value in pairs]
    wearer.post(f"{ME}/readings", json={"unit": "mg/dL", "readings": readings})
    at, noon = format_time(yesterday), format_time(yesterday + 12 * HOUR)
    meals = [{"time": at, "carbs_g": 40, "description": "Toast"}, {"time": noon, "carbs_g": 65}]
    wearer.post(f"{ME}/meals", json={"meals": meals})
    rate = {"time": at, "kind": "basal_rate", "units_per_hour": 0.85}
    wearer.post(f"{ME}/doses", json={"doses": [rate, {"time": at, "kind": "bolus", "units": 4}]})

    page = visit(wearer, wearer.page("report"), DESKTOP)
    page.get_by_label("Send them each Monday").check()
    expect(page.get_by_text("There is nowhere to send them yet")).to_be_visible()
    page.locator(".pattern", has_text="Lows at night").get_by_role("link").last.click()
    logged = page.locator(".card", has_text="Logged in this span")
    expect(logged).to_contain_text("Carbs105 gBolus insulin4.0 unitsBasal insulin20.4 units")
    chart = page.get_by_role("group", name="Timeline")
    expect(chart).to_contain_text("105 g in all")
    chart.press("Home")
    for part in ("120 mg/dL · basal 0.85 units an hour", "40 g carbs", "4 units"):
        expect(chart.locator(".readout")).to_contain_text(part)

    go(page, wearer.page("logbook"))
    expect(page.locator(".logged")).to_contain_text("00:0040 g carbs Toast")


def test_a_high_is_read_against_a_label(visit, wearer):
    wearer.patch(ME, json={"unit": "mmol/L"})
    wearer.wear_sensor([200, 280, 340])
    page = visit(wearer, wearer.page("history"))
    expect(page.locator(".chart text", has_text="20.0")).to_be_visible()


def test_a_period_of_years_names_them_and_has_its_csv(visit, wearer):
    readings = [{"time": "2025-03-01T12:00:00Z", "value": 100}]
    wearer.post(f"{ME}/readings", json={"unit": "mg/dL", "readings": readings})
    page = visit(wearer, wearer.page("days?days=400&to=2025-03-02"), DESKTOP)
    expect(page.get_by_role("button", name="27 Jan 2024 \N{EN DASH} 1 Mar 2025")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert len(download.value.path().read_bytes().splitlines()) == 401


def test_triage_tells_namesakes_apart_and_sorts_and_tags_them(visit, add_person):
    clinician = add_person("clinician")
    for born, mg_dl in (("1980-02-03", 100), ("2011-12-13", 150)):
        patient = add_person(name="John Smith")
        patient.patch(ME, json={"birth_date": born})
        patient.wear_sensor([mg_dl] * 3)
        patient.share_with(clinician)
    page = visit(clinician, device=DESKTOP)
    rows = page.locator("tbody tr")
    page.get_by_label("Order").select_option("mean")
    expect(rows).to_contain_text(["Born 13 Dec 2011", "Born 3 Feb 1980"])
    press(rows.last, "Tags: John Smith")
    submit(page, "Save", {"New tag": "Pump start"})
    press(page, "pump start 1")
    expect(rows).to_contain_text(["Born 3 Feb 1980"])
    expect(rows).to_have_count(1)
    with page.expect_download() as download:
        page.get_by_role("link", name="Readings, CSV").click()
    assert download.value.path().read_text().count(",100.0,") == 3


def test_a_note_being_written_outlives_going_away_but_not_being_saved(visit, wearer, add_person):
    clinician = add_person("clinician")
    wearer.share_with(clinician)
    page = visit(clinician, wearer.page("notes"), DESKTOP)
    page.get_by_label("New note").fill("Half a thought")
    go(page, "#/triage")
    page.go_back()
    expect(page.get_by_label("New note")).to_have_value("Half a thought")
    press(page, "Add note")
    expect(page.locator(".written")).to_have_text("Half a thought")
    expect(page.get_by_label("New note")).to_have_value("")


def test_links_follow_the_chosen_child_before_their_page_has_loaded(visit, add_person):
    parent = add_person("follower")
    first, second = (
        parent.post("/v1/dependants", json={"name": name, "timezone": "UTC"}).json()["id"]
        for name in ("First", "Second")
    )
    page = visit(parent, f"#/patients/{first}/now")
    # The request is never answered.
    page.route(f"**/v1/patients/{second}", lambda _: None)
    page.get_by_label("Viewing").select_option(label="Second")
    log = page.get_by_role("link", name="Log", exact=True)
    expect(log).to_have_attribute("href", f"#/patients/{second}/log")
    expect(page.locator("main")).to_have_text("Loading…")
    page.unroute_all(behavior="ignoreErrors")


def test_a_follower_of_glucose_sees_a_second_sensor_apart_from_the_trace(visit, wearer, add_person):
    follower = add_person("follower")
    wearer.wear_sensor([120] * 24)
    second = [{"time": format_time(now() - 100 - 300 * n), "value": 200} for n in range(12)]
    wearer.post(f"{ME}/readings", json={"unit": "mg/dL", "sensor": "Second", "readings": second})
    wearer.share_with(follower, scope="glucose")
    page = visit(follower, wearer.page("history"))
    expect(page.get_by_text("A second sensor")).to_be_visible()
    assert page.locator(".set-aside").get_attribute("d").count("M") == 12
