import email
import email.policy
import re

import pyotp
import pytest
from aiosmtpd.controller import Controller

from glycast.api.rate_limits import RateLimit
from glycast.domain.time import HOUR, now
from glycast.settings import Settings
from tests.in_process import ME, Glycast
from tests.servers import free_port

PASSWORD = "a long enough password"


@pytest.fixture
def log_in(glycast, patient):
    patient.post(patient.link, json={"password": PASSWORD})
    login = {"email": patient.user.email, "password": PASSWORD, "device": "phone"}
    return lambda **extra: glycast.anonymous().post("/v1/tokens", json=login | extra)


@pytest.fixture
def inbox():
    class Inbox(list):
        async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
            message = email.message_from_bytes(envelope.content, policy=email.policy.default)
            self.append((envelope.rcpt_tos, message.get_body(["plain", "html"]).get_content()))
            return "250 OK"

    received = Inbox()
    server = Controller(received, hostname="127.0.0.1", port=free_port())
    received.url = f"mailto://127.0.0.1:{server.port}?from=glycast@example.org"
    server.start()
    yield received
    server.stop()


def test_two_step_login_takes_each_code_once(patient, log_in, set_clock):
    set_clock(now())
    app = pyotp.parse_uri(patient.post("/v1/totp", json={"password": PASSWORD}).json()["uri"])
    assert log_in().status_code == 201
    assert patient.put("/v1/totp", json={"code": app.at(now() - HOUR)}).status_code == 422
    assert patient.put("/v1/totp", json={"code": app.at(now())}).json() == {"enabled": True}
    assert log_in().json()["detail"].startswith("code: is required")
    set_clock(now() + 30)
    assert [log_in(code=app.at(now())).status_code for _ in range(2)] == [201, 401]
    assert patient.request("DELETE", "/v1/totp", json={"password": PASSWORD}).status_code == 403
    statuses = [log_in(code=f"{guess:07}").status_code for guess in range(10)]
    assert statuses[-1] == 429


def test_a_common_password_is_refused(patient):
    assert "common" in patient.post(patient.link, json={"password": "Qwertyuiop"}).json()["detail"]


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


def test_a_follower_made_by_one_patient_cannot_collect_anothers_share(glycast, patient):
    follower = {"email": "doctor@example.org"}
    assert patient.post(f"{ME}/followers", json=follower).json()["password_link"]
    assert patient.post(f"{ME}/shares", json=follower).status_code == 201
    other = glycast.add_user()
    assert other.post(f"{ME}/followers", json=follower).json() == {"password_link": None}
    assert other.post(f"{ME}/shares", json=follower).status_code == 409


def test_one_callers_flood_is_refused_and_spares_the_others(glycast, patient, set_clock):
    glycast.app.state.account_rate = RateLimit(3)
    set_clock(now() // 60 * 60 + 20)
    answers = [patient.get(ME) for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert answers[-1].headers["Retry-After"] == "40"
    assert glycast.add_user().get(ME).status_code == 200
    set_clock(now() + 40)
    assert patient.get(ME).status_code == 200
