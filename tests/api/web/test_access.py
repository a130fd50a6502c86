"""Guardians, teams, admins and vendor links, on the pages."""

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from glycast.domain import locales
from glycast.domain.time import HOUR, now
from glycast.storage.accounts.shares import shares
from tests.api.web.visitors import DESKTOP, ME, go, press, submit
from tests.support.servers import wait_for
from tests.support.vendor_mock import Wearer

PASSWORD = "a long enough passphrase"


def row_of(page, text):
    return page.get_by_role("listitem").filter(has_text=text).first


@pytest.fixture
def guardian(wearer, add_person):
    guardian = add_person("follower")
    wearer.share_with(guardian, scope="manage")
    for name in ("Their phone", "Their spare"):
        guardian.post(f"/v1/patients/{wearer.id}/uploaders", json={"name": name})
    return guardian


def test_stopping_a_guardian_shows_what_goes_and_what_stopped_can_be_taken_over(
    visit, wearer, guardian
):
    page = visit(wearer, wearer.page("sharing"))
    expect(row_of(page, "Their phone")).to_contain_text(f"Set up by {guardian.email}")
    expect(page.get_by_text("Sent changes to connected apps.")).to_be_visible()
    press(page, f"Stop sharing with {guardian.email}")
    expect(page.get_by_role("dialog")).to_contain_text("Readings will stop")
    page.get_by_label("The app “Their phone”").check()
    submit(page, "Stop")
    assert [one["name"] for one in wearer.stored("uploaders")] == ["Their phone"]

    go(page, wearer.page("now"))
    page.get_by_role("link", name="A source of readings has stopped").click()
    press(page, "Take over Their spare")
    submit(page, "Take over")
    assert len(wearer.stored("uploaders")) == 2


def test_a_share_with_no_maker_is_put_up_for_review(visit, wearer, add_person):
    wearer.share_with(follower := add_person("follower"))
    with wearer.db.write() as connection:
        connection.execute(
            update(shares).filter_by(patient_key=wearer.key).values(made_by_key=None)
        )
    page = visit(wearer)
    page.get_by_role("link", name="Check who and what can reach this data").click()
    press(page, f"Keep {follower.email}")
    submit(page, "Keep")
    expect(page.get_by_text("Check this")).to_have_count(0)


def test_inviting_again_sends_a_new_link_and_leaves_the_terms(visit, wearer, inbox):
    email, page = f"friend-of-{wearer.email}", visit(wearer, wearer.page("sharing"))
    press(page, "Share with a person")
    page.get_by_label("They have no account yet").check()
    page.get_by_label("What they may do").select_option("glucose")
    submit(page, "Share", {"Their email": email, "Last day": "2099-03-01"})
    before = wearer.stored("shares")

    press(page, f"New link for {email}")
    wait_for(lambda: sum(to == [email] for to, _ in inbox) == 2)
    press(page, "Share with a person")
    page.get_by_label("Their email").fill(email)
    press(page, "Share")

    expect(page.get_by_role("dialog")).to_contain_text("They have a share already")
    assert wearer.stored("shares") == before


def test_a_profile_left_open_saves_only_what_was_changed(visit, wearer):
    page = visit(wearer, wearer.page("profile"))
    page.get_by_label("Date of birth").fill("1990-05-17")
    wearer.patch(ME, json={"timezone": "Asia/Tokyo", "unit": "mmol/L"})
    page.get_by_label("Country").select_option(label="Germany")
    press(page, "Save")

    expect(page.get_by_label("Time zone")).to_have_value("Asia/Tokyo")
    saved = wearer.get(ME).json()
    assert (saved["unit"], saved["country"], saved["birth_date"]) == ("mmol/L", "DE", "1990-05-17")
    offered = (
        page.get_by_label("Country").locator("option").evaluate_all("all => all.map(o => o.value)")
    )
    assert len(offered) > 240 and set(offered) - {""} <= set(locales.countries())


def test_a_follower_is_told_that_a_share_has_ended_and_can_erase_their_account(
    visit, wearer, add_person
):
    follower = add_person("follower")
    follower.post(follower.password_link, json={"password": PASSWORD})
    wearer.wear_sensor([120] * 3)
    share = wearer.share_with(follower)
    page = visit(follower, "#/people")
    expect(page.locator(".current .value")).to_have_text("120")
    wearer.delete(f"{ME}/shares/{share['id']}")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_text(f"You no longer have access to {wearer.email}")).to_be_visible()
    expect(page.locator(".current")).to_have_count(0)

    go(page, "#/account")
    expect(row_of(page, "This device")).to_be_visible()
    press(page, "Erase…")
    submit(page, "Erase everything", {"Your password": PASSWORD})
    expect(page.get_by_text("have been erased")).to_be_visible()


def test_a_colleague_joins_writes_for_the_team_and_discharges(visit, wearer, add_person):
    lead, newcomer = add_person("clinician"), add_person("clinician")
    team = lead.post("/v1/teams", json={"name": "Ward 9"}).json()
    wearer.post(f"{ME}/shares", json={"team_id": team["id"]})
    leads = visit(lead, "#/teams", DESKTOP)
    press(leads, "Invite a colleague")
    submit(leads, "Invite", {"Colleague's email": newcomer.email})
    expect(row_of(leads, newcomer.email)).to_contain_text("Invited")

    page = visit(newcomer, device=DESKTOP)
    page.get_by_role("link", name="Ward 9 asks you to join").click()
    press(page, "Join")
    expect(page.get_by_text("It sees 1 patient.")).to_be_visible()
    go(page, wearer.page("notes"))
    page.get_by_label("New note").fill("Moving away.")
    press(page, "Add note")
    expect(row_of(page, "Moving away.")).to_contain_text("for Ward 9")
    press(page, "Discharge…")
    submit(page, "Discharge")
    expect(page.get_by_text("has been discharged")).to_be_visible()
    assert wearer.stored("shares") == []


def test_an_admin_mends_an_email_and_disables_a_leaver(visit, add_person):
    leaver = add_person("clinician")
    page = visit(add_person("admin"), f"#/users?q={leaver.email}")
    press(page, f"Change {leaver.email}")
    submit(page, "Save", {"Email": (email := f"mended-{leaver.email}")})
    press(page, f"Disable {email}")
    submit(page, "Disable")
    expect(row_of(page, email)).to_contain_text("Disabled")
    assert page.request.get("/v1/session", headers=dict(leaver.headers)).status == 401


def test_a_parent_signs_in_to_libre_and_picks_their_child(visit, wearer, vendors):
    history = [(at, 140) for at in range(now() - 3 * HOUR, now() - HOUR // 3, 300)]
    children = [
        Wearer("Elder Child", [(now(), 200)]),
        Wearer("Younger Child", [(now(), 142)], history),
    ]
    vendors.add(wearer.email, "libre password", "de", *children)
    child = wearer.post("/v1/dependants", json={"name": "Younger"}).json()
    page = visit(wearer, f"#/patients/{child['id']}/connect")
    press(page, "FreeStyle Libre")
    submit(page, "Sign in", {"LibreLinkUp email": wearer.email, "Password": "libre password"})
    expect(page.get_by_role("heading", name="Which of these is Younger?")).to_be_visible()
    page.get_by_label("On LibreLinkUp").select_option(children[1].id)
    submit(page, "Get these readings")

    expect(row_of(page, "LibreLinkUp (Younger Child)")).to_contain_text("Newest reading")
    expect(page.get_by_text("Gap of")).to_have_count(0)
    go(page, f"#/patients/{child['id']}/now")
    expect(page.locator(".current .value")).to_have_text("142")
