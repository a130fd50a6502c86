"""A report's figures as JSON."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, create_model

from glycast.analysis import report
from glycast.analysis.episodes import EpisodeKind
from glycast.analysis.figures import FIGURES, RANGES, Figures
from glycast.analysis.periods import Period
from glycast.analysis.wording import duration_text
from glycast.api.native.shared.fields import TimeOut
from glycast.domain.glucose import Unit
from glycast.domain.users import TargetGroup

M = TypeVar("M", bound=BaseModel)

_TEXT = "Each figure rounded once and worded, as the pages and the PDF show it"


def with_figures(names: Sequence[str]) -> Callable[[type[M]], type[M]]:
    """Gives a model a field for each of those figures, and `text`. See `figure_fields`."""
    fields: dict[str, Any] = {
        name: (float | None, Field(description=FIGURES[name].meaning)) for name in names
    }
    fields["text"] = (dict[str, str], Field(description=_TEXT))
    return lambda model: create_model(
        model.__name__, __base__=model, __doc__=model.__doc__, **fields
    )


def figure_fields(figures: Figures, names: Sequence[str]) -> dict[str, Any]:
    return {**figures.numbers(names), "text": figures.texts(names)}


class Span(BaseModel):
    model_config = ConfigDict(validate_by_name=True)

    start: TimeOut = Field(alias="from")
    end: TimeOut = Field(alias="to")


class OfPeriod(Span):
    timezone: str
    unit: Unit


class EpisodeCount(BaseModel):
    count: int
    per_week: float | None = Field(description="Of measured time")
    mean_minutes: float | None
    mean_length: str = Field(examples=["1 h 05 min"])


class BandShare(BaseModel):
    name: str
    label: str
    percent: float | None
    text: str


class GoalResult(BandShare):
    goal: str = Field(examples=[">70%"])
    met: bool | None


class TargetResults(BaseModel):
    group: TargetGroup
    range: tuple[float, float]
    bands: list[BandShare] = Field(description="The five ranges, from low to high")
    goals: list[GoalResult]


class FigureName(BaseModel):
    label: str
    meaning: str


@with_figures(list(FIGURES))
class Report(OfPeriod):
    """Shares of time are percentages, on the patient's targets. The five ranges add to 100."""

    readings: int
    days: int = Field(description="The patient's days that the period touches")
    days_with_data: int
    sufficient: bool = Field(description="14 days or more, with a wear of 70% or more")
    gri_zone: str | None
    episodes: dict[EpisodeKind, EpisodeCount]
    targets: TargetResults


def period_fields(period: Period, unit: Unit) -> dict[str, Any]:
    return {"from": period.start, "to": period.end, "timezone": period.zone.key, "unit": unit}


def to_response(made: report.Report, unit: Unit) -> Report:
    figures = made.figures(unit)
    return Report(
        **period_fields(made.period, unit),
        **figure_fields(figures, list(FIGURES)),
        readings=len(made.trace),
        days=made.period.day_count,
        days_with_data=made.days_with_data,
        sufficient=made.is_sufficient,
        gri_zone=made.metrics.gri_zone if made.metrics else None,
        episodes={kind: _counted(made, kind) for kind in EpisodeKind},
        targets=_against_targets(figures),
    )


def _counted(made: report.Report, kind: EpisodeKind) -> EpisodeCount:
    minutes = [episode.minutes for episode in made.episodes[kind]]
    mean = fmean(minutes) if minutes else None
    return EpisodeCount(
        count=len(minutes),
        per_week=made.per_week(len(minutes)),
        mean_minutes=mean and round(mean, 1),
        mean_length=duration_text(mean),
    )


def _against_targets(figures: Figures) -> TargetResults:
    targets, unit = figures.targets, figures.unit
    shares = [
        BandShare(
            name=name,
            label=targets.bands[name].label(unit),
            percent=figures.number(name),
            text=figures.text(name),
        )
        for name in RANGES
    ]
    goals = [GoalResult(**goal._asdict()) for goal in figures.goals()]
    return TargetResults(
        group=targets.group, range=targets.range.limits(unit), bands=shares, goals=goals
    )
