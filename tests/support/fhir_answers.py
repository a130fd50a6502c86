"""Reading FHIR answers through an independent R4 library."""

from fhirclient.models.fhirelementfactory import FHIRElementFactory


def valid(answer, status=200):
    """The library refuses unknown, missing and mistyped elements."""
    assert answer.status_code == status, answer.text
    assert answer.headers["content-type"] == "application/fhir+json"
    body = answer.json()
    assert FHIRElementFactory.instantiate(body["resourceType"], body).as_json() == body
    return body


def resources_in(bundle):
    return [entry["resource"] for entry in bundle.get("entry", [])]


def code_of(element):
    return element["code"]["coding"][0]["code"]


def refusal(answer, status):
    return valid(answer, status)["issue"][0]["diagnostics"]
