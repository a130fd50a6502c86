"""What must hold on each page, for each kind of user, with data and without."""

import math

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from glycast.domain.time import DAY, HOUR, format_time, now
from tests.api.web.visitors import DESKTOP, ME, PHONE, go

MARKUP = "<img src=x onerror=alert(1)>" + "W" * 60
WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}


@pytest.fixture(scope="module")
def people(add_person):
    """Markup stands in every text that a user can set."""
    roles = ("patient", "follower", "clinician", "admin")
    people = {role: add_person(role, MARKUP) for role in roles} | {"newcomer": add_person()}
    patient = people["patient"]
    patient.wear_sensor([round(160 - 110 * math.sin(n / 20)) for n in range(7 * 288)])
    for time in map(format_time, range(now() - 6 * DAY, now(), 7 * HOUR)):
        entries = {
            "meals": {"carbs_g": 40, "description": MARKUP},
            "doses": {"kind": "bolus", "units": 4, "brand": MARKUP},
            "events": {"kind": "note", "text": MARKUP},
        }
        for name, entry in entries.items():
            patient.post(f"{ME}/{name}", json={name: [{"time": time, **entry}]})
    patient.post(f"{ME}/foods", json={"name": MARKUP, "carbs_g": 10})
    patient.post(f"{ME}/uploaders", json={"name": MARKUP})
    patient.share_with(people["follower"], scope="glucose")
    patient.share_with(people["clinician"])
    people["clinician"].post("/v1/teams", json={"name": MARKUP})
    people["clinician"].post(f"/v1/patients/{patient.id}/notes", json={"text": MARKUP})
    return people


def each_page(page):
    """Follows the navigation's links, and the tabs and patients that they lead to."""
    seen, links = set(), "nav a, tbody .name"
    waiting = [page.evaluate("location.hash")]
    while waiting:
        address = waiting.pop()
        seen.add(address)
        go(page, address)
        yield address
        found = page.locator(links).evaluate_all("links => links.map(link => link.hash)")
        waiting += [link for link in dict.fromkeys(found) if link not in {*seen, *waiting}]


@pytest.mark.parametrize(
    ("who", "device", "theme", "least_pages"),
    [
        ("patient", PHONE, "light", 16),
        ("newcomer", PHONE, "dark", 16),
        ("follower", PHONE, "dark", 9),
        ("clinician", DESKTOP, "dark", 11),
        ("admin", DESKTOP, "light", 3),
    ],
)
def test_every_page_loads_fits_keeps_text_as_text_and_is_accessible(
    visit, people, who, device, theme, least_pages
):
    page, axe, faults = visit(people[who], device=device, color_scheme=theme), Axe(), {}
    for address in each_page(page):
        expect(page.locator(".page h1")).to_be_attached()
        expect(page.locator("img[src=x]")).to_have_count(0)
        found = [
            (violation["id"], violation["nodes"][0]["html"])
            for violation in axe.run(page, options=WCAG).response["violations"]
        ]
        if page.evaluate("document.documentElement.scrollWidth") > device["viewport"]["width"]:
            found.append("is wider than the screen")
        words = page.locator("main").inner_text()
        faults[address] = found + [bad for bad in ("undefined", "NaN", "null") if bad in words]
    assert {address: found for address, found in faults.items() if found} == {}
    assert len(faults) >= least_pages


def test_the_policy_does_not_blind_the_accessibility_check(visit):
    page = visit.blank()
    page.goto("/")
    page.locator(".fine").first.evaluate("text => { text.style.color = '#ddd' }")
    violations = Axe().run(page, options=WCAG).response["violations"]
    assert [violation["id"] for violation in violations] == ["color-contrast"]


def test_the_browser_refuses_to_parse_a_string_as_markup(visit):
    page = visit.blank()
    page.goto("/")
    refusal = page.evaluate("try { document.body.innerHTML = '<b>' } catch (error) { error.name }")
    assert refusal == "TypeError"
    visit.faults.clear()


def test_a_page_that_fails_to_load_says_so_and_can_be_tried_again(visit, wearer):
    page = visit(wearer)
    page.route("**/report/agp*", lambda route: route.fulfill(status=502, body="<h1>"), times=1)
    page.get_by_role("link", name="Reports").click()
    expect(page.get_by_role("alert").filter(has_text="The server answered 502")).to_be_visible()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("No readings in this period")).to_be_visible()
