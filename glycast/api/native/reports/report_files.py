"""Reports and records as files: the PDF for the patient's notes, CSV for a spreadsheet."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from glycast.analysis.targets import targets_for
from glycast.api.http.dependencies import (
    Caller,
    Db,
    GlucoseReadablePatient,
    ReadablePatient,
    authenticated_router,
    patient_router,
)
from glycast.api.native.clinic.triage import FilterQuery, WeekFigures, shown
from glycast.api.native.reports import report_schemas
from glycast.api.native.reports.report_periods import PeriodQuery, TargetsQuery
from glycast.api.native.shared.fields import GlucoseUnit
from glycast.api.native.shared.paging import SpanQuery, UnitQuery
from glycast.domain.entries import ActivityEpoch, Dose, Entry, Event, Meal, Reading, Sleep
from glycast.domain.glucose import Unit
from glycast.domain.time import format_time
from glycast.domain.users import Patient
from glycast.formats.agp_pdf.sheet import Paper
from glycast.formats.csv_rows import csv_chunks
from glycast.services.clinic import triage
from glycast.services.reports import agp_report, reports
from glycast.services.timeline import history

router = patient_router("reports")
list_router = authenticated_router("/v1", "triage")

_READING_COLUMNS = ("time", "local_time", "glucose", "unit")
_TIMELINE_COLUMNS = (
    *("time", "local_time", "kind", "glucose", "unit", "carbs_g", "protein_g", "fat_g"),
    *("insulin_units", "units_per_hour", "duration_minutes", "brand", "ketones_mmol_l"),
    *("steps", "counts", "heart_rate", "text"),
)
_DAY_COLUMNS = (
    *("date", "unit", "readings", "wear", "mean", "sd", "cv"),
    *report_schemas.Ranges.model_fields,
    *("tight_range", "gri"),
)
_TRIAGE_COLUMNS = (
    *("id", "name", "email", "urgency", "reasons", "last_reading", "from", "to", "unit"),
    *WeekFigures.model_fields,
    *("in_target_change", "reviewed_at", "reviewed_by", "notes"),
)


def _file_of(media_type: str) -> dict[str, Any]:
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"response_class": Response, "responses": {200: {"content": content}}}


@router.get("/report.pdf", **_file_of("application/pdf"))
def get_report_pdf(
    period: PeriodQuery,
    patient: GlucoseReadablePatient,
    db: Db,
    unit: Annotated[GlucoseUnit | None, Query(description="The patient's own, if unset")] = None,
    targets: TargetsQuery = None,
    paper: Paper = Paper.A4,
) -> Response:
    """The one-page ambulatory glucose profile."""
    made = reports.report(db, patient, period.of(patient))
    pdf = agp_report.pdf_of(
        patient, made, targets_for(patient, targets), unit or patient.unit, paper
    )
    name = f"agp-{patient.id[:8]}-{made.period.first_day}-{made.period.last_day}.pdf"
    return Response(pdf, 200, _saved_as("inline", name), "application/pdf")


@router.get("/report.csv", **_file_of("text/csv"))
def get_report_csv(
    period: PeriodQuery, patient: GlucoseReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> Response:
    """A row of figures for each of the patient's days; at most 366."""
    targets = targets_for(patient)
    rows = (
        dict(report_schemas.shown(day, targets, unit)) | {"date": str(day.period.first_day)}
        for day in reports.daily_reports(db, patient, period.of(patient))
    )
    return _csv(f"days-{patient.id[:8]}", _DAY_COLUMNS, rows)


@router.get("/readings.csv", **_file_of("text/csv"))
def get_readings_csv(
    span: SpanQuery, patient: GlucoseReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> Response:
    """Every reading of the span, oldest first."""
    readings = history.readings(db, patient, span.start, span.end)
    rows = (_row(reading, patient, unit) for reading in readings)
    return _csv(f"readings-{patient.id[:8]}", _READING_COLUMNS, rows)


@router.get("/timeline.csv", **_file_of("text/csv"))
def get_timeline_csv(
    span: SpanQuery, patient: ReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> Response:
    """Every reading, meal, dose, activity epoch, sleep and event of the span, oldest first."""
    items = history.everything(db, patient, span.start, span.end)
    rows = (_row(item, patient, unit) for item in items)
    return _csv(f"timeline-{patient.id[:8]}", _TIMELINE_COLUMNS, rows)


@list_router.get("/patients.csv", **_file_of("text/csv"))
def get_patients_csv(
    wanted: FilterQuery, caller: Caller, db: Db, unit: UnitQuery = Unit.MG_DL
) -> Response:
    """The triage list, with the latest week's figures."""
    found = triage.triage(db, caller, wanted, unit)
    rows = (_triage_row(shown(case, unit, found.at), unit) for case in found.cases)
    return _csv("patients", _TRIAGE_COLUMNS, rows)


def _triage_row(case: dict[str, Any], unit: Unit) -> dict[str, Any]:
    review = case["reviewed"] or {}
    return {
        **case,
        **case["week"],
        "unit": unit,
        "reasons": "; ".join(reason["text"] for reason in case["reasons"]),
        "reviewed_at": review.get("time"),
        "reviewed_by": review.get("by"),
    }


def _row(item: Reading | Entry, patient: Patient, unit: Unit) -> dict[str, Any]:
    local_time = datetime.fromtimestamp(item.time, patient.zone).isoformat(" ")[:19]
    return {"time": format_time(item.time), "local_time": local_time, **_cells(item, unit)}


def _cells(item: Reading | Entry, unit: Unit) -> dict[str, Any]:
    if isinstance(item, Reading):
        return {"kind": "reading", "glucose": unit.from_mg_dl(item.mg_dl), "unit": unit}
    cells = {name: getattr(item, name) for name in item.__slots__ if name != "time"}
    match item:
        case Meal():
            return cells | {"kind": "meal", "text": item.description}
        case Dose():
            return cells | {"kind": f"insulin_{item.kind}", "insulin_units": item.units}
        case ActivityEpoch():
            return cells | {"kind": "activity", "duration_minutes": round(item.seconds / 60, 2)}
        case Sleep():
            return {"kind": "sleep", "duration_minutes": round((item.end - item.time) / 60, 2)}
        case Event(mg_dl=None):
            return cells
        case Event():
            return cells | {"glucose": unit.from_mg_dl(cells["mg_dl"]), "unit": unit}


def _csv(name: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Response:
    headers = _saved_as("attachment", f"{name}.csv")
    return StreamingResponse(csv_chunks(columns, rows), 200, headers, "text/csv")


def _saved_as(disposition: str, name: str) -> dict[str, str]:
    return {"Content-Disposition": f'{disposition}; filename="glycast-{name}"'}
