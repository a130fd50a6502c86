"""The guide's submission bundle: taking one in, and making one to send on."""

from typing import Annotated
from uuid import NAMESPACE_URL, uuid5

from fastapi import Query, Request
from fastapi.concurrency import run_in_threadpool

from glycast.api.fhir import codes, resources
from glycast.api.fhir.answers import RESOURCE, FhirResponse, base_url, fhir_router, outcome
from glycast.api.fhir.codes import READING_UNITS, Json, Kind
from glycast.api.fhir.ids import ReadingId
from glycast.api.fhir.patients import id_in, opened
from glycast.api.fhir.search import Search, documented
from glycast.api.fhir.submitted import NotKept, Submission
from glycast.api.http.bodies import validated
from glycast.api.http.dependencies import Db, GlucoseReadablePatient
from glycast.domain.entries import Reading
from glycast.domain.errors import InvalidInputError, NotFoundError
from glycast.domain.ingest import Unreadable
from glycast.domain.limits import MAX_BATCH_ITEMS
from glycast.domain.sharing import Scope
from glycast.domain.time import format_time
from glycast.domain.users import Patient
from glycast.services.reports import reports
from glycast.services.timeline import fhir_ingest
from glycast.services.timeline.fhir_ingest import Receipt

router = fhir_router()

_BUNDLE_PARAMETERS = ("date", "readings", "subject")
_BUNDLE_BODY = {"requestBody": {"required": True, "content": RESOURCE}}


@router.post("/$submit-cgm-bundle", openapi_extra=_BUNDLE_BODY)
async def submit_cgm_bundle(
    request: Request,
    patient: Annotated[
        str | None, Query(description="Who the Patient enclosed in the bundle is on this server")
    ] = None,
) -> FhirResponse:
    """Store a transaction bundle's sensor readings. Each entry stands or falls alone."""
    return await run_in_threadpool(_submit, request, await request.body(), patient)


@router.get("/Patient/{patient_id}/$cgm-bundle", openapi_extra=documented(*_BUNDLE_PARAMETERS))
def make_cgm_bundle(request: Request, patient: GlucoseReadablePatient, db: Db) -> FhirResponse:
    """The summary of the days that `date` touches, ready for another `$submit-cgm-bundle`.

    `readings` adds those, by their LOINC code; `subject` is the receiver's `Patient/ID`.
    """
    search = Search(request, "Patient", _BUNDLE_PARAMETERS)
    report = reports.report(db, patient, search.whole_days(patient.zone))
    if (pdf := resources.report_resource(db, request.state.caller, patient, report)) is None:
        raise NotFoundError("There are too few readings in this period for a summary.")
    enclosed = [*resources.summary_resources(patient, report).values(), pdf]
    if not (subject := search.one("subject")):
        enclosed.insert(0, resources.patient_resource(patient, search.base))
    if code := search.one("readings"):
        if (kind := codes.KINDS_BY_LOINC.get(code)) not in READING_UNITS:
            raise InvalidInputError("readings: must be 99504-3 (mg/dL) or 105272-9 (mmol/L)")
        if len(enclosed) + len(report.trace) > MAX_BATCH_ITEMS:
            raise InvalidInputError(
                f"date: a bundle holds {MAX_BATCH_ITEMS:,} entries; ask for less"
            )
        readings = map(Reading, report.trace.times.tolist(), report.trace.mg_dl.tolist())
        enclosed += [resources.reading_resource(patient, reading, kind) for reading in readings]
    return FhirResponse(
        {
            "resourceType": "Bundle",
            "meta": {"profile": [codes.profile_url("data-submission-bundle")]},
            "type": "transaction",
            "timestamp": format_time(report.now),
            "entry": [_to_create(resource, search.base, subject) for resource in enclosed],
        }
    )


def _to_create(resource: Json, base: str, subject: str | None) -> Json:
    """With references that hold inside the bundle, and an identifier by which to know a repeat."""

    def urn(reference: str) -> str:
        return uuid5(NAMESPACE_URL, f"{base}/{reference}").urn

    resource_type = resource["resourceType"]
    sent = resource | {"identifier": [{"system": base, "value": resource["id"]}]}
    for name in {"hasMember", "result"} & resource.keys():
        sent[name] = [{"reference": urn(member["reference"])} for member in resource[name]]
    if "subject" in resource:
        sent["subject"] = {"reference": subject or urn(resource["subject"]["reference"])}
    request = {"method": "POST", "url": resource_type}
    # Today's summary will change, and the later one must not be taken for a repeat.
    if resource.get("status") == "preliminary":
        del sent["identifier"]
    else:
        request["ifNoneExist"] = f"identifier={base}|{resource['id']}"
    return {
        "fullUrl": urn(f"{resource_type}/{resource['id']}"),
        "resource": sent,
        "request": request,
    }


def _submit(request: Request, body: bytes, named: str | None) -> FhirResponse:
    submission = validated(Submission, body)
    patient, items = _patient_of(request, submission, named), submission.items()
    readings = [item for item in items if not isinstance(item, NotKept)]
    stored = iter(fhir_ingest.store(request.app.state.db, patient, readings))
    responses = [
        _response(patient, item if isinstance(item, NotKept) else next(stored)) for item in items
    ]
    entries = [{"response": response} for response in responses]
    return FhirResponse(
        {"resourceType": "Bundle", "type": "transaction-response", "entry": entries}
    )


def _patient_of(request: Request, submission: Submission, named: str | None) -> Patient:
    """Never guessed from the token: a parent could file a child's readings as their own."""
    subjects, enclosed = submission.subjects(), submission.enclosed_patients()
    if len(subjects) != 1:
        raise InvalidInputError(
            "subject: a bundle's entries must refer to one and the same patient"
        )
    [subject] = subjects
    reference = (named or enclosed[subject]) if subject in enclosed else subject
    if reference is None:
        raise InvalidInputError("patient: say who the enclosed Patient is, as in ?patient=me")
    patient = opened(request, id_in(reference, base_url(request)), Scope.MANAGE)
    if named and opened(request, id_in(named, base_url(request)), Scope.MANAGE) != patient:
        raise InvalidInputError("patient: is not the patient that the entries refer to")
    return patient


def _response(patient: Patient, result: Receipt | Unreadable | NotKept) -> Json:
    match result:
        case NotKept(reason):
            return {"status": "200 OK", "outcome": outcome("warning", "not-supported", reason)}
        case Unreadable(reason):
            refusal = outcome("error", "invalid", reason)
            return {"status": "422 Unprocessable Entity", "outcome": refusal}
    location = f"Observation/{ReadingId(patient.id, Kind.READING_MASS, result.time)}"
    return {"status": "201 Created" if result.is_new else "200 OK", "location": location}
