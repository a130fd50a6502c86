import pytest
from sqlalchemy import select

from glycast.domain.time import DAY, HOUR, MINUTE, now
from glycast.storage.accounts.credentials import credentials
from glycast.storage.accounts.users import users
from tests.support.in_process import ME

PASSWORD = "a long enough password"


def set_password(glycast, client, password=PASSWORD):
    return glycast.anonymous().post(f"/password/{client.link_secret}", json={"password": password})


def log_in(browser, client, password=PASSWORD, path="/v1/tokens"):
    login = {"email": client.user.email.upper(), "password": password, "device": "phone"}
    return browser.post(path, json=login)


@pytest.mark.slow
def test_an_account_has_no_password_until_its_link_is_used_once(glycast, patient):
    assert log_in(glycast.anonymous(), patient, "").status_code == 401
    assert set_password(glycast, patient, "short").status_code == 422
    assert set_password(glycast, patient).status_code == 204
    assert set_password(glycast, patient, "another long password").status_code == 401
    assert log_in(glycast.anonymous(), patient).status_code == 201


def test_a_link_expires_and_is_no_token(glycast, patient, set_clock):
    as_token = {"Authorization": f"Bearer {patient.link_secret}"}
    assert glycast.anonymous().get(ME, headers=as_token).status_code == 401
    set_clock(now() + 8 * DAY)
    assert set_password(glycast, patient).status_code == 401


@pytest.mark.slow
def test_revoking_one_device_leaves_the_others(glycast, patient):
    set_password(glycast, patient)
    phone = log_in(glycast.anonymous(), patient).json()
    as_phone = {"Authorization": f"Bearer {phone['token']}"}
    assert {t["device"] for t in patient.get("/v1/tokens").json()["tokens"]} == {"test", "phone"}
    assert glycast.add_user().delete(f"/v1/tokens/{phone['id']}").status_code == 404
    assert patient.get(ME, headers=as_phone).status_code == 200
    patient.delete(f"/v1/tokens/{phone['id']}")
    assert patient.get(ME, headers=as_phone).status_code == 401
    assert patient.get(ME).status_code == 200


@pytest.mark.slow
def test_the_database_holds_no_token_or_password(glycast, patient):
    set_password(glycast, patient)
    token = log_in(glycast.anonymous(), patient).json()["token"]
    with glycast.db.read() as connection:
        held = str([connection.execute(select(table)).all() for table in (users, credentials)])
    assert "$argon2id$" in held
    assert token not in held
    assert PASSWORD not in held


@pytest.mark.slow
def test_guessing_is_slowed_without_locking_the_uploader_out(glycast, patient, set_clock):
    set_password(glycast, patient)
    guesses = [log_in(glycast.anonymous(), patient, f"guess {n}") for n in range(11)]
    assert [guess.status_code for guess in guesses] == [401] * 10 + [429]
    assert int(guesses[-1].headers["Retry-After"]) <= 15 * MINUTE
    assert patient.get(ME).status_code == 200
    set_clock(now() + 15 * MINUTE)
    assert log_in(glycast.anonymous(), patient).status_code == 201


@pytest.mark.slow
def test_a_cookie_changes_nothing_without_its_csrf_token(glycast, patient):
    set_password(glycast, patient)
    browser = glycast.anonymous()
    login = log_in(browser, patient, path="/v1/session")
    assert "HttpOnly" in login.headers["set-cookie"]
    assert browser.get(ME).status_code == 200
    assert browser.patch(ME, json={"name": "x"}).status_code == 403
    assert browser.patch(ME, json={}, headers={"X-CSRF-Token": "wrong"}).status_code == 403
    csrf, cookie = {"X-CSRF-Token": login.json()["csrf_token"]}, browser.cookies["glycast"]
    assert browser.patch(ME, json={"name": "x"}, headers=csrf).status_code == 200
    browser.delete("/v1/session", headers=csrf)
    assert browser.get(ME, headers={"Cookie": f"glycast={cookie}"}).status_code == 401


def test_a_clinicians_session_ends_after_twelve_hours(glycast, set_clock):
    clinician = glycast.add_user("clinician")
    cookie = {"Cookie": f"glycast={clinician.put('/v1/session').cookies['glycast']}"}
    assert glycast.anonymous().get("/v1/session", headers=cookie).json()["role"] == "clinician"
    set_clock(now() + 12 * HOUR)
    assert glycast.anonymous().get("/v1/session", headers=cookie).status_code == 401


@pytest.mark.slow
def test_changing_the_password_needs_the_old_one_and_logs_browsers_out(glycast, patient):
    set_password(glycast, patient)
    browser = glycast.anonymous()
    log_in(browser, patient, path="/v1/session")
    change = {"current_password": "not the password", "password": "a brand new password"}
    assert patient.put("/v1/password", json=change).status_code == 403
    change["current_password"] = PASSWORD
    assert patient.put("/v1/password", json=change).status_code == 204
    assert browser.get(ME).status_code == 401
    assert log_in(browser, patient, change["password"]).status_code == 201


def test_only_an_admin_adds_accounts_and_gets_no_token_for_them(glycast, patient):
    account = {"email": "new@example.org", "role": "patient"}
    assert patient.post("/v1/users", json=account).status_code == 403
    admin = glycast.add_user("admin")
    assert admin.post("/v1/users", json=account).json().keys() == {"id", "password_link", "emailed"}
    assert admin.post("/v1/users", json=account).status_code == 409
