"""What an admin can do to an account, and what each role can do with its own."""

import io
import zipfile

import pytest

from tests.support.contents import contents
from tests.support.in_process import ME
from tests.support.uploads import ending_now, upload

PROOF = {"password": "a long enough password"}


@pytest.mark.slow
def test_a_disabled_account_opens_nothing_until_it_is_enabled(glycast, patient):
    admin, leaver = glycast.add_user("admin"), glycast.add_user("clinician")
    patient.post(f"{ME}/shares", json={"email": leaver.user.email, "scope": "manage"})
    app = leaver.post(f"/v1/patients/{patient.user.id}/uploaders", json={"name": "App"}).json()
    leaver.post(leaver.link, json=PROOF)

    def statuses_when(disabled):
        admin.patch(f"/v1/users/{leaver.user.id}", json={"disabled": disabled})
        anyone, login = glycast.anonymous(), PROOF | {"email": leaver.user.email, "device": "pc"}
        by_app = anyone.get("/api/v1/entries", headers={"api-secret": app["secret"]})
        answers = leaver.get("/v1/session"), anyone.post("/v1/tokens", json=login), by_app
        return [answer.status_code for answer in answers]

    assert statuses_when(disabled=True) == [401, 401, 401]
    assert statuses_when(disabled=False) == [401, 201, 200]
    assert admin.patch(f"/v1/users/{admin.user.id}", json={"disabled": True}).status_code == 409


@pytest.mark.slow
def test_a_role_changes_unless_that_would_strand_data(glycast, patient):
    admin, follower = glycast.add_user("admin"), glycast.add_user("follower")
    upload(patient, ending_now([100]))
    for client, status in ((follower, 200), (patient, 409)):
        changed = admin.patch(f"/v1/users/{client.user.id}", json={"role": "clinician"})
        assert changed.status_code == status
    assert follower.get("/v1/session").json()["role"] == "clinician"


def test_an_admin_withdraws_only_an_invitation_that_was_never_used(glycast, patient):
    admin = glycast.add_user("admin")
    invited = admin.post("/v1/users", json={"email": "typo@example.org", "role": "patient"}).json()
    assert admin.delete(f"/v1/users/{patient.user.id}").status_code == 409
    assert admin.delete(f"/v1/users/{invited['id']}").status_code == 204
    assert glycast.anonymous().get(invited["password_link"]).status_code == 401


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
@pytest.mark.parametrize("role", ["follower", "clinician", "admin"])
@pytest.mark.slow
def test_every_role_can_export_and_erase_its_account(glycast, patient, role):
    client = glycast.add_user(role)
    patient.post(f"{ME}/shares", json={"email": client.user.email})
    client.get(f"/v1/patients/{patient.user.id}/readings")
    with zipfile.ZipFile(io.BytesIO(client.get("/v1/account/export").content)) as archive:
        assert client.user.email in archive.read("tables/users.jsonl").decode()
        assert patient.user.email in archive.read("glycast-export.json").decode()
    client.post(client.link, json=PROOF)
    assert client.request("DELETE", "/v1/account", json=PROOF).status_code == 204
    assert client.user.email not in repr(contents(glycast.db))
