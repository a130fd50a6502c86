"""Sensor readings and summaries, and the summary's PDF."""

from datetime import timedelta

from fastapi import Request

from glycast.analysis.periods import period_of
from glycast.analysis.report import Report
from glycast.api.fhir import codes, resources
from glycast.api.fhir.answers import FhirResponse, fhir_router
from glycast.api.fhir.codes import READING_UNITS, SUMMARY_KINDS, Json, Kind
from glycast.api.fhir.ids import ReadingId, SummaryId, no_such_resource, parse_id
from glycast.api.fhir.named import named
from glycast.api.fhir.patients import opened, subject_of
from glycast.api.fhir.search import BY_POST, Search, documented
from glycast.api.http.dependencies import Db
from glycast.domain.errors import InvalidInputError
from glycast.domain.time import now
from glycast.domain.users import Patient
from glycast.services.reports import reports
from glycast.services.timeline import history
from glycast.storage.engine.database import Database

router = fhir_router()

PARAMETERS = {
    "_id": "token",
    "patient": "reference",
    "subject": "reference",
    "code": "token",
    "category": "token",
    "date": "date",
}
_OF_OBSERVATIONS = (*PARAMETERS, "_sort", "_include")
HAS_MEMBER = "Observation:has-member"


@router.post("/Observation/_search", **BY_POST)
@router.get("/Observation", openapi_extra=documented(*_OF_OBSERVATIONS, "_count"))
def search_fhir_observations(request: Request, db: Db) -> FhirResponse:
    """Sensor readings; or, with their codes, the summary of the days that `date` touches."""
    search = Search(request, "Observation", _OF_OBSERVATIONS)
    if search.one("_sort") not in (None, "date", "-date"):
        raise InvalidInputError("_sort: must be date or -date")
    if search.one("_include") not in (None, HAS_MEMBER):
        raise InvalidInputError(f"_include: must be {HAS_MEMBER}")
    if search.all("_id"):
        return _observations_by_id(request, db, search)
    patient, kinds = subject_of(request, search), _kinds(search)
    # Summaries come first and are counted off; then the cursor is the next reading's time.
    cursor = search.cursor("s[0-9]|-?[0-9]{1,11}") or "s0"
    summaries, members = _summaries(db, patient, search, kinds) if cursor[0] == "s" else ([], [])
    first = int(cursor[1:]) if cursor[0] == "s" else 0
    positions = [f"s{index}" for index in range(first, len(summaries))]
    matches, total = summaries[first:], len(summaries)
    # Counting reads the whole history, so it waits to be asked for.
    is_counted = cursor == "s0" and (search.count == 0 or search.one("_total") == "accurate")
    # Asked for either unit, a reading is still one reading.
    if kind := next((kind for kind in READING_UNITS if kind in kinds), None):
        start, end = span = search.span(patient.zone)
        is_newest_first = search.one("_sort") == "-date"
        if cursor[0] != "s":
            at = int(cursor)
            span = (start, min(end, at + 1)) if is_newest_first else (max(start, at), end)
        page = history.readings_page(db, patient, *span, search.count + 1, is_newest_first)
        total += history.count_readings(db, patient, start, end) if is_counted else len(page)
        positions += [str(reading.time) for reading in page]
        matches += [resources.reading_resource(patient, reading, kind) for reading in page]
    matches, next_cursor = matches[: search.count], next(iter(positions[search.count :]), None)
    has_summary = any("hasMember" in match for match in matches)
    included = [member for member in members if has_summary and member not in matches]
    has_total = is_counted or (cursor == "s0" and next_cursor is None)
    return search.page(matches, total if has_total else None, next_cursor, included)


@router.get("/Observation/{observation_id}")
def read_fhir_observation(observation_id: str, request: Request, db: Db) -> FhirResponse:
    id_ = parse_id(observation_id)
    return _found(_observations(db, opened(request, id_.patient_id), id_).get(id_.kind))


