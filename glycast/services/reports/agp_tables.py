"""The tables of figures on the PDF."""

from statistics import fmean

from glycast.analysis import bands
from glycast.analysis.episodes import EpisodeKind
from glycast.analysis.figures import FIGURES, RANGES, Figures
from glycast.analysis.report import Report
from glycast.analysis.totals import Average
from glycast.analysis.wording import UNKNOWN, counted, duration_text
from glycast.domain.glucose import Unit
from glycast.domain.time import DAY, MINUTE
from glycast.domain.users import TargetGroup
from glycast.formats.agp_pdf.sheet import Row, Table

_GOAL_TITLES = {
    TargetGroup.STANDARD: "Goals, type 1 and 2",
    TargetGroup.OLDER: "Goals, older or high risk",
    TargetGroup.PREGNANCY: "Goals, pregnancy",
    TargetGroup.OWN: "Goals, the patient's own",
}
_EPISODE_LABELS = {
    EpisodeKind.EXTENDED_HIGH: ("very_high", "90 min in 2 h"),
    EpisodeKind.VERY_HIGH: ("very_high", "15 min or more"),
    EpisodeKind.HIGH: ("above_range", "15 min or more"),
    EpisodeKind.LOW: ("below_range", "15 min or more"),
    EpisodeKind.VERY_LOW: ("very_low", "15 min or more"),
    EpisodeKind.EXTENDED_LOW: ("below_range", "over 2 h"),
}
_AMOUNT_LABELS = {
    "carbs_g": "Carbs",
    "bolus_units": "Bolus",
    "basal_units": "Basal",
    "other_units": "Other insulin",
    "insulin_units": "All insulin",
}


def ranges(figures: Figures) -> Table:
    rows = []
    for name in reversed(RANGES):
        share, limits = figures.exact(name), figures.targets.bands[name].label(figures.unit)
        a_day = duration_text(None if share is None else share / 100 * DAY / MINUTE)
        rows.append(Row((FIGURES[name].label, limits, figures.text(name), a_day)))
    return Table(("Time in ranges", figures.unit, "of time", "a day"), rows)


def statistics(report: Report, unit: Unit) -> Table:
    names = ("mean", "gmi", "sd", "gri", "tight_range", "wear")
    figures, labels = report.figures(unit), {name: FIGURES[name].label for name in names}
    labels["tight_range"] += f", {bands.TIGHT_RANGE.label(unit)} {unit}"
    texts = figures.texts(names)
    if report.metrics:
        texts["gmi"] += f" ({figures.text('gmi_mmol_mol')})"
        texts["gri"] += f" (zone {report.metrics.gri_zone})"
    rows = [Row((labels[name], texts[name])) for name in names]
    rows.append(Row(("Days with data", f"{report.days_with_data} of {report.period.day_count}")))
    return Table(("Glucose", counted(len(report.trace), "reading")), rows)


def goals(figures: Figures) -> Table:
    *of_time, variability = figures.goals()
    labelled = [(f"Time {goal.label}", goal) for goal in reversed(of_time)]
    verdicts = {True: "Met", False: "Not met", None: ""}
    rows = [
        Row((label, goal.text, goal.goal, verdicts[goal.met]), goal.met is False)
        for label, goal in (*labelled, (FIGURES["cv"].label, variability))
    ]
    return Table((_GOAL_TITLES[figures.targets.group], "result", "goal", ""), rows)


def episodes(report: Report, unit: Unit) -> Table:
    rows = []
    for kind, (span, length) in _EPISODE_LABELS.items():
        minutes = [episode.minutes for episode in report.episodes[kind]]
        count = str(len(minutes)) if report.metrics else UNKNOWN
        label = f"{report.targets.spans[span].label(unit)} {unit}, {length}"
        rows.append(Row((label, count, duration_text(fmean(minutes) if minutes else None))))
    return Table(("Episodes", "count", "mean length"), rows)


def average_day(average: Average) -> list[str]:
    """Each amount that was logged, with the days that it is the mean of."""
    texts = average.amounts.texts()
    return [
        f"{label} {texts[name]} ({counted(average.days[name], 'day')})"
        for name, label in _AMOUNT_LABELS.items()
        if average.days[name]
    ]
