"""An inviter does not keep the account that they make, and an email goes to its owner."""

import re

import pytest

from glycast.services.accounts import users
from glycast.settings import Settings
from tests.support.in_process import ME, Glycast
from tests.support.mail_server import mail_server

# Most of these hash passwords.
pytestmark = pytest.mark.slow

PROOF = {"password": "a long enough password"}
INVITEE = {"email": "new@example.org"}


@pytest.fixture
def mailing(settings, db):
    """A server that sends email. `.last_mail()` gives the newest recipient and text."""
    with mail_server() as inbox:
        mail = {"mail_url": inbox.url, "public_url": "https://glycast.example.org"}
        glycast = Glycast(Settings(**dict(settings) | mail), db)
        glycast.last_mail = lambda: glycast.run_jobs() and (inbox[-1][0][0], inbox[-1][1])
        yield glycast


def link_in(text):
    return re.search(r"/password/[\w-]+", text)[0]


def opened(glycast, link, email=INVITEE["email"], **answers):
    client = glycast.anonymous()
    assert client.post(link, json=PROOF | answers).status_code == 204
    token = client.post("/v1/tokens", json=PROOF | {"email": email, "device": "phone"}).json()
    client.headers["Authorization"] = f"Bearer {token['token']}"
    return client


def invitations_of(clinician):
    return (
        f"/v1/teams/{clinician.post('/v1/teams', json={'name': 'Ward'}).json()['id']}/invitations"
    )


def test_with_mail_only_the_emails_owner_gets_the_link_and_needs_no_code(mailing):
    inviter, other = mailing.add_user(), mailing.add_user()
    answer = inviter.post(f"{ME}/followers", json=INVITEE).json()
    assert answer == {"password_link": None, "emailed": True}
    recipient, text = mailing.last_mail()
    assert recipient == INVITEE["email"] and inviter.user.email in text
    assert opened(mailing, link_in(text)).get("/v1/session").json()["email_confirmed"]
    assert other.post(f"{ME}/shares", json=INVITEE).status_code == 201


def test_what_an_inviter_set_up_ends_when_the_owner_resets_the_password(glycast):
    clinician = glycast.add_user("clinician")
    link = clinician.post(invitations_of(clinician), json=INVITEE).json()["password_link"]
    usurper = opened(glycast, link)
    usurper.post(f"{ME}/shares", json={"email": clinician.user.email, "scope": "manage"})
    spy, phone = (usurper.post(f"{ME}/uploaders", json={"name": n}).json() for n in ("Spy", "Own"))
    account = users.with_email(glycast.db, INVITEE["email"])

    link = f"/password/{users.reset_password_link(glycast.db, account)}"
    assert f"Sharing with {clinician.user.email}" in glycast.anonymous().get(link).text
    owner = opened(glycast, link, keep=[phone["id"]])

    assert clinician.get(f"/v1/patients/{account.id}").status_code == 404
    assert usurper.get(ME).status_code == 401
    answers = [
        owner.get("/api/v1/entries", headers={"api-secret": a["secret"]}) for a in (spy, phone)
    ]
    assert [answer.status_code for answer in answers] == [401, 200]


@pytest.mark.parametrize("is_opened", [False, True])
def test_an_invitation_does_not_keep_an_email_from_an_admin(glycast, patient, is_opened):
    link = patient.post(f"{ME}/followers", json=INVITEE).json()["password_link"]
    patient.post(f"{ME}/shares", json=INVITEE)
    squatter = is_opened and opened(glycast, link)
    added = glycast.add_user("admin").post("/v1/users", json=INVITEE | {"role": "clinician"})
    assert glycast.anonymous().post(link, json=PROOF).status_code == 401
    doctor = opened(glycast, added.json()["password_link"]).get("/v1/session").json()
    assert (doctor["role"], doctor["patients"]) == ("clinician", [])
    if squatter:
        assert squatter.get("/v1/session").json()["user"]["email"].endswith(".invalid")


