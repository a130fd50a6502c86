"""The caller's patients, most urgent first."""

import datetime
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any

from fastapi import Depends, Query, Response
from pydantic import BaseModel, Field

from glycast.analysis.figures import RANGES, Figures
from glycast.analysis.serious_events import SeriousKind
from glycast.analysis.triage import Flag, Urgency, Week
from glycast.api.http.dependencies import (
    Caller,
    Clinician,
    Db,
    GlucoseReadablePatient,
    authenticated_router,
)
from glycast.api.native.reports.report_schemas import Span, with_figures
from glycast.api.native.shared.fields import FromValue, TimeOut
from glycast.api.native.shared.paging import MAX_PAGE_ITEMS, UnitQuery
from glycast.api.native.shared.series import json_answer
from glycast.domain.glucose import Unit
from glycast.domain.time import format_time
from glycast.domain.users import DiabetesType, TargetGroup
from glycast.services.clinic import triage
from glycast.services.clinic.triage import Case, Sort

router = authenticated_router("/v1/patients", "triage")

# A clinic's patients share a few midnights.
_midnight_text = lru_cache(256)(format_time)


WEEK_FIGURES = (*RANGES, "below_range", "wear", "mean", "cv", "gmi")
_WORDED = ("in_range", "below_range", "mean", "wear")
_MOST_EVENTS = 3
TagQuery = Annotated[str, Query(min_length=1, max_length=40, pattern=r"^[^\x00-\x1f]*$")]


class Reason(BaseModel):
    flag: Flag
    text: str = Field(examples=["5.2% of time <70 mg/dL (goal <4%)"])
    date: datetime.date | None = Field(
        description="The patient's day of that event, or of the latest such"
    )


class SeriousEvent(BaseModel):
    kind: SeriousKind
    start: TimeOut
    text: str = Field(examples=["Very low for 35 min, down to 48 mg/dL"])


@with_figures(WEEK_FIGURES)
class WeekFigures(BaseModel):
    """On the patient's targets. Only the latest week has anything in `text`."""

    in_target: float | None = Field(description="The same as `in_range`")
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
    birth_date: datetime.date | None
    record_number: str | None
    timezone: str
    unit: Unit = Field(description="The patient's own, for display")
    diabetes_type: DiabetesType | None
    targets: TargetGroup
    range: str = Field(description="The target range, in the unit asked for")
    tags: list[str]
    urgency: Urgency
    flags: list[Flag]
    reasons: list[Reason]
    serious_events: list[SeriousEvent] = Field(description=f"The week's last {_MOST_EVENTS}")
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
    tags: dict[str, int] = Field(description="Over all the caller's patients")
    patients: list[TriagedPatient]
    next: str | None


async def _filter(
    flag: Annotated[list[Flag] | None, Query(description="Those with any of these")] = None,
    tag: Annotated[list[str] | None, Query(description="Those with all of these")] = None,
    flagged: bool | None = None,
    reviewed: bool | None = None,
    q: Annotated[
        str, Query(max_length=200, description="Words in the name, email, birth date or number")
    ] = "",
    sort: Sort = Sort.URGENCY,
    descending: bool = False,
) -> triage.Filter:
    return triage.Filter(flag or (), tag or (), flagged, reviewed, q, sort, descending)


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
            "tags": dict(sorted(found.tag_counts.items())),
            "patients": [to_response(case) for case in found.cases[first:][:limit]],
            "next": str(first + limit) if first + limit < len(found.cases) else None,
        }
    )


@router.put("/{patient_id}/review")
def mark_reviewed(clinician: Clinician, patient: GlucoseReadablePatient, db: Db) -> Review:
    """For the caller's teams too. It lapses after 7 days, a new flag or a new serious event."""
    return Review.model_validate(triage.mark_reviewed(db, clinician, patient))


@router.delete("/{patient_id}/review", status_code=204)
def mark_unreviewed(clinician: Clinician, patient: GlucoseReadablePatient, db: Db) -> None:
    triage.mark_unreviewed(db, clinician, patient)


@router.put("/{patient_id}/tags", status_code=204)
def add_tag(tag: TagQuery, clinician: Clinician, patient: GlucoseReadablePatient, db: Db) -> None:
    """For the caller's teams too. Tags are kept in lower case."""
    triage.add_tag(db, clinician, patient, tag)


@router.delete("/{patient_id}/tags", status_code=204)
def remove_tag(
    tag: TagQuery, clinician: Clinician, patient: GlucoseReadablePatient, db: Db
) -> None:
    triage.remove_tag(db, clinician, patient, tag)


def to_response(case: Case) -> dict[str, Any]:
    """In the shape of `TriagedPatient`; a model for each would take most of the request's time."""
    patient, weeks, assessment, review = case.patient, case.weeks, case.assessment, case.review
    figures = assessment.latest
    return {
        "id": patient.id,
        "email": patient.email,
        "name": patient.name,
        "birth_date": patient.birth_date,
        "record_number": patient.record_number,
        "timezone": patient.timezone,
        "unit": patient.unit,
        "diabetes_type": patient.diabetes_type,
        "targets": figures.targets.group,
        "range": figures.targets.range.label(figures.unit),
        "tags": case.tags,
        "urgency": assessment.urgency,
        "flags": assessment.flags,
        "reasons": [{"flag": r.flag, "text": r.text, "date": r.day} for r in assessment.reasons],
        "serious_events": [
            {
                "kind": event.kind,
                "start": format_time(event.start),
                "text": event.text(figures.unit),
            }
            for event in weeks.serious_events[-_MOST_EVENTS:]
        ],
        "from": _midnight_text(weeks.latest.start),
        "to": _midnight_text(weeks.latest.end),
        "last_reading": None if weeks.last_reading is None else format_time(weeks.last_reading),
        "week": _week(weeks.latest, figures, _WORDED),
        "previous_week": _week(weeks.previous, assessment.previous, ()),
        "in_target_change": assessment.in_target_change,
        "reviewed": review and {"time": format_time(review.time), "by": review.by},
        "notes": case.notes,
    }


def _week(week: Week, figures: Figures, worded: Sequence[str]) -> dict[str, Any]:
    numbers = figures.numbers(WEEK_FIGURES)
    return numbers | {
        "text": figures.texts(worded),
        "in_target": numbers["in_range"],
        "low_episodes": week.low_episodes,
        "very_low_episodes": week.very_low_episodes,
    }
