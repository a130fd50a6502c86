"""Lows and highs that recur, and having them sent each week."""

from datetime import date

from pydantic import BaseModel, Field

from glycast.analysis.patterns import search
from glycast.analysis.patterns.marks import Direction
from glycast.analysis.patterns.occasions import Cause
from glycast.analysis.patterns.sentences import sentences_of
from glycast.api.http.dependencies import (
    Caller,
    Db,
    GlucoseReadablePatient,
    OwnPatient,
    patient_router,
)
from glycast.api.native.reports.report_periods import PeriodQuery, TargetsQuery
from glycast.api.native.reports.report_schemas import OfPeriod, period_fields
from glycast.api.native.shared.fields import Change, TimeOut
from glycast.api.native.shared.paging import UnitQuery
from glycast.domain.glucose import Unit
from glycast.domain.sharing import Scope
from glycast.services.reports import patterns, reports, weekly
from glycast.services.reports.targets import may_read

router = patient_router("reports")


class Pattern(BaseModel):
    kind: Cause
    direction: Direction
    name: str | None = Field(description="The meal: its slot, or its description")
    title: str = Field(examples=["Lows at night"])
    text: str = Field(
        examples=["On 5 of 14 days, glucose was under 70 mg/dL between 02:15 and 03:30."]
    )
    first_minute: int = Field(description="After the occasion; for a time of day, after midnight")
    last_minute: int = Field(description="Either may reach into the day before or after")
    days: list[date]
    of_days: int = Field(description="The days on which it could have been seen")
    days_by_chance: float = Field(description="On how many of them chance would have it")


class PatternList(OfPeriod):
    patterns: list[Pattern]


class WeeklyChoice(Change):
    enabled: bool


class WeeklySummary(BaseModel):
    enabled: bool
    next: TimeOut | None
    channels: int = Field(description="How many it would go to")


@router.get("/report/patterns")
def list_patterns(
    period: PeriodQuery,
    caller: Caller,
    patient: GlucoseReadablePatient,
    db: Db,
    unit: UnitQuery = Unit.MG_DL,
    targets: TargetsQuery = None,
) -> PatternList:
    """Only what beats chance, lows first; over at most 366 days. They advise nothing.

    Those after meals, insulin and exercise need a share of more than glucose.
    """
    made = reports.report(db, patient, reports.listable(period.of(patient)), targets)
    found = patterns.in_report(db, patient, made, may_read(db, caller, patient, Scope.ALL))
    listed = [_to_response(pattern, unit) for pattern in found]
    return PatternList(**period_fields(made.period, unit), patterns=listed)


@router.get("/weekly-summary")
def get_weekly_summary(patient: OwnPatient, db: Db) -> WeeklySummary:
    due = weekly.next_due(db, patient)
    return WeeklySummary(
        enabled=due is not None, next=due, channels=weekly.channel_count(db, patient)
    )


@router.put("/weekly-summary")
def set_weekly_summary(choice: WeeklyChoice, patient: OwnPatient, db: Db) -> WeeklySummary:
    """Figures and patterns, each Monday at 09:00, on the patient's and guardians' channels."""
    weekly.choose(db, patient, choice.enabled)
    return get_weekly_summary(patient, db)


def _to_response(pattern: search.Pattern, unit: Unit) -> Pattern:
    return Pattern(
        **sentences_of(pattern, unit)._asdict(),
        kind=pattern.cause,
        direction=pattern.direction,
        name=pattern.name,
        first_minute=pattern.first_minute,
        last_minute=pattern.last_minute,
        days=pattern.days,
        of_days=pattern.of_days,
        days_by_chance=round(pattern.days_by_chance, 1),
    )
