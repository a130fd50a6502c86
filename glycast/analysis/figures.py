"""Every figure of a report, declared once.

The API, CSV and FHIR give a figure's number, and the pages and the PDF its text. Each is rounded
from the exact value, and nothing rounds it again: 46.48 would become 46.5, and then 47.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from glycast.analysis import bands
from glycast.analysis.metrics import Metrics, wear_share
from glycast.analysis.targets import CV_GOAL_PERCENT, Targets
from glycast.analysis.wording import UNKNOWN
from glycast.domain.glucose import Unit


class Figure(NamedTuple):
    label: str
    # In a patient's words.
    meaning: str
    exact: Callable[["Figures"], float | None]
    text: Callable[[float, Unit], str]
    # For a figure whose number is not simply its exact value to two decimals.
    number: Callable[["Figures"], float | None] | None = None


class GoalResult(NamedTuple):
    name: str
    label: str
    percent: float | None
    text: str
    goal: str
    met: bool | None


@dataclass(frozen=True, slots=True)
class Figures:
    """Those of one stretch of time, in one unit."""

    metrics: Metrics | None
    targets: Targets
    elapsed_seconds: int
    unit: Unit

    def exact(self, name: str) -> float | None:
        return FIGURES[name].exact(self)

    def number(self, name: str) -> float | None:
        figure = FIGURES[name]
        if figure.number:
            return figure.number(self)
        exact = figure.exact(self)
        return None if exact is None else round(exact, 2)

    def text(self, name: str) -> str:
        figure = FIGURES[name]
        exact = figure.exact(self)
        return UNKNOWN if exact is None else figure.text(exact, self.unit)

    def numbers(self, names: Iterable[str]) -> dict[str, float | None]:
        return {name: self.number(name) for name in names}

    def texts(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self.text(name) for name in names}

    def goals(self) -> list[GoalResult]:
        """From low to high, and then the goal for variability."""
        results = []
        for name, goal in self.targets.goals.items():
            percent, label = self.number(name), f"{goal.band.label(self.unit)} {self.unit}"
            met = None if percent is None else goal.is_met(percent)
            text = self.text_beside(name, goal.limit_percent)
            results.append(GoalResult(name, label, percent, text, str(goal), met))
        cv, text = self.number("cv"), self.text_beside("cv", CV_GOAL_PERCENT)
        met = None if cv is None else cv <= CV_GOAL_PERCENT
        return [*results, GoalResult("cv", "CV", cv, text, f"≤{CV_GOAL_PERCENT}%", met)]

    def text_beside(self, name: str, limit_percent: int) -> str:
        """Rounded onto its goal's limit, a result would seem to belie its verdict."""
        text = self.text(name)
        return f"{self.number(name):.2f}%" if text == f"{limit_percent}.0%" else text


def percent_text(percent: float, _: Unit | None = None) -> str:
    """Rounding never turns some into none, or nearly all into all."""
    if 0 < percent < 0.05:
        return "<0.1%"
    return ">99.9%" if 99.95 <= percent < 100 else f"{percent:.1f}%"


def _glucose_text(value: float, unit: Unit) -> str:
    return f"{value:.0f} {unit}" if unit is Unit.MG_DL else f"{value:.1f} {unit}"


def _measured(
    value: Callable[[Metrics, Figures], float | None],
) -> Callable[[Figures], float | None]:
    """Such a figure is None without readings."""
    return lambda of: None if of.metrics is None else value(of.metrics, of)


def _time_in(name: str, label: str, meaning: str) -> Figure:
    return Figure(
        label,
        meaning,
        _measured(lambda metrics, of: metrics.share(of.targets.spans[name])),
        percent_text,
        _measured(lambda metrics, of: metrics.percent(of.targets.spans[name])),
    )


def _in_unit(mg_dl: float | None, unit: Unit) -> float | None:
    return None if mg_dl is None else mg_dl / unit.mg_dl_each


FIGURES = {
    "very_low": _time_in("very_low", "Very low", "Time under 54 mg/dL (3.0 mmol/L)."),
    "low": _time_in("low", "Low", "Time between very low and the target range."),
    "in_range": _time_in("in_range", "In range", "Time in the target range."),
    "high": _time_in("high", "High", "Time between the target range and very high."),
    "very_high": _time_in("very_high", "Very high", "Time over 250 mg/dL (13.9 mmol/L)."),
    "below_range": _time_in("below_range", "Below range", "Time low or very low."),
    "above_range": _time_in("above_range", "Above range", "Time high or very high."),
    "mean": Figure(
        "Average glucose",
        "Over all the time that was measured.",
        _measured(lambda metrics, of: _in_unit(metrics.mean_mg_dl, of.unit)),
        _glucose_text,
    ),
    "gmi": Figure(
        "Estimated HbA1c (GMI)",
        "What that average suggests. A blood test can differ.",
        _measured(lambda metrics, _: metrics.gmi),
        percent_text,
    ),
    "gmi_mmol_mol": Figure(
        "Estimated HbA1c (GMI)",
        "The same estimate, in mmol/mol.",
        _measured(lambda metrics, _: metrics.gmi_mmol_mol),
        lambda value, _: f"{value:.0f} mmol/mol",
        _measured(lambda metrics, _: round(metrics.gmi_mmol_mol, 1)),
    ),
    "sd": Figure(
        "Standard deviation",
        "How far glucose usually is from its average.",
        _measured(lambda metrics, of: _in_unit(metrics.sd_mg_dl, of.unit)),
        _glucose_text,
    ),
    "cv": Figure(
        "Variability (CV)",
        f"How much glucose swings. Up to {CV_GOAL_PERCENT}% counts as steady.",
        _measured(lambda metrics, _: metrics.cv),
        percent_text,
    ),
    "tight_range": Figure(
        "Tight range",
        "Time near the levels of someone without diabetes.",
        _measured(lambda metrics, _: metrics.share(bands.TIGHT_RANGE)),
        percent_text,
        _measured(lambda metrics, _: metrics.percent(bands.TIGHT_RANGE)),
    ),
    "gri": Figure(
        "Risk index (GRI)",
        "Lows and highs as one score, from 0 (best) to 100.",
        _measured(lambda metrics, _: metrics.gri),
        lambda value, _: f"{value:.0f}",
    ),
    "wear": Figure(
        "Time measured",
        "How much of the period, so far, the sensor covered.",
        lambda of: wear_share(of.metrics, of.elapsed_seconds),
        percent_text,
    ),
}
RANGES = ("very_low", "low", "in_range", "high", "very_high")
