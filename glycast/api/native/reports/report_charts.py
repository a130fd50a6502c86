"""What a report's charts are drawn from: the glucose profile, and each day's trace."""

from datetime import date

from pydantic import BaseModel, Field

from glycast.analysis import agp, report
from glycast.analysis.targets import targets_for
from glycast.api.http.dependencies import Db, GlucoseReadablePatient, patient_router
from glycast.api.native.reports.report_periods import PeriodQuery, TargetsQuery
from glycast.api.native.reports.report_schemas import (
    OfPeriod,
    Ranges,
    Span,
    period_fields,
    range_fields,
)
from glycast.api.native.shared.paging import UnitQuery
from glycast.api.native.shared.series import in_unit
from glycast.domain.glucose import Unit
from glycast.services.reports import reports

router = patient_router("reports")


class Chart(OfPeriod):
    range: tuple[float, float] = Field(description="The target range")


class ProfilePoint(BaseModel):
    """A percentile is null where too few days were measured."""

    minute: int = Field(description="Of the patient's day")
    days: int
    p5: float | None
    p25: float | None
    p50: float | None
    p75: float | None
    p95: float | None


class GlucoseProfile(Chart):
    points: list[ProfilePoint]


class Day(Ranges, Span):
    date: date
    readings: int
    wear: float
    mean: float | None
    lowest: float | None
    highest: float | None
    traces: list[list[tuple[float, float]]] = Field(
        description="Unbroken lines of [minute on the patient's clock, value]"
    )


class DayList(Chart):
    days: list[Day]


@router.get("/report/agp")
def get_glucose_profile(
    period: PeriodQuery,
    patient: GlucoseReadablePatient,
    db: Db,
    unit: UnitQuery = Unit.MG_DL,
    targets: TargetsQuery = None,
) -> GlucoseProfile:
    """The ambulatory glucose profile, for each quarter of an hour."""
    made = reports.report(db, patient, period.of(patient))
    profile = agp.profile_of(made.trace, patient.zone)
    curves = {f"p{p}": in_unit(curve, unit) for p, curve in profile.percentiles_mg_dl.items()}
    points = [
        ProfilePoint(minute=minute, days=days, **{p: curve[slot] for p, curve in curves.items()})
        for slot, (minute, days) in enumerate(zip(agp.MINUTES, profile.days, strict=True))
    ]
    limits = targets_for(patient, targets).range.limits(unit)
    return GlucoseProfile(**period_fields(made.period, unit), range=limits, points=points)


@router.get("/report/days")
def list_days(
    period: PeriodQuery,
    patient: GlucoseReadablePatient,
    db: Db,
    unit: UnitQuery = Unit.MG_DL,
    targets: TargetsQuery = None,
) -> DayList:
    """Every one of the patient's days, with or without readings; at most 366."""
    asked = period.of(patient)
    days = [_day(day, unit) for day in reports.daily_reports(db, patient, asked)]
    limits = targets_for(patient, targets).range.limits(unit)
    return DayList(**period_fields(asked, unit), range=limits, days=days)


def _day(day: report.Report, unit: Unit) -> Day:
    metrics = day.metrics
    return Day(
        **period_fields(day.period, unit),
        **range_fields(metrics),
        date=day.period.first_day,
        readings=len(day.trace),
        wear=day.wear,
        mean=metrics and unit.from_mg_dl(metrics.mean_mg_dl),
        lowest=metrics and in_unit(day.trace.mg_dl.min(), unit),
        highest=metrics and in_unit(day.trace.mg_dl.max(), unit),
        traces=[
            list(zip(minutes.round(1).tolist(), in_unit(mg_dl, unit), strict=True))
            for minutes, mg_dl in day.lines()
        ],
    )