@router.post("/DiagnosticReport/_search", **BY_POST)
@router.get("/DiagnosticReport", openapi_extra=documented(*PARAMETERS))
def search_fhir_reports(request: Request, db: Db) -> FhirResponse:
    """The PDF of the days that `date` touches."""
    search = Search(request, "DiagnosticReport", PARAMETERS)
    is_of_kind = search.allows("code", codes.LOINC, Kind.SUMMARY.loinc)
    is_of_kind &= search.allows("category", codes.REPORT_CATEGORIES, "LAB")
    found = []
    if search.all("_id"):
        for patient, id_ in named(request, search):
            if is_of_kind and isinstance(id_, SummaryId) and id_.kind is Kind.SUMMARY:
                found.append(_pdf_report(request, db, patient, id_))
    elif (patient := subject_of(request, search)) and is_of_kind:
        report = reports.report(db, patient, search.whole_days(patient.zone))
        found.append(resources.report_resource(db, request.state.caller, patient, report))
    return search.page_of(list(filter(None, found)))


@router.get("/DiagnosticReport/{report_id}")
def read_fhir_report(report_id: str, request: Request, db: Db) -> FhirResponse:
    id_ = parse_id(report_id)
    if not isinstance(id_, SummaryId) or id_.kind is not Kind.SUMMARY:
        raise no_such_resource()
    return _found(_pdf_report(request, db, opened(request, id_.patient_id), id_))


def _observations_by_id(request: Request, db: Db, search: Search) -> FhirResponse:
    found: list[Json] = []
    members: list[Json] = []
    if search.allows("category", codes.OBSERVATION_CATEGORIES, "laboratory"):
        for patient, id_ in named(request, search):
            made = _observations(db, patient, id_)
            if id_.kind in made:
                found.append(made.pop(id_.kind))
                members += made.values() if id_.kind is Kind.SUMMARY else []
    return search.page_of(found, members if search.one("_include") else [])


def _observations(db: Database, patient: Patient, id_: ReadingId | SummaryId) -> dict[Kind, Json]:
    """With a summary come all its members."""
    if isinstance(id_, ReadingId):
        page = history.readings_page(db, patient, id_.time, id_.time + 1, 1, False)
        return {id_.kind: resources.reading_resource(patient, page[0], id_.kind)} if page else {}
    report = _report(db, patient, id_)
    return resources.summary_resources(patient, report) if report else {}


def _pdf_report(request: Request, db: Database, patient: Patient, id_: SummaryId) -> Json | None:
    report = _report(db, patient, id_)
    return resources.report_resource(db, request.state.caller, patient, report) if report else None


def _kinds(search: Search) -> list[Kind]:
    if not search.allows("category", codes.OBSERVATION_CATEGORIES, "laboratory"):
        return []
    if not search.all("code"):
        return [Kind.READING_MASS]
    return [kind for kind in Kind if search.allows("code", codes.LOINC, kind.loinc)]


def _summaries(
    db: Database, patient: Patient, search: Search, kinds: list[Kind]
) -> tuple[list[Json], list[Json]]:
    """Those that match, and the members to include."""
    if set(kinds).isdisjoint(SUMMARY_KINDS):
        return [], []
    report = reports.report(db, patient, search.whole_days(patient.zone))
    made = resources.summary_resources(patient, report)
    members = list(made.values())[1:] if search.one("_include") else []
    return [resource for kind, resource in made.items() if kind in kinds], members


def _report(db: Database, patient: Patient, id_: SummaryId) -> Report | None:
    period = period_of(patient.zone, now(), id_.first_day, id_.last_day + timedelta(days=1))
    return reports.report(db, patient, period) if period.last_day == id_.last_day else None


def _found(resource: Json | None) -> FhirResponse:
    if resource is None:
        raise no_such_resource()
    return FhirResponse(resource)
