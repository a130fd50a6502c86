"""Wording a report for its one-page PDF."""

from datetime import date, datetime, timedelta

import numpy as np

from glycast.analysis import agp
from glycast.analysis.bands import as_shown, glucose_text
from glycast.analysis.metrics import wear_percent
from glycast.analysis.periods import USUAL_DAYS, local_day
from glycast.analysis.report import Report
from glycast.analysis.targets import ENOUGH_WEAR_PERCENT, Targets
from glycast.domain.glucose import Unit
from glycast.domain.time import DAY
from glycast.domain.users import DiabetesType, Patient
from glycast.formats.agp_pdf.sheet import DayTile, Paper, Scale, Sheet
from glycast.services.reports import agp_tables
from glycast.services.reports.agp_tables import counted, percent_text

_MOST_TILES = 16
_AXIS_TICKS = {Unit.MG_DL: (0, 350, 450, 550), Unit.MMOL_L: (0, 20, 25, 30)}
_DIABETES = {
    DiabetesType.TYPE_1: "Type 1 diabetes",
    DiabetesType.TYPE_2: "Type 2 diabetes",
    DiabetesType.GESTATIONAL: "Gestational diabetes",
    DiabetesType.PREDIABETES: "Prediabetes",
}


def pdf_of(
    patient: Patient, report: Report, targets: Targets, unit: Unit, paper: Paper = Paper.A4
) -> bytes:
    # ReportLab and the fonts cost start-up time and memory that most processes never need.
    from glycast.formats.agp_pdf.page import render

    return render(_sheet(patient, report, targets, unit), paper)


def _sheet(patient: Patient, report: Report, targets: Targets, unit: Unit) -> Sheet:
    period, metrics = report.period, report.metrics
    high_to_low = dict(reversed(targets.bands.items()))
    profile, days = agp.profile_of(report.trace, period.zone), _days_to_draw(report)
    details = [f"ID {patient.id}", _DIABETES.get(patient.diabetes_type or DiabetesType.NONE)]
    if patient.name and patient.has_login:
        details.append(patient.email)
    some_days = f", {_dates(days[0], days[-1])}" if len(days) < period.day_count else ""
    length_days = round(period.clock_length / timedelta(days=1), 1)
    made_at = datetime.fromtimestamp(report.now, period.zone)
    return Sheet(
        name=patient.name or patient.email,
        details=" · ".join(filter(None, details)),
        dates=_dates(report, report),
        period_note=f"{counted(length_days, 'day')} · {patient.timezone}",
        caution=_caution(report),
        band_percents={n: metrics.percent(b) if metrics else 0 for n, b in high_to_low.items()},
        ranges=agp_tables.ranges(metrics, high_to_low, unit),
        statistics=agp_tables.statistics(report, unit),
        goals=agp_tables.goals(metrics, targets, unit),
        episodes=agp_tables.episodes(report, unit),
        scale=_scale(targets, unit),
        profile_note=_profile_note(profile),
        profile_minutes=agp.MINUTES.astype(np.float64),
        percentiles={p: curve / unit.mg_dl_each for p, curve in profile.percentiles_mg_dl.items()},
        days_title=f"Daily glucose{some_days}",
        days=[_tile(day, targets, unit) for day in days],
        footer=(
            "Figures are weighted by time. Ranges, goals and episodes follow the international "
            "consensus (Battelino et al., 2019 and 2023). GMI is not a laboratory HbA1c.",
            f"Made by Glycast on {_date(made_at)} at {made_at:%H:%M}. "
            "Glycast informs; it is not a medical device and never recommends a dose.",
        ),
    )


def _caution(report: Report) -> str | None:
    if report.metrics is None:
        return "There are no readings in this period."
    if report.is_sufficient:
        return None
    days = counted(report.period.clock_length.days, "whole day")
    return (
        f"Too little data to rely on: a report needs {USUAL_DAYS} days with the sensor active "
        f"{ENOUGH_WEAR_PERCENT}% of the time. This one spans "
        f"{days}, active {percent_text(report.wear)}."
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


def _tile(day: Report, targets: Targets, unit: Unit) -> DayTile:
    lines = [(minutes, mg_dl / unit.mg_dl_each) for minutes, mg_dl in day.lines()]
    # An hour's data must not pass for a perfect day.
    is_whole = wear_percent(day.metrics, DAY) >= ENOUGH_WEAR_PERCENT
    note = f"{day.metrics.percent(targets.range):.0f}%" if day.metrics and is_whole else ""
    date_shown = day.period.first_day
    return DayTile(f"{date_shown:%a} {date_shown.day} {date_shown:%b}", note, lines)


def _dates(first: Report, last: Report) -> str:
    start, end = _date(first.period.first_day), _date(last.period.last_day)
    return start if start == end else f"{start} \N{EN DASH} {end}"


def _date(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
