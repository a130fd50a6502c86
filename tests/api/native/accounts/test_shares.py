import pytest

from glycast.domain.time import HOUR, format_time, now
from tests.support.in_process import ME

MEAL = {"meals": [{"time": "2026-03-01T07:40:00Z", "carbs_g": 30}]}


def of(patient):
    return f"/v1/patients/{patient.user.id}"


def test_a_share_opens_reading_only_and_until_it_is_withdrawn(glycast, patient):
    clinician = glycast.add_user("clinician")
    share = patient.post(f"{ME}/shares", json={"email": clinician.user.email}).json()
    assert clinician.get(f"{of(patient)}/meals").status_code == 200
    assert clinician.post(f"{of(patient)}/meals", json=MEAL).status_code == 403
    assert [one["id"] for one in clinician.get("/v1/patients").json()["patients"]] == [
        patient.user.id
    ]
    patient.delete(f"{ME}/shares/{share['id']}")
    assert clinician.get(f"{of(patient)}/meals").status_code == 404
    assert clinician.get("/v1/patients").json()["patients"] == []


def test_a_share_keeps_to_its_scope_and_its_end(glycast, patient, set_clock):
    follower = glycast.add_user("follower")
    terms = {"email": follower.user.email, "scope": "glucose", "ends_at": format_time(now() + HOUR)}
    patient.post(f"{ME}/shares", json=terms)
    assert follower.get(f"{of(patient)}/readings").status_code == 200
    assert follower.get(f"{of(patient)}/meals").status_code == 403
    set_clock(now() + HOUR)
    assert follower.get(f"{of(patient)}/readings").status_code == 404


@pytest.mark.slow
def test_the_patient_sees_every_access_by_someone_else(glycast, patient):
    clinician = glycast.add_user("clinician")
    patient.post(f"{ME}/shares", json={"email": clinician.user.email})
    for path in ("readings", "readings", "meals"):
        clinician.get(f"{of(patient)}/{path}")
        patient.get(f"{ME}/{path}")
    clinician.get("/v1/patients")
    seen, query = [], {"limit": 1}
    while query.get("cursor", True):
        page = patient.get(f"{ME}/audit", params=query).json()
        seen += [
            (one["email"], one["action"]) for one in page["accesses"] for _ in range(one["times"])
        ]
        query["cursor"] = page["next"]
    actions = ["list_meals", "list_patients", "list_readings", "list_readings"]
    assert sorted(seen) == [(clinician.user.email, action) for action in actions]


@pytest.mark.slow
def test_a_team_reads_once_its_invitation_is_accepted_and_only_members_add_members(
    glycast, patient
):
    founder, colleague, admin = (glycast.add_user(r) for r in ("clinician", "clinician", "admin"))
    team_id = founder.post("/v1/teams", json={"name": "Diabetes clinic"}).json()["id"]
    invited = founder.post(f"/v1/teams/{team_id}/invitations", json={"email": patient.user.email})
    assert invited.json() == {"password_link": None, "emailed": False}
    assert founder.get(f"{of(patient)}/readings").status_code == 404

    [team] = patient.get(f"{ME}/invitations").json()["teams"]
    assert (
        patient.post(f"{ME}/shares", json={"team_id": team["id"]}).json()["team_name"]
        == team["name"]
    )
    assert patient.get(f"{ME}/invitations").json()["teams"] == []
    members, joining = f"/v1/teams/{team_id}/members", {"email": colleague.user.email}
    assert admin.post(members, json=joining).status_code == 403
    assert colleague.post(members, json=joining).status_code == 404
    founder.post(members, json=joining)
    colleague.put(f"/v1/teams/{team_id}/membership")
    assert colleague.get(f"{of(patient)}/readings").status_code == 200
    founder.delete(f"{members}/{colleague.user.email}")
    assert colleague.get(f"{of(patient)}/readings").status_code == 404


@pytest.mark.slow
def test_inviting_a_newcomer_gives_a_link_but_no_access(glycast):
    clinician = glycast.add_user("clinician")
    team_id = clinician.post("/v1/teams", json={"name": "Clinic"}).json()["id"]
    invitations = f"/v1/teams/{team_id}/invitations"
    link = clinician.post(invitations, json={"email": "new@example.org"}).json()["password_link"]
    assert glycast.anonymous().post(link, json={"password": "a long password"}).status_code == 204
    assert clinician.get(invitations).json()["emails"] == ["new@example.org"]
    assert clinician.get("/v1/patients").json()["patients"] == []


@pytest.mark.slow
def test_a_parent_manages_a_child_who_cannot_be_left_without_one(glycast):
    parent, other_parent = glycast.add_user("follower"), glycast.add_user("follower")
    child = f"/v1/patients/{parent.post('/v1/dependants', json={'name': 'Child'}).json()['id']}"
    assert parent.post(f"{child}/meals", json=MEAL).json()["accepted"] == 1
    job = parent.post(f"{child}/trainings").json()["job"]
    assert parent.get(f"/v1/jobs/{job}").status_code == 200
    assert other_parent.get(f"/v1/jobs/{job}").status_code == 404
    [own] = parent.get(f"{child}/shares").json()["shares"]
    assert parent.delete(f"{child}/shares/{own['id']}").status_code == 409
    parent.post(f"{child}/shares", json={"email": other_parent.user.email, "scope": "manage"})
    assert parent.delete(f"{child}/shares/{own['id']}").status_code == 204
    assert parent.get(f"{child}/meals").status_code == 404
