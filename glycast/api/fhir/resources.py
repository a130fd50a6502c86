"""Patients, readings and reports as FHIR resources."""

from base64 import b64encode

from glycast.analysis.bands import IN_RANGE, Band
from glycast.analysis.report import Report
from glycast.api.fhir import codes
from glycast.api.fhir.codes import READING_UNITS, Json, Kind, concept, quantity
from glycast.api.fhir.ids import ReadingId, SummaryId
from glycast.domain.entries import Reading
from glycast.domain.glucose import Unit
from glycast.domain.time import format_time
from glycast.domain.users import Patient, User
from glycast.services.reports.agp_report import pdf_of
from glycast.storage.engine.database import Database

_LABORATORY = [concept(codes.OBSERVATION_CATEGORIES, "laboratory", "Laboratory")]
_TOO_LITTLE = "Too little data to rely on: under 14 days, or the sensor was active under 70%."


def patient_resource(patient: Patient, base: str) -> Json:
    resource: Json = {
        "resourceType": "Patient",
        "id": patient.id,
        "identifier": [{"system": base, "value": patient.id}],
        "active": True,
    }
    if name := (patient.name or "").strip():
        resource["name"] = [{"text": name}]
    if patient.birth_date:
        resource["birthDate"] = patient.birth_date
    if patient.record_number:
        kind = concept(codes.IDENTIFIER_TYPES, "MR", "Medical record number")
        resource["identifier"].append({"type": kind, "value": patient.record_number})
    if patient.has_login:
        resource["telecom"] = [{"system": "email", "value": patient.email}]
    return resource


def reading_resource(patient: Patient, reading: Reading, kind: Kind) -> Json:
    unit = READING_UNITS[kind]
    return _observation(ReadingId(patient.id, kind, reading.time)) | {
        "status": "final",
        "effectiveDateTime": format_time(reading.time),
        "valueQuantity": quantity(unit.from_mg_dl(reading.mg_dl), unit),
    }


def summary_resources(patient: Patient, report: Report) -> dict[Kind, Json]:
    """The summary and its members. The profiles need a CV, so under two readings there are none."""
    metrics = report.metrics
    if metrics is None or metrics.cv is None:
        return {}
    mass, moles = report.figures(Unit.MG_DL), report.figures(Unit.MMOL_L)
    members: dict[Kind, Json] = {
        Kind.MEAN_MASS: _value(mass.number("mean"), Unit.MG_DL),
        Kind.MEAN_MOLES: _value(moles.number("mean"), Unit.MMOL_L),
        Kind.RANGES: {
            "component": [
                _time_in(name, band) | _value(mass.number(name), "%")
                for name, band in report.targets.bands.items()
            ]
        },
        Kind.GMI: _value(mass.number("gmi"), "%"),
        Kind.CV: _value(mass.number("cv"), "%"),
        Kind.DAYS_OF_WEAR: _value(report.days_with_data, "d"),
        Kind.SENSOR_ACTIVE: _value(mass.number("wear"), "%"),
    }
    references = [_reference(summary_id(patient, report, kind)) for kind in members]
    notes = [] if report.is_sufficient else [_TOO_LITTLE]
    if (target := report.targets.range) != IN_RANGE:
        notes.append(
            f"The ranges follow this patient's target of {target.label(Unit.MG_DL)} mg/dL."
        )
    caution = {"note": [{"text": note} for note in notes]} if notes else {}
    return {
        kind: _observation(summary_id(patient, report, kind)) | _period(report) | fields | caution
        for kind, fields in ({Kind.SUMMARY: {"hasMember": references}} | members).items()
    }


def report_resource(db: Database, reader: User, patient: Patient, report: Report) -> Json | None:
    """The PDF; None where there is no summary."""
    if len(report.trace) < 2:
        return None
    summary = summary_id(patient, report, Kind.SUMMARY)
    pdf = pdf_of(db, reader, patient, report, patient.unit)
    attachment = {"contentType": "application/pdf", "title": "Ambulatory glucose profile"}
    return {
        "resourceType": "DiagnosticReport",
        "id": str(summary),
        "meta": {"profile": [codes.profile_url("summary-pdf")]},
        "category": [concept(codes.REPORT_CATEGORIES, "LAB", "Laboratory")],
        "code": Kind.SUMMARY.code,
        "subject": {"reference": f"Patient/{patient.id}"},
        **_period(report),
        "issued": format_time(report.now),
        "result": [_reference(summary)],
        **({} if report.is_sufficient else {"conclusion": _TOO_LITTLE}),
        "presentedForm": [attachment | {"data": b64encode(pdf).decode()}],
    }


def summary_id(patient: Patient, report: Report, kind: Kind) -> SummaryId:
    return SummaryId(patient.id, kind, report.period.first_day, report.period.last_day)


def _observation(id_: ReadingId | SummaryId) -> Json:
    return {
        "resourceType": "Observation",
        "id": str(id_),
        "meta": {"profile": [id_.kind.profile]},
        "category": _LABORATORY,
        "code": id_.kind.code,
        "subject": {"reference": f"Patient/{id_.patient_id}"},
    }


def _period(report: Report) -> Json:
    period = report.period
    return {
        "status": "final" if period.end <= report.now else "preliminary",
        "effectivePeriod": {"start": str(period.first_day), "end": str(period.last_day)},
    }


def _time_in(name: str, band: Band) -> Json:
    """The codes name no limits, and a patient's may not be the usual ones."""
    limits = band.label(Unit.MG_DL)
    return {
        "code": concept(codes.LOINC, codes.RANGE_CODES[name], limits),
        "referenceRange": [{"text": f"Time with glucose {limits} mg/dL"}],
    }


def _value(value: float | None, unit: str) -> Json:
    assert value is not None
    return {"valueQuantity": quantity(value, unit)}


def _reference(id_: SummaryId) -> Json:
    return {"reference": f"Observation/{id_}"}
