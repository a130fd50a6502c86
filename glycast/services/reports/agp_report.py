"""Wording a report for its one-page PDF."""

from datetime import date, datetime, timedelta

import numpy as np

from glycast.analysis import agp
from glycast.analysis.bands import as_shown, glucose_text
from glycast.analysis.figures import RANGES, Figures
from glycast.analysis.metrics import wear_percent
from glycast.analysis.periods import USUAL_DAYS, Period, local_day, period_of
from glycast.analysis.report import Report
from glycast.analysis.targets import ENOUGH_WEAR_PERCENT, Targets
from glycast.analysis.totals import DayTotals, average_of
from glycast.analysis.wording import counted, date_text, weekday_text
from glycast.domain.glucose import Unit
from glycast.domain.time import DAY
from glycast.domain.users import DiabetesType, Patient, User
from glycast.formats.agp_pdf.sheet import DayTile, Paper, Scale, Sheet
from glycast.services.reports import agp_tables, reports
from glycast.storage.engine.database import Database

_MOST_TILES = 16
_AXIS_TICKS = {Unit.MG_DL: (0, 350, 450, 550), Unit.MMOL_L: (0, 20, 25, 30)}
_DIABETES = {
    DiabetesType.TYPE_1: "Type 1 diabetes",
    DiabetesType.TYPE_2: "Type 2 diabetes",
    DiabetesType.GESTATIONAL: "Gestational diabetes",
    DiabetesType.PREDIABETES: "Prediabetes",
}


def pdf_of(
    db: Database,
    reader: User,
    patient: Patient,
    report: Report,
    unit: Unit,
    paper: Paper = Paper.A4,
) -> bytes:
    """With carbs and insulin, if they are shared with the reader."""
    # ReportLab and the fonts cost start-up time and memory that most processes never need.
    from glycast.formats.agp_pdf.page import render

    totals = reports.day_totals_for(db, reader, patient, _last_year_of(report))
    return render(_sheet(patient, report, totals or [], unit), paper)


def _last_year_of(report: Report) -> Period:
    """Totals are worked out day by day, so of a longer period only up to its last reading."""
    period = report.period
    if period.day_count <= reports.MOST_LISTED_DAYS:
        return period
    last = local_day(int(report.trace.times[-1]) if len(report.trace) else period.end, period.zone)
    year = period_of(period.zone, report.now, None, last + timedelta(days=1), 365)
    return Period(max(year.start, period.start), min(year.end, period.end), period.zone)


def _identity(patient: Patient) -> str:
    born = patient.birth_date and f"Born {date_text(date.fromisoformat(patient.birth_date))}"
    details = [
        born,
        patient.record_number and f"Record number {patient.record_number}",
        _DIABETES.get(patient.diabetes_type or DiabetesType.NONE),
        patient.email if patient.name and patient.has_login else None,
    ]
    return " · ".join(filter(None, details))


def _sheet(patient: Patient, report: Report, totals: list[DayTotals], unit: Unit) -> Sheet:
    period, targets, figures = report.period, report.targets, report.figures(unit)
    profile, days = agp.profile_of(report.trace, period.zone), _days_to_draw(report)
    some_days = f", {_dates(days[0], days[-1])}" if len(days) < period.day_count else ""
    length_days = round(period.clock_length / timedelta(days=1), 1)
    made_at = datetime.fromtimestamp(report.now, period.zone)
    by_date = {day.day.first_day: day for day in totals}
    return Sheet(
        name=patient.name or patient.email,
        details=_identity(patient),
        patient_id=f"ID {patient.id}",
        dates=_dates(report, report),
        period_note=f"{counted(length_days, 'day')} · {patient.timezone}",
        caution=_caution(report, figures),
        band_percents={name: figures.number(name) or 0 for name in reversed(RANGES)},
        ranges=agp_tables.ranges(figures),
        statistics=agp_tables.statistics(report, unit),
        goals=agp_tables.goals(figures),
        episodes=agp_tables.episodes(report, unit),
        average_day=agp_tables.average_day(average_of(totals)),
        scale=_scale(targets, unit),
        profile_note=_profile_note(profile),
        profile_minutes=agp.MINUTES.astype(np.float64),
        percentiles={p: curve / unit.mg_dl_each for p, curve in profile.percentiles_mg_dl.items()},
        days_title=f"Daily glucose{some_days}",
        days=[_tile(day, by_date.get(day.period.first_day), unit) for day in days],
        footer=(
            "Figures are weighted by time, and defined by the international "
            "consensus (Battelino et al., 2019 and 2023). GMI is not a laboratory HbA1c.",
            f"Made by Glycast on {date_text(made_at)} at {made_at:%H:%M}. "
            "Glycast informs; it is not a medical device and never recommends a dose.",
        ),
    )


