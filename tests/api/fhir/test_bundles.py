import pytest

from glycast.domain.time import format_time
from tests.support.fhir_answers import refusal, resources_in, valid
from tests.support.in_process import ME
from tests.support.traces import MARCH, share, spaced
from tests.support.uploads import upload

SUBMIT = "/fhir/$submit-cgm-bundle"


def reading(seconds, value, unit="mg/dL", subject="me", **changes):
    code = {"mg/dL": "99504-3", "mmol/L": "105272-9"}[unit]
    return {
        "resourceType": "Observation",
        "status": "final",
        "code": {"coding": [{"system": "http://loinc.org", "code": code}]},
        "subject": {"reference": f"Patient/{subject}"},
        "effectiveDateTime": format_time(MARCH + seconds),
        "valueQuantity": {"value": value, "system": "http://unitsofmeasure.org", "code": unit},
    } | changes


def bundle(*resources, method="POST"):
    entries = [
        {"resource": r, "request": {"method": method, "url": "Observation"}} for r in resources
    ]
    return {"resourceType": "Bundle", "type": "transaction", "entry": entries}


def submit(client, body, url=SUBMIT):
    answer = client.post(url, json=body, headers={"Content-Type": "application/fhir+json"})
    return [entry["response"] for entry in valid(answer)["entry"]]


def stored(client, path=ME):
    return [one["value"] for one in client.get(f"{path}/readings").json()["readings"]]


@pytest.mark.slow
def test_readings_are_stored_once_and_each_is_told_where(patient):
    upload(patient, [(MARCH + 602, 130)])
    body = bundle(reading(0, 120), reading(300, 5.0, "mmol/L"), reading(600, 130))
    first = submit(patient, body)
    assert [response["status"] for response in first] == ["201 Created", "201 Created", "200 OK"]
    found = [valid(patient.get(f"/fhir/{response['location']}")) for response in first]
    assert [one["valueQuantity"]["value"] for one in found] == stored(patient) == [120, 90.08, 130]
    wrapped = {"resourceType": "Parameters", "parameter": [{"name": "resource", "resource": body}]}
    assert submit(patient, wrapped) == [response | {"status": "200 OK"} for response in first]


def test_a_bad_entry_falls_alone_with_its_cause(patient):
    bad = {
        "status": reading(1000, 120, status="entered-in-error"),
        "needs a UTC offset": reading(0, 120, effectiveDateTime="2026-03-01"),
        "in the future": reading(10**9, 120),
        "other unit": reading(2000, 6.7),
        "is in mg/dL": reading(3000, 0, valueQuantity={"value": 25, "code": "mmol/L"}),
        "valueQuantity.value": reading(4000, "120"),
        "modifierExtension": reading(5000, 120, modifierExtension=[{"url": "urn:x"}]),
        "not a LOINC code": reading(6000, 120, code={"text": "Blood glucose"}),
    }
    *refused, accepted = submit(patient, bundle(*bad.values(), reading(0, 110)))
    for cause, response in zip(bad, refused, strict=True):
        assert response["status"].startswith("422")
        assert cause in response["outcome"]["issue"][0]["diagnostics"]
    assert (accepted["status"], stored(patient)) == ("201 Created", [110])


def test_a_bundle_in_the_wrong_unit_does_not_pass_for_severe_lows(patient):
    responses = submit(patient, bundle(reading(0, 15), reading(300, 18), reading(600, 22)))
    assert ({response["status"][:3] for response in responses}, stored(patient)) == ({"422"}, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ([], "should be an object"),
        (bundle(), "entry"),
        (bundle(reading(0, 120), method="DELETE"), "entry.0.request.method"),
        (bundle(reading(0, 120), {"resourceType": "MedicationRequest"}), "entry.1.resource"),
        (bundle(reading(0, 120), reading(300, 120, subject="other")), "the same patient"),
    ],
)
def test_a_bundle_that_the_guide_rules_out_is_refused_whole(patient, body, cause):
    assert cause in refusal(patient.post(SUBMIT, json=body), 400)
    assert stored(patient) == []


@pytest.mark.slow
def test_only_the_patient_or_a_guardian_may_submit(glycast, patient):
    clinician, stranger = glycast.add_user("clinician"), glycast.add_user()
    share(patient, clinician)
    body = bundle(reading(0, 120, subject=patient.user.id))
    assert "read access" in refusal(clinician.post(SUBMIT, json=body), 403)
    assert "No such patient" in refusal(stranger.post(f"{SUBMIT}?patient=me", json=body), 404)
    child = patient.post("/v1/dependants", json={"name": "Kit"}).json()["id"]
    submit(patient, bundle(reading(0, 150, subject=child)))
    assert (stored(patient), stored(patient, f"/v1/patients/{child}")) == ([], [150])


@pytest.mark.slow
def test_a_bundle_made_here_can_be_submitted_to_another_account(glycast, patient):
    upload(patient, spaced([100, 120, 140]))
    made = valid(patient.get("/fhir/Patient/me/$cgm-bundle?date=2026-03-01&readings=99504-3"))
    enclosed, urls = resources_in(made), {entry["fullUrl"] for entry in made["entry"]}
    references = [r for one in enclosed for r in one.get("hasMember", []) + one.get("result", [])]
    references += [one["subject"] for one in enclosed[1:]]
    assert len(urls) == 13
    assert {reference["reference"] for reference in references} <= urls
    other = glycast.add_user()
    assert "No such patient" in refusal(other.post(SUBMIT, json=made), 404)
    responses = submit(other, made, f"{SUBMIT}?patient=me")
    assert ["location" in response for response in responses] == [False] * 10 + [True] * 3
    assert "Not stored" in responses[1]["outcome"]["issue"][0]["diagnostics"]
    assert stored(other) == [100, 120, 140]
