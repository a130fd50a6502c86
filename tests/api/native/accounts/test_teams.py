import pytest

from tests.support.in_process import ME

pytestmark = pytest.mark.slow

PROOF = {"password": "a long enough password"}


def found(clinician, *colleagues, name="Clinic"):
    path = f"/v1/teams/{clinician.post('/v1/teams', json={'name': name}).json()['id']}"
    for colleague in colleagues:
        clinician.post(f"{path}/members", json={"email": colleague.user.email})
        assert colleague.put(f"{path}/membership").status_code == 200
    return path


def seen_by(clinician, patient):
    notes = clinician.get(f"{patient.path}/notes").json()["notes"]
    [row] = clinician.get("/v1/patients").json()["patients"]
    return [note["by"] for note in notes], bool(row["reviewed"])


@pytest.fixture
def clinic(glycast, patient):
    """Its path, an author who has written a note and a review, and their colleague."""
    author, colleague = glycast.add_user("clinician"), glycast.add_user("clinician")
    path, patient.path = found(colleague, author), f"/v1/patients/{patient.user.id}"
    patient.post(f"{ME}/shares", json={"team_id": path.rpartition("/")[2]})
    author.post(f"{patient.path}/notes", json={"text": "Called."})
    author.put(f"{patient.path}/review")
    return path, author, colleague


def test_a_newcomer_sees_nothing_until_they_accept(glycast, patient, clinic):
    (path, author, _), newcomer = clinic, glycast.add_user("clinician")
    assert newcomer.put(f"{path}/membership").status_code == 404
    author.post(f"{path}/members", json={"email": newcomer.user.email})
    assert newcomer.get(f"{patient.path}/notes").status_code == 404
    assert [team["name"] for team in newcomer.get("/v1/team-invitations").json()["teams"]] == [
        "Clinic"
    ]
    newcomer.put(f"{path}/membership")
    assert seen_by(newcomer, patient) == ([author.user.email], True)


def test_joining_another_team_gives_none_of_a_clinics_notes_away(glycast, patient, clinic):
    (_, author, colleague), outsider = clinic, glycast.add_user("clinician")
    patient.post(f"{ME}/shares", json={"email": outsider.user.email, "scope": "glucose"})
    found(outsider, author, name="Elsewhere")
    author.post(f"{patient.path}/notes", json={"text": "Called again."})
    assert seen_by(outsider, patient) == ([], False)
    outsider.delete(f"{patient.path}/review")
    assert seen_by(colleague, patient) == ([author.user.email] * 2, True)


def test_a_note_for_one_of_two_teams_must_name_it(patient, clinic):
    _, author, colleague = clinic
    other = found(author, name="Study").rpartition("/")[2]
    patient.post(f"{ME}/shares", json={"team_id": other})
    notes = f"{patient.path}/notes"
    assert author.post(notes, json={"text": "Enrolled."}).status_code == 422
    assert author.post(notes, json={"text": "Enrolled.", "team_id": other}).status_code == 201
    assert [len(one.get(notes).json()["notes"]) for one in (author, colleague)] == [2, 1]


def test_a_team_keeps_its_notes_when_their_author_leaves_or_is_erased(patient, clinic):
    path, author, colleague = clinic
    author.delete(f"{path}/members/{author.user.email}")
    assert seen_by(colleague, patient) == ([author.user.email], True)
    author.post(author.link, json=PROOF)
    assert author.request("DELETE", "/v1/account", json=PROOF).status_code == 204
    assert seen_by(colleague, patient) == (["A former colleague"], True)


def test_a_team_ends_only_when_its_last_member_closes_it_by_name(patient, clinic):
    path, author, colleague = clinic

    def close(name):
        return colleague.request("DELETE", path, json={"name": name}).status_code

    assert close("Clinic") == 409
    colleague.delete(f"{path}/members/{author.user.email}")
    assert colleague.delete(f"{path}/members/{colleague.user.email}").status_code == 409
    colleague.post(colleague.link, json=PROOF)
    assert colleague.request("DELETE", "/v1/account", json=PROOF).status_code == 409
    assert (close("Other"), close("clinic")) == (422, 204)
    assert patient.get(f"{ME}/shares").json()["shares"] == []
    patient.post(f"{ME}/shares", json={"email": author.user.email})
    assert seen_by(author, patient) == ([author.user.email], False)


def test_a_team_discharges_a_patient_who_can_see_that_it_did(glycast, patient, clinic):
    path, author, _ = clinic
    discharge = f"{path}/patients/{patient.user.id}"
    assert glycast.add_user("clinician").delete(discharge).status_code == 404
    assert author.delete(discharge).status_code == 204
    assert author.get(patient.path).status_code == 404
    logged = [one["action"] for one in patient.get(f"{ME}/audit").json()["accesses"]]
    assert "discharge_patient" in logged