def test_an_invitation_to_follow_does_not_keep_an_email_from_a_clinic(glycast, patient):
    patient.post(f"{ME}/followers", json=INVITEE)
    clinician = glycast.add_user("clinician")
    link = clinician.post(invitations_of(clinician), json=INVITEE).json()["password_link"]
    assert opened(glycast, link).get("/v1/session").json()["role"] == "patient"


def test_one_second_parent_is_invited_to_two_children(glycast):
    parent = glycast.add_user("follower")
    for name in ("Kit", "Sam"):
        child = f"/v1/patients/{parent.post('/v1/dependants', json={'name': name}).json()['id']}"
        link = parent.post(f"{child}/followers", json=INVITEE).json()["password_link"]
        assert parent.post(f"{child}/shares", json=INVITEE | {"scope": "manage"}).status_code == 201
    assert len(opened(glycast, link).get("/v1/session").json()["patients"]) == 2


def test_an_invitation_stops_opening_once_it_is_withdrawn_or_its_patient_is_erased(
    glycast, patient
):
    clinician = glycast.add_user("clinician")
    path = invitations_of(clinician)
    links = [clinician.post(path, json=INVITEE).json()["password_link"]]
    clinician.delete(f"{path}/{INVITEE['email']}")
    for email in ("stopped@example.org", "left@example.org"):
        links.append(patient.post(f"{ME}/followers", json={"email": email}).json()["password_link"])
    stopped = patient.post(f"{ME}/shares", json={"email": "stopped@example.org"}).json()
    patient.delete(f"{ME}/shares/{stopped['id']}")
    assert [glycast.anonymous().get(link).status_code for link in links] == [401, 401, 200]
    patient.post(patient.link, json=PROOF)
    assert patient.request("DELETE", ME, json=PROOF).status_code == 204
    assert glycast.anonymous().get(links[-1]).status_code == 401


def test_an_email_that_an_admin_set_gets_no_reset_until_its_holder_confirms_it(mailing):
    admin, patient = mailing.add_user("admin"), mailing.add_user()
    patient.post(patient.link, json=PROOF)
    edited = admin.patch(f"/v1/users/{patient.user.id}", json=INVITEE).json()
    assert (edited["email"], edited["email_confirmed"]) == (INVITEE["email"], False)
    mailing.anonymous().post("/v1/password-resets", json=INVITEE)
    assert not mailing.last_mail()

    patient.post("/v1/email", json=PROOF | INVITEE)
    code = {"code": re.search(r"\w{4}(-\w{4}){3}", mailing.last_mail()[1])[0].upper()}
    assert [one.put("/v1/email", json=code).status_code for one in (admin, patient)] == [422, 204]
    mailing.anonymous().post("/v1/password-resets", json=INVITEE)
    assert "/password/" in mailing.last_mail()[1]


def test_with_mail_an_admin_is_not_handed_the_link_either(mailing):
    added = mailing.add_user("admin").post("/v1/users", json=INVITEE | {"role": "clinician"})
    assert (added.json()["password_link"], added.json()["emailed"]) == (None, True)
    to, text = mailing.last_mail()
    assert to == INVITEE["email"] and opened(mailing, link_in(text)).get("/v1/session").is_success


def test_changing_a_password_that_the_inviter_chose_logs_the_inviter_out(glycast):
    clinician = glycast.add_user("clinician")
    link = clinician.post(invitations_of(clinician), json=INVITEE).json()["password_link"]
    inviter, owner = opened(glycast, link), glycast.anonymous()
    token = owner.post("/v1/tokens", json=PROOF | INVITEE | {"device": "mine"}).json()["token"]
    owner.headers["Authorization"] = f"Bearer {token}"
    inviter.post(f"{ME}/shares", json={"email": clinician.user.email, "scope": "manage"})
    change = {"current_password": PROOF["password"], "password": "one that only I know"}
    assert owner.put("/v1/password", json=change).is_success
    assert inviter.get(ME).status_code == 401
    assert owner.get("/v1/session").json()["patients"][0]["needs_review"]
