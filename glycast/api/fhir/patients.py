"""Patients, and whom a search is about."""

from fastapi import Request

from glycast.access import access
from glycast.api.fhir.answers import FhirResponse, base_url, fhir_router
from glycast.api.fhir.resources import patient_resource
from glycast.api.fhir.search import BY_POST, Search, documented
from glycast.api.http.dependencies import Caller, Db, GlucoseReadablePatient
from glycast.domain.errors import InvalidInputError
from glycast.domain.sharing import Scope
from glycast.domain.users import Patient, Role

router = fhir_router()

PARAMETERS = {
    "_id": "token",
    "identifier": "token",
    "name": "string",
    "email": "token",
    "birthdate": "date",
}


@router.post("/Patient/_search", **BY_POST)
@router.get("/Patient", openapi_extra=documented(*PARAMETERS, "_count"))
def search_fhir_patients(request: Request, caller: Caller, db: Db) -> FhirResponse:
    """Among those whose glucose the caller may read."""
    search = Search(request, "Patient", PARAMETERS)
    found = [patient for patient in access.readable_patients(db, caller) if _meets(patient, search)]
    found.sort(key=lambda patient: patient.key)
    on_page, next_cursor = search.cut(found)
    resources = [patient_resource(patient, search.base) for patient in on_page]
    return search.page(resources, len(found), next_cursor)


@router.get("/Patient/{patient_id}")
def read_fhir_patient(request: Request, patient: GlucoseReadablePatient) -> FhirResponse:
    return FhirResponse(patient_resource(patient, base_url(request)))


def subject_of(request: Request, search: Search) -> Patient:
    reference = search.one("patient", "subject")
    if reference is None and request.state.caller.role is not Role.PATIENT:
        raise InvalidInputError("patient: is required")
    return opened(request, id_in(reference or "me", search.base))


def opened(request: Request, patient_id: str, needed: Scope = Scope.GLUCOSE) -> Patient:
    db, action = request.app.state.db, request.scope["route"].name
    return access.open_patient(db, request.state.caller, patient_id, needed, action)


def id_in(reference: str, base: str) -> str:
    return reference.removeprefix(f"{base}/").removeprefix("Patient/")


def _meets(patient: Patient, search: Search) -> bool:
    name = f" {patient.name or ''}".casefold()
    return (
        search.allows("_id", "", patient.id)
        and (
            search.allows("identifier", search.base, patient.id)
            or bool(
                patient.record_number and search.allows("identifier", "", patient.record_number)
            )
        )
        and search.holds_date("birthdate", patient.birth_date)
        and all(patient.email in value.lower().split(",") for value in search.all("email"))
        and all(
            any(f" {start}" in name for start in value.casefold().split(","))
            for value in search.all("name")
        )
    )