def _caution(report: Report, figures: Figures) -> str | None:
    if report.metrics is None:
        return "There are no readings in this period."
    if report.is_sufficient:
        return None
    days = counted(report.period.clock_length.days, "whole day")
    return (
        f"Too little data to rely on: a report needs {USUAL_DAYS} days with the sensor active "
        f"{ENOUGH_WEAR_PERCENT}% of the time. This one spans "
        f"{days}, active {figures.text('wear')}."
    )


def _profile_note(profile: agp.Profile) -> str:
    inner, outer = agp.PERCENTILE_NEEDS_DAYS[25], agp.PERCENTILE_NEEDS_DAYS[5]
    if profile.days.min() < outer:
        return (
            f"The median; the 25\N{EN DASH}75% band needs {inner} days, and 5\N{EN DASH}95% {outer}"
        )
    return "Median and percentiles, as if all readings fell on one day"


def _scale(targets: Targets, unit: Unit) -> Scale:
    assert targets.range.start and targets.range.stop
    levels = (54, targets.range.start, targets.range.stop - 1, 250)
    ticks = {as_shown(level, unit): glucose_text(level, unit) for level in levels}
    ticks |= {tick: str(tick) for tick in _AXIS_TICKS[unit]}
    return Scale(unit, _AXIS_TICKS[unit][1], ticks, targets.range.limits(unit))


def _days_to_draw(report: Report) -> list[Report]:
    """Of a long period, the fortnight up to its last reading."""
    days = report.period.days()
    if len(days) > _MOST_TILES:
        last = int(report.trace.times[-1]) if len(report.trace) else report.period.end
        passed = (local_day(last, report.period.zone) - report.period.first_day).days + 1
        days = days[: max(passed, USUAL_DAYS)][-USUAL_DAYS:]
    return [report.within(day) for day in days]


def _tile(day: Report, totals: DayTotals | None, unit: Unit) -> DayTile:
    lines = [(minutes, mg_dl / unit.mg_dl_each) for minutes, mg_dl in day.lines()]
    # An hour's data must not pass for a perfect day.
    is_whole = wear_percent(day.metrics, DAY) >= ENOUGH_WEAR_PERCENT
    note = day.figures(unit).text("in_range") if is_whole else ""
    return DayTile(weekday_text(day.period.first_day), note, lines, _amounts(totals))


def _amounts(totals: DayTotals | None) -> list[tuple[str, str]]:
    if totals is None:
        return []
    basal = "Basal, in part" if totals.unknown_basal_seconds else "Basal"
    labels = {
        "carbs_g": "Carbs",
        "bolus_units": "Bolus",
        "basal_units": basal,
        "other_units": "Other",
    }
    texts = totals.amounts.texts()
    return [(label, texts[name]) for name, label in labels.items() if getattr(totals.amounts, name)]


def _dates(first: Report, last: Report) -> str:
    start, end = date_text(first.period.first_day), date_text(last.period.last_day)
    return start if start == end else f"{start} \N{EN DASH} {end}"
