"""The caller's patients, most urgent first."""

from functools import lru_cache
from typing import Annotated, Any

from fastapi import Depends, Query, Response
from pydantic import BaseModel, Field

from glycast.analysis.triage import Flag, Urgency, Week
from glycast.api.http.dependencies import (
    Caller,
    Clinician,
    Db,
    GlucoseReadablePatient,
    authenticated_router,
)
from glycast.api.native.reports.report_schemas import Ranges, Span, range_fields
from glycast.api.native.shared.fields import FromValue, TimeOut
from glycast.api.native.shared.paging import MAX_PAGE_ITEMS, UnitQuery
from glycast.api.native.shared.series import json_answer
from glycast.domain.glucose import Unit
from glycast.domain.time import Instant, format_time
from glycast.domain.users import DiabetesType, TargetGroup
from glycast.services.clinic import triage
from glycast.services.clinic.triage import Case

router = authenticated_router("/v1/patients", "triage")

# A clinic's patients share a few midnights.
_midnight_text = lru_cache(256)(format_time)


class Reason(BaseModel):
    flag: Flag
    text: str = Field(examples=["5.2% of time <70 mg/dL (goal <4%)"])


class WeekFigures(Ranges):
    wear: float
    mean: float | None
    cv: float | None
    gmi: float | None
    in_target: float | None = Field(description="`in_range`, on the limits of the patient's group")
    low_episodes: int
    very_low_episodes: int


class Review(FromValue):
    time: TimeOut
    by: str


class TriagedPatient(Span):
    """`from` and `to` bound `week`: the patient's today and the six days before it."""

    id: str
    email: str
    name: str | None
    timezone: str
    unit: Unit = Field(description="The patient's own, for display")
    diabetes_type: DiabetesType | None
    targets: TargetGroup
    urgency: Urgency
    flags: list[Flag]
    reasons: list[Reason]
    last_reading: TimeOut | None
    week: WeekFigures
    previous_week: WeekFigures
    in_target_change: float | None = Field(description="Null unless both weeks were half measured")
    reviewed: Review | None
    notes: int


class Triage(BaseModel):
    unit: Unit
    total: int = Field(description="How many pass the filters")
    counts: dict[Flag, int] = Field(description="Over all the caller's patients")
    patients: list[TriagedPatient]
    next: str | None


async def _filter(
    flag: Annotated[list[Flag] | None, Query(description="Those with any of these")] = None,
    flagged: bool | None = None,
    reviewed: bool | None = None,
    q: Annotated[str, Query(max_length=200, description="Words in the name or email")] = "",
) -> triage.Filter:
    return triage.Filter(flag or (), flagged, reviewed, q)


FilterQuery = Annotated[triage.Filter, Depends(_filter)]


@router.get("", response_model=Triage)
def list_patients(
    wanted: FilterQuery,
    caller: Caller,
    db: Db,
    unit: UnitQuery = Unit.MG_DL,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_ITEMS)] = MAX_PAGE_ITEMS,
    cursor: Annotated[
        str, Query(pattern=r"^[0-9]{0,9}$", description="The `next` of the page before")
    ] = "",
) -> Response:
    """Those whose glucose the caller may read, most urgent first, each with the reasons."""
    found = triage.triage(db, caller, wanted, unit)
    first = int(cursor or 0)
    return json_answer(
        {
            "unit": unit,
            "total": len(found.cases),
            "counts": {flag.value: found.counts[flag] for flag in Flag},
            "patients": [shown(case, unit, found.at) for case in found.cases[first:][:limit]],
            "next": str(first + limit) if first + limit < len(found.cases) else None,
        }
    )


@router.put("/{patient_id}/review")
def mark_reviewed(clinician: Clinician, patient: GlucoseReadablePatient, db: Db) -> Review:
    """For the caller's teams too. It lapses after 7 days, a new flag or a new very low episode."""
    return Review.model_validate(triage.mark_reviewed(db, clinician, patient))


@router.delete("/{patient_id}/review", status_code=204)
def mark_unreviewed(clinician: Clinician, patient: GlucoseReadablePatient, db: Db) -> None:
    triage.mark_unreviewed(db, clinician, patient)


def shown(case: Case, unit: Unit, at: Instant) -> dict[str, Any]:
    """In the shape of `TriagedPatient`; a model for each would take most of the request's time."""
    patient, weeks, assessment, review = case.patient, case.weeks, case.assessment, case.review
    return {
        "id": patient.id,
        "email": patient.email,
        "name": patient.name,
        "timezone": patient.timezone,
        "unit": patient.unit.value,
        "diabetes_type": patient.diabetes_type,
        "targets": case.targets.group.value,
        "urgency": assessment.urgency.value,
        "flags": [reason.flag.value for reason in assessment.reasons],
        "reasons": [{"flag": flag.value, "text": text} for flag, text, _ in assessment.reasons],
        "from": _midnight_text(weeks.latest.start),
        "to": _midnight_text(weeks.latest.end),
        "last_reading": None if weeks.last_reading is None else format_time(weeks.last_reading),
        "week": _week(weeks.latest, case, unit, at),
        "previous_week": _week(weeks.previous, case, unit, at),
        "in_target_change": assessment.in_target_change,
        "reviewed": review and {"time": format_time(review.time), "by": review.by},
        "notes": case.notes,
    }


def _week(week: Week, case: Case, unit: Unit, at: Instant) -> dict[str, Any]:
    metrics = week.metrics
    return range_fields(metrics) | {
        "wear": week.wear(at),
        "mean": metrics and unit.from_mg_dl(metrics.mean_mg_dl),
        "cv": metrics and metrics.cv,
        "gmi": metrics and metrics.gmi,
        "in_target": metrics and metrics.percent(case.targets.range),
        "low_episodes": week.low_episodes,
        "very_low_episodes": week.very_low_episodes,
    }
