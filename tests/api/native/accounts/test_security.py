import re

import pyotp
import pytest

from glycast.api.http.rate_limits import RateLimit
from glycast.domain.time import HOUR, format_time, now
from glycast.services.accounts import invitations, users
from glycast.settings import Settings
from tests.support.in_process import ME, Glycast
from tests.support.mail_server import mail_server

PASSWORD = "a long enough password"


@pytest.fixture
def log_in(glycast, patient):
    patient.post(patient.link, json={"password": PASSWORD})
    login = {"email": patient.user.email, "password": PASSWORD, "device": "phone"}
    return lambda **extra: glycast.anonymous().post("/v1/tokens", json=login | extra)


@pytest.fixture
def inbox():
    with mail_server() as received:
        yield received


@pytest.mark.slow
def test_two_step_login_takes_each_code_once(patient, log_in, set_clock):
    set_clock(now())
    app = pyotp.parse_uri(patient.post("/v1/totp", json={"password": PASSWORD}).json()["uri"])
    assert log_in().status_code == 201
    assert patient.put("/v1/totp", json={"code": app.at(now() - HOUR)}).status_code == 422
    assert patient.put("/v1/totp", json={"code": app.at(now())}).json()["enabled"]
    assert log_in().json()["detail"].startswith("code: is required")
    set_clock(now() + 30)
    assert [log_in(code=app.at(now())).status_code for _ in range(2)] == [201, 401]
    assert patient.request("DELETE", "/v1/totp", json={"password": PASSWORD}).status_code == 403
    statuses = [log_in(code=f"{guess:07}").status_code for guess in range(10)]
    assert statuses[-1] == 429


@pytest.mark.slow
def test_a_recovery_code_stands_once_for_a_lost_app(glycast, patient, log_in):
    app = pyotp.parse_uri(patient.post("/v1/totp", json={"password": PASSWORD}).json()["uri"])
    first, second, third, *_ = patient.put("/v1/totp", json={"code": app.now()}).json()[
        "recovery_codes"
    ]
    typed = first.upper().replace("-", " ")
    assert [log_in(code=code).status_code for code in (typed, first)] == [201, 401]
    assert patient.get("/v1/totp").json()["recovery_codes_left"] == 9

    link = f"/password/{users.reset_password_link(glycast.db, patient.user)}"
    assert patient.post(link, json={"password": PASSWORD}).json()["detail"].startswith("code:")
    renewed = patient.post("/v1/recovery-codes", json={"password": PASSWORD, "code": second})
    assert log_in(code=third).status_code == 401
    reset = {"password": PASSWORD, "code": renewed.json()["recovery_codes"][0]}
    assert patient.post(link, json=reset).status_code == 204


@pytest.mark.slow
def test_devices_show_which_is_this_one_and_when_each_was_last_used(patient, log_in, set_clock):
    log_in()
    set_clock(now() + HOUR)
    patient.get(ME)
    listed = patient.get("/v1/tokens").json()["tokens"]
    assert {one["device"]: (one["current"], one["last_used_at"]) for one in listed} == {
        "test": (True, format_time(now())),
        "phone": (False, None),
    }


def test_a_common_password_is_refused(patient):
    assert "common" in patient.post(patient.link, json={"password": "Qwertyuiop"}).json()["detail"]


@pytest.mark.slow
def test_a_forgotten_password_is_reset_by_email(settings, db, inbox, set_clock):
    mail = {"mail_url": inbox.url, "public_url": "https://glycast.example.org"}
    glycast = Glycast(Settings(**dict(settings) | mail), db)
    patient, browser = glycast.add_user(), glycast.anonymous()
    for address in (patient.user.email, "nobody@example.org"):
        asked = browser.post("/v1/password-resets", json={"email": address}, headers={"Host": "x"})
        assert asked.status_code == 204
    glycast.run_jobs()
    [(recipients, body)] = inbox
    assert recipients == [patient.user.email]
    link = re.search(r"https://glycast\.example\.org(/password/[\w-]+)", body)[1]
    assert browser.get(link).status_code == 200
    set_clock(now() + HOUR + 1)
    assert browser.get(link).status_code == 401


