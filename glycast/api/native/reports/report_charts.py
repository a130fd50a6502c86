"""What a report's charts are drawn from: the glucose profile, and each day's trace."""

from collections.abc import Iterator
from datetime import date

from pydantic import BaseModel, Field

from glycast.analysis import agp, report
from glycast.analysis.figures import RANGES
from glycast.analysis.totals import NOTHING, DayTotals
from glycast.api.http.dependencies import Caller, Db, GlucoseReadablePatient, patient_router
from glycast.api.native.reports.report_periods import PeriodQuery, TargetsQuery
from glycast.api.native.reports.report_schemas import (
    OfPeriod,
    Span,
    figure_fields,
    period_fields,
    with_figures,
)
from glycast.api.native.reports.totals import DayAmounts, amount_fields
from glycast.api.native.shared.paging import UnitQuery
from glycast.api.native.shared.series import in_unit
from glycast.domain.glucose import Unit
from glycast.domain.users import Patient, User
from glycast.services.reports import reports

router = patient_router("reports")

_DAY_FIGURES = (*RANGES, "below_range", "above_range", "mean", "wear")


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


@with_figures(_DAY_FIGURES)
class Day(DayAmounts, Span):
    """Carbs and insulin are null if nothing was logged, or if only glucose is shared."""

    date: date
    readings: int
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
    made = reports.report(db, patient, period.of(patient), targets)
    profile = agp.profile_of(made.trace, patient.zone)
    curves = {f"p{p}": in_unit(curve, unit) for p, curve in profile.percentiles_mg_dl.items()}
    points = [
        ProfilePoint(minute=minute, days=days, **{p: curve[slot] for p, curve in curves.items()})
        for slot, (minute, days) in enumerate(zip(agp.MINUTES, profile.days, strict=True))
    ]
    limits = made.targets.range.limits(unit)
    return GlucoseProfile(**period_fields(made.period, unit), range=limits, points=points)


@router.get("/report/days")
def list_days(
    period: PeriodQuery,
    caller: Caller,
    patient: GlucoseReadablePatient,
    db: Db,
    unit: UnitQuery = Unit.MG_DL,
    targets: TargetsQuery = None,
) -> DayList:
    """Every one of the patient's days, with or without readings; at most 366."""
    asked = reports.listable(period.of(patient))
    made = reports.report(db, patient, asked, targets)
    days = [_day(day, totals, unit) for day, totals in with_totals(db, caller, patient, made)]
    return DayList(**period_fields(asked, unit), range=made.targets.range.limits(unit), days=days)


def with_totals(
    db: Db, reader: User, patient: Patient, made: report.Report
) -> Iterator[tuple[report.Report, DayTotals]]:
    """Each day of the report. A reader who is shown only glucose gets empty totals."""
    days, totals = made.days(), reports.day_totals_for(db, reader, patient, made.period)
    return zip(days, totals or (DayTotals(d.period, NOTHING, 0, False) for d in days), strict=True)


def _day(day: report.Report, totals: DayTotals, unit: Unit) -> Day:
    metrics, figures = day.metrics, figure_fields(day.figures(unit), _DAY_FIGURES)
    figures["text"] |= totals.amounts.texts()
    return Day(
        **period_fields(day.period, unit),
        **figures,
        **amount_fields(totals),
        date=day.period.first_day,
        readings=len(day.trace),
        lowest=metrics and in_unit(day.trace.mg_dl.min(), unit),
        highest=metrics and in_unit(day.trace.mg_dl.max(), unit),
        traces=[
            list(zip(minutes.round(1).tolist(), in_unit(mg_dl, unit), strict=True))
            for minutes, mg_dl in day.lines()
        ],
    )
