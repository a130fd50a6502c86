"""Reports and records as files: the PDF for the patient's notes, CSV for a spreadsheet."""

from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from glycast.analysis.figures import RANGES
from glycast.api.http.dependencies import (
    Caller,
    Db,
    GlucoseReadablePatient,
    ReadablePatient,
    authenticated_router,
    patient_router,
)
from glycast.api.native.clinic.triage import FilterQuery, to_response
from glycast.api.native.reports.report_charts import with_totals
from glycast.api.native.reports.report_periods import PeriodQuery, TargetsQuery
from glycast.api.native.reports.totals import DayAmounts, amount_fields
from glycast.api.native.shared.fields import GlucoseUnit
from glycast.api.native.shared.paging import SpanQuery, UnitQuery
from glycast.domain.glucose import Unit
from glycast.formats.agp_pdf.sheet import Paper
from glycast.formats.csv_rows import csv_chunks
from glycast.services.clinic import triage
from glycast.services.reports import agp_report, exports, reports

router = patient_router("reports")
list_router = authenticated_router("/v1", "triage")

_MOST_ROWS = 3660
# New columns go last, so that a spreadsheet which counts them keeps working.
_DAY_FIGURES = ("wear", "mean", "sd", "cv", *RANGES, "tight_range", "gri")
_DAY_COLUMNS = ("date", "unit", "readings", *_DAY_FIGURES, "range", *DayAmounts.model_fields)
_TRIAGE_COLUMNS = (
    *("id", "name", "email", "urgency", "reasons", "last_reading", "from", "to", "unit", *RANGES),
    *("wear", "mean", "cv", "gmi", "in_target", "low_episodes", "very_low_episodes"),
    *("in_target_change", "reviewed_at", "reviewed_by", "notes"),
    *("range", "birth_date", "record_number", "tags"),
)


def _file_of(media_type: str) -> dict[str, Any]:
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"response_class": Response, "responses": {200: {"content": content}}}


@router.get("/report.pdf", **_file_of("application/pdf"))
def get_report_pdf(
    period: PeriodQuery,
    caller: Caller,
    patient: GlucoseReadablePatient,
    db: Db,
    unit: Annotated[GlucoseUnit | None, Query(description="The patient's own, if unset")] = None,
    targets: TargetsQuery = None,
    paper: Paper = Paper.A4,
) -> Response:
    """The one-page ambulatory glucose profile."""
    made = reports.report(db, patient, period.of(patient), targets)
    pdf = agp_report.pdf_of(db, caller, patient, made, unit or patient.unit, paper)
    name = f"agp-{patient.id[:8]}-{made.period.first_day}-{made.period.last_day}.pdf"
    return Response(pdf, 200, _saved_as("inline", name), "application/pdf")


@router.get("/report.csv", **_file_of("text/csv"))
def get_report_csv(
    period: PeriodQuery,
    caller: Caller,
    patient: GlucoseReadablePatient,
    db: Db,
    unit: UnitQuery = Unit.MG_DL,
    targets: TargetsQuery = None,
) -> Response:
    """A row of figures for each of the patient's days; at most ten years of them."""
    made = reports.report(db, patient, reports.listable(period.of(patient), _MOST_ROWS), targets)
    rows = (
        {"date": str(day.period.first_day), "unit": unit, "readings": len(day.trace)}
        | {"range": made.targets.range.label(unit)}
        | day.figures(unit).numbers(_DAY_FIGURES)
        | amount_fields(totals)
        for day, totals in with_totals(db, caller, patient, made)
    )
    return _csv(f"days-{patient.id[:8]}", csv_chunks(_DAY_COLUMNS, rows))


@router.get("/readings.csv", **_file_of("text/csv"))
def get_readings_csv(
    span: SpanQuery, patient: GlucoseReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> Response:
    """Every reading of the span, oldest first."""
    chunks = exports.readings_csv(db, patient, span.start, span.end, unit)
    return _csv(f"readings-{patient.id[:8]}", chunks)


@router.get("/timeline.csv", **_file_of("text/csv"))
def get_timeline_csv(
    span: SpanQuery, patient: ReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> Response:
    """Every reading, meal, dose, activity epoch, sleep and event of the span, oldest first."""
    chunks = exports.timeline_csv(db, patient, span.start, span.end, unit)
    return _csv(f"timeline-{patient.id[:8]}", chunks)


@list_router.get("/patients.csv", **_file_of("text/csv"))
def get_patients_csv(
    wanted: FilterQuery, caller: Caller, db: Db, unit: UnitQuery = Unit.MG_DL
) -> Response:
    """The triage list, with the latest week's figures."""
    found = triage.triage(db, caller, wanted, unit)
    rows = (_triage_row(to_response(case), unit) for case in found.cases)
    return _csv("patients", csv_chunks(_TRIAGE_COLUMNS, rows))


def _triage_row(case: dict[str, Any], unit: Unit) -> dict[str, Any]:
    review = case["reviewed"] or {}
    return {
        **case,
        **case["week"],
        "unit": unit,
        "reasons": "; ".join(reason["text"] for reason in case["reasons"]),
        "tags": "; ".join(case["tags"]),
        "reviewed_at": review.get("time"),
        "reviewed_by": review.get("by"),
    }


def _csv(name: str, chunks: Iterable[bytes]) -> Response:
    return StreamingResponse(chunks, 200, _saved_as("attachment", f"{name}.csv"), "text/csv")


def _saved_as(disposition: str, name: str) -> dict[str, str]:
    return {"Content-Disposition": f'{disposition}; filename="glycast-{name}"'}