def test_an_admin_can_renew_only_an_invitation_that_was_never_used(glycast, patient):
    admin = glycast.add_user("admin")
    invited = admin.post("/v1/users", json={"email": "new@example.org", "role": "clinician"}).json()
    renew = f"/v1/users/{invited['id']}/password-link"
    assert admin.post(renew).status_code == 201
    patient.post(f"{ME}/shares", json={"email": "new@example.org"})
    assert admin.post(renew).status_code == 409
    assert admin.post(f"/v1/users/{patient.user.id}/password-link").status_code == 409


@pytest.mark.parametrize("inviter", ["patient", "clinician"])
@pytest.mark.slow
def test_an_account_that_another_user_made_gets_a_share_only_by_its_code(glycast, patient, inviter):
    maker, invitee = glycast.add_user(inviter), {"email": "parent@example.org"}
    path = f"{ME}/followers"
    if inviter == "clinician":
        path = (
            f"/v1/teams/{maker.post('/v1/teams', json={'name': 'Ward'}).json()['id']}/invitations"
        )
    lost, link = (maker.post(path, json=invitee).json()["password_link"] for _ in range(2))
    assert patient.post(f"{ME}/followers", json=invitee).json()["password_link"] is None
    holder, proof = glycast.anonymous(), {"password": PASSWORD}
    assert [holder.post(one, json=proof).status_code for one in (lost, link)] == [401, 204]
    assert maker.post(path, json=invitee).json()["password_link"] is None

    def share(**terms):
        return patient.post(f"{ME}/shares", json=invitee | terms).status_code

    assert (share(), share(account_code="000000")) == (409, 422)
    session = holder.post("/v1/session", json=invitee | proof | {"device": "browser"}).json()
    assert holder.get(f"/v1/patients/{patient.user.id}/readings").status_code == 404
    assert (share(account_code=session["account_code"]), share(scope="glucose")) == (201, 201)
    assert holder.get(f"/v1/patients/{patient.user.id}/readings").status_code == 200


def test_a_patient_can_invite_only_so_many_followers(patient, monkeypatch):
    monkeypatch.setattr(invitations, "MOST_FOLLOWERS", 2)
    invited = [patient.post(f"{ME}/followers", json={"email": f"{n}@example.org"}) for n in "abca"]
    assert [answer.status_code for answer in invited] == [201, 201, 409, 201]


@pytest.mark.slow
def test_a_reset_ends_what_the_lost_password_opened_but_no_nightscout_app(glycast, patient, log_in):
    earlier = {"Authorization": f"Bearer {log_in().json()['token']}"}
    app = {"api-secret": patient.post(f"{ME}/uploaders", json={"name": "app"}).json()["secret"]}
    link, anyone = users.reset_password_link(glycast.db, patient.user), glycast.anonymous()
    page = anyone.post(f"/password/{link}", data={"password": "another long password"})
    assert "Your devices are logged out" in page.text
    assert anyone.get(ME, headers=earlier).status_code == 401
    assert anyone.get("/api/v1/entries.json", headers=app).status_code == 200
    again = {"Authorization": f"Bearer {log_in(password='another long password').json()['token']}"}
    [held] = anyone.get(f"{ME}/holdings", headers=again).json()["holdings"]
    assert held["needs_review"]


def test_one_callers_flood_is_refused_and_spares_the_others(glycast, patient, set_clock):
    glycast.app.state.account_rate = RateLimit(3)
    set_clock(now() // 60 * 60 + 20)
    answers = [patient.get(ME) for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert answers[-1].headers["Retry-After"] == "40"
    assert glycast.add_user().get(ME).status_code == 200
    set_clock(now() + 40)
    assert patient.get(ME).status_code == 200
