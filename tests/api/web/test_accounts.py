"""Logging in and out, and what an admin does."""

import re

import pyotp
from playwright.sync_api import expect

from glycast.domain.time import now
from glycast.services.accounts import invitations, users
from glycast.settings import Settings
from tests.api.web.visitors import DESKTOP, go, press, submit
from tests.support.servers import wait_for

PASSWORD = "a long enough passphrase"
CODE = "Code from your authenticator app"


def set_password_and_log_in(page, link):
    """By keyboard alone."""
    page.goto(link)
    expect(page.get_by_label("New password")).to_be_focused()
    page.keyboard.type(f"{PASSWORD}\n")
    page.get_by_role("link", name="Log in").press("Enter")
    expect(page.get_by_label("Password")).to_be_focused()
    page.keyboard.type(f"{PASSWORD}\n")
    expect(page.locator(".page")).to_be_visible()


def link_emailed_to(email, inbox):
    [text] = wait_for(lambda: [text for to, text in inbox if to == [email]])
    return re.search(r"http\S+/password/[\w-]+", text)[0]


def test_an_admins_invitation_leads_through_a_password_to_the_first_page(visit, add_person, inbox):
    admin = visit(add_person("admin"), "#/users", DESKTOP)
    press(admin, "Invite someone")
    submit(admin, "Create account", {"Email": "invited@example.org"})
    link = link_emailed_to("invited@example.org", inbox)

    page = visit.blank()
    set_password_and_log_in(page, link)

    expect(page.get_by_text("Readings will appear here")).to_be_visible()
    assert page.evaluate("document.cookie") == ""
    page.goto(link)
    expect(page.get_by_role("heading", name="This link does not work")).to_be_visible()


def test_a_wrong_password_is_told_and_logging_out_ends_the_session(visit, wearer):
    page = visit.blank()
    set_password_and_log_in(page, wearer.password_link)
    go(page, "#/account")
    press(page, "Log out")

    page.get_by_label("Email", exact=True).fill(wearer.email)
    page.get_by_label("Password", exact=True).fill("not the password")
    press(page, "Log in")

    expect(page.get_by_role("alert")).to_contain_text(re.compile("password", re.IGNORECASE))
    assert page.request.get("/v1/session").status == 401


def test_a_forgotten_password_is_reset_by_the_emailed_link(visit, wearer, inbox):
    wearer.post(wearer.password_link, json={"password": "the one that was forgotten"})
    page = visit.blank()
    page.goto("/")
    page.get_by_label("Email").fill(wearer.email)
    press(page, "Forgotten your password?")
    submit(page, "Email me a link")
    expect(page.get_by_text("a link is on its way")).to_be_visible()
    link = link_emailed_to(wearer.email, inbox)

    page.goto(link)
    page.get_by_label("New password").fill("password123")
    press(page, "Set password")
    expect(page.get_by_role("alert")).to_contain_text("That password is among the most common")
    set_password_and_log_in(page, link)


def test_changing_the_password_asks_for_the_old_one_and_then_for_a_login(visit, wearer):
    wearer.post(wearer.password_link, json={"password": PASSWORD})
    page = visit(wearer, "#/account")
    press(page, "Change password")
    page.get_by_label("Your password").fill("not the password")
    page.get_by_label("New password").fill("a brand new passphrase")
    press(page, "Change")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_have_text("Your password: is wrong")

    submit(page, "Change", {"Your password": PASSWORD})
    page.get_by_label("Email", exact=True).fill(wearer.email)
    page.get_by_label("Password", exact=True).fill("a brand new passphrase")
    press(page, "Log in")
    expect(page.locator(".page-account")).to_be_visible()


def test_a_follower_of_another_patient_is_shared_with_by_their_code(visit, wearer, add_person):
    invitee = {"email": "grandparent@example.org"}
    theirs = visit.blank()
    # On a server with no mail, the inviter is handed the link.
    inviter = add_person()
    by = users.with_email(inviter.db, inviter.email)
    invited = invitations.invite_follower(inviter.db, Settings(), by, by, invitee["email"])
    set_password_and_log_in(theirs, users.password_link("", invited.link_secret))
    code = theirs.locator("code").inner_text()

    page = visit(wearer, wearer.page("sharing"))
    press(page, "Share with a person")
    page.get_by_label("Their email").fill(invitee["email"])
    press(page, "Share")
    expect(page.get_by_label("Their account code")).to_be_focused()
    submit(page, "Share", {"Their account code": code})
    assert [share["email"] for share in wearer.stored("shares")] == [invitee["email"]]


def test_two_step_login_is_set_up_and_then_asked_for(visit, wearer):
    page = visit.blank()
    set_password_and_log_in(page, wearer.password_link)
    go(page, "#/account")
    press(page, "Turn on")
    submit(page, "Next", {"Your password": PASSWORD})
    authenticator = pyotp.TOTP(page.get_by_label("Key", exact=True).input_value())
    submit(page, "Turn on", {CODE: authenticator.now()})
    recovery_code = page.get_by_role("dialog").locator("code").first.inner_text()
    press(page, "Close")

    # A code works once, so this is the next one.
    for code in (authenticator.at(now() + 30), recovery_code):
        go(page, "#/account")
        press(page, "Log out")
        page.get_by_label("Email", exact=True).fill(wearer.email)
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        press(page, "Log in")
        expect(page.get_by_label(CODE)).to_be_focused()
        page.keyboard.type(f"{code}\n")
        expect(page.locator(".page-now")).to_be_visible()


def test_a_login_link_leaves_no_token_in_the_address(visit, wearer):
    page = visit(wearer)
    assert wearer.token not in page.url
    page.goto("/#login=not-a-token")
    expect(page.get_by_text("That login link no longer works")).to_be_visible()


def test_a_revoked_session_takes_the_data_off_the_screen(visit, wearer):
    wearer.wear_sensor([120])
    page = visit(wearer)
    [browser] = [
        token for token in wearer.get("/v1/tokens").json()["tokens"] if token["expires_at"]
    ]

    wearer.delete(f"/v1/tokens/{browser['id']}")
    wearer.wear_sensor([121], minutes_ago=-1)

    expect(page.get_by_text("You have been logged out")).to_be_visible()
    expect(page.locator(".current")).to_have_count(0)


def test_erasing_needs_the_password_and_a_wrong_one_does_not_log_out(visit, wearer):
    page = visit.blank()
    set_password_and_log_in(page, wearer.password_link)
    go(page, wearer.page("profile"))
    press(page, "Erase…")
    page.get_by_label("Your password").fill("not the password")
    press(page, "Erase everything")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("assword")

    page.get_by_label("Your password").fill(PASSWORD)
    press(page, "Erase everything")

    expect(page.get_by_text("Your account and all its data have been erased")).to_be_visible()
    with_token = page.request.get("/v1/session", headers=dict(wearer.headers))
    assert with_token.status == 401


def test_the_api_reference_loads_from_this_server(visit):
    page = visit.blank(DESKTOP)
    page.goto("/docs")
    expect(page.get_by_text("/v1/tokens", exact=True).first).to_be_attached()
