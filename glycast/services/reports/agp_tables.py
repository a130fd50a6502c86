"""The four tables of figures on the PDF."""

from statistics import fmean

from glycast.analysis import bands
from glycast.analysis.bands import glucose_text
from glycast.analysis.episodes import EpisodeKind
from glycast.analysis.metrics import Metrics
from glycast.analysis.report import Report
from glycast.analysis.targets import CV_GOAL_PERCENT, Targets
from glycast.domain.glucose import Unit
from glycast.domain.time import DAY, MINUTE
from glycast.domain.users import TargetGroup
from glycast.formats.agp_pdf.sheet import Row, Table

_UNKNOWN = "\N{EN DASH}"
_GOAL_TITLES = {
    TargetGroup.STANDARD: "Goals, type 1 and 2",
    TargetGroup.OLDER: "Goals, older or high risk",
    TargetGroup.PREGNANCY: "Goals, pregnancy",
}
_EPISODE_LABELS = {
    EpisodeKind.EXTENDED_HIGH: (bands.VERY_HIGH, "90 min in 2 h"),
    EpisodeKind.VERY_HIGH: (bands.VERY_HIGH, "15 min or more"),
    EpisodeKind.HIGH: (bands.ABOVE_RANGE, "15 min or more"),
    EpisodeKind.LOW: (bands.BELOW_RANGE, "15 min or more"),
    EpisodeKind.VERY_LOW: (bands.VERY_LOW, "15 min or more"),
    EpisodeKind.EXTENDED_LOW: (bands.BELOW_RANGE, "over 2 h"),
}


def ranges(metrics: Metrics | None, shown: dict[str, bands.Band], unit: Unit) -> Table:
    rows = []
    for name, band in shown.items():
        percent = metrics.percent(band) if metrics else None
        a_day = _duration(None if percent is None else percent / 100 * DAY / MINUTE)
        title = name.replace("_", " ").capitalize()
        rows.append(Row((title, band.label(unit), percent_text(percent), a_day)))
    return Table(("Time in ranges", unit, "of time", "a day"), rows)


def statistics(report: Report, unit: Unit) -> Table:
    labels = (
        "Mean glucose",
        "GMI (estimate of HbA1c)",
        "Standard deviation",
        "Glycaemia risk index",
        f"Tight range, {bands.TIGHT_RANGE.label(unit)} {unit}",
    )
    values: tuple[str, ...] = (_UNKNOWN,) * len(labels)
    if metrics := report.metrics:
        sd = metrics.sd_mg_dl
        values = (
            f"{glucose_text(metrics.mean_mg_dl, unit)} {unit}",
            f"{metrics.gmi:.1f}% ({metrics.gmi_mmol_mol:.0f} mmol/mol)",
            _UNKNOWN if sd is None else f"{glucose_text(sd, unit)} {unit}",
            f"{metrics.gri:.0f} (zone {metrics.gri_zone})",
            percent_text(metrics.percent(bands.TIGHT_RANGE)),
        )
    rows = [Row(cells) for cells in zip(labels, values, strict=True)]
    rows.append(Row(("Sensor active", percent_text(report.wear))))
    rows.append(Row(("Days with data", f"{report.days_with_data} of {report.period.day_count}")))
    return Table(("Glucose", counted(len(report.trace), "reading")), rows)


def goals(metrics: Metrics | None, targets: Targets, unit: Unit) -> Table:
    rows = []
    for goal in reversed(targets.goals.values()):
        percent = metrics.percent(goal.band) if metrics else None
        label = f"Time {goal.band.label(unit)} {unit}"
        rows.append(_goal_row(label, percent, str(goal), goal.is_met(percent or 0)))
    cv = metrics.cv if metrics else None
    rows.append(
        _goal_row("Variability (CV)", cv, f"≤{CV_GOAL_PERCENT}%", (cv or 0) <= CV_GOAL_PERCENT)
    )
    return Table((_GOAL_TITLES[targets.group], "result", "goal", ""), rows)


def _goal_row(label: str, percent: float | None, goal: str, is_met: bool) -> Row:
    if percent is None:
        return Row((label, _UNKNOWN, goal, ""))
    # Rounded to the limit itself, a result would seem to belie its verdict.
    is_close = goal[1:] == f"{round(percent, 1):g}%"
    result = f"{percent:.2f}%" if is_close else percent_text(percent)
    return Row((label, result, goal, "Met" if is_met else "Not met"), not is_met)


def episodes(report: Report, unit: Unit) -> Table:
    rows = []
    for kind, (band, length) in _EPISODE_LABELS.items():
        minutes = [episode.minutes for episode in report.episodes[kind]]
        count = str(len(minutes)) if report.metrics else _UNKNOWN
        label = f"{band.label(unit)} {unit}, {length}"
        rows.append(Row((label, count, _duration(fmean(minutes) if minutes else None))))
    return Table(("Episodes", "count", "mean length"), rows)


def percent_text(percent: float | None) -> str:
    if percent is None:
        return _UNKNOWN
    return "<0.1%" if 0 < percent < 0.05 else f"{percent:.1f}%"


def _duration(minutes: float | None) -> str:
    if minutes is None:
        return _UNKNOWN
    hours, rest = divmod(round(minutes), 60)
    return f"{hours} h {rest:02} min" if hours else f"{rest} min"


def counted(count: float, noun: str) -> str:
    return f"{count:,.10g} {noun}{'s' * (count != 1)}"
