"""A report's figures as JSON."""

from statistics import fmean
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from glycast.analysis import bands, report
from glycast.analysis.episodes import EpisodeKind
from glycast.analysis.metrics import Metrics
from glycast.analysis.periods import Period
from glycast.analysis.targets import CV_GOAL_PERCENT, Targets
from glycast.api.native.shared.fields import TimeOut
from glycast.domain.glucose import Unit
from glycast.domain.users import TargetGroup


class Span(BaseModel):
    model_config = ConfigDict(validate_by_name=True)

    start: TimeOut = Field(alias="from")
    end: TimeOut = Field(alias="to")


class OfPeriod(Span):
    timezone: str
    unit: Unit


class Ranges(BaseModel):
    """Percent of measured time. The five add to 100, and are null with no readings."""

    very_low: float | None = Field(description="Under 54 mg/dL")
    low: float | None = Field(description="54 to 69 mg/dL")
    in_range: float | None = Field(description="70 to 180 mg/dL", examples=[72.4])
    high: float | None = Field(description="181 to 250 mg/dL")
    very_high: float | None = Field(description="Over 250 mg/dL")


class Figures(Ranges):
    tight_range: float | None = Field(description="70 to 140 mg/dL")
    wear: float = Field(description="Percent of the period so far that was measured")
    mean: float | None
    cv: float | None = Field(description="Percent")
    gmi: float | None = Field(description="Percent")
    gri: float | None


class EpisodeCount(BaseModel):
    count: int
    per_week: float | None = Field(description="Of measured time")
    mean_minutes: float | None


class BandShare(BaseModel):
    name: str
    label: str
    percent: float | None


class GoalResult(BandShare):
    goal: str = Field(examples=[">70%"])
    met: bool | None


class TargetResults(BaseModel):
    group: TargetGroup
    range: tuple[float, float]
    bands: list[BandShare] = Field(description="From low to high, on this group's limits")
    goals: list[GoalResult]


class Report(Figures, OfPeriod):
    readings: int
    days: int = Field(description="The patient's days that the period touches")
    days_with_data: int
    sufficient: bool = Field(description="14 days or more, with a wear of 70% or more")
    sd: float | None
    gmi_mmol_mol: float | None
    gri_zone: str | None
    episodes: dict[EpisodeKind, EpisodeCount]
    targets: TargetResults


def period_fields(period: Period, unit: Unit) -> dict[str, Any]:
    return {"from": period.start, "to": period.end, "timezone": period.zone.key, "unit": unit}


def range_fields(metrics: Metrics | None) -> dict[str, Any]:
    return {name: metrics and metrics.percent(band) for name, band in bands.FIVE_RANGES.items()}


def shown(made: report.Report, targets: Targets, unit: Unit) -> Report:
    metrics = made.metrics
    return Report(
        **period_fields(made.period, unit),
        **range_fields(metrics),
        readings=len(made.trace),
        days=made.period.day_count,
        days_with_data=made.days_with_data,
        wear=made.wear,
        sufficient=made.is_sufficient,
        tight_range=metrics and metrics.percent(bands.TIGHT_RANGE),
        mean=metrics and unit.from_mg_dl(metrics.mean_mg_dl),
        sd=metrics and metrics.sd_mg_dl and unit.from_mg_dl(metrics.sd_mg_dl),
        **{name: metrics and getattr(metrics, name) for name in _INDICES},
        episodes={kind: _counted(made, kind) for kind in EpisodeKind},
        targets=_against(metrics, targets, unit),
    )


_INDICES = ("cv", "gmi", "gmi_mmol_mol", "gri", "gri_zone")


def _counted(made: report.Report, kind: EpisodeKind) -> EpisodeCount:
    minutes = [episode.minutes for episode in made.episodes[kind]]
    mean_minutes = round(fmean(minutes), 1) if minutes else None
    return EpisodeCount(
        count=len(minutes), per_week=made.per_week(len(minutes)), mean_minutes=mean_minutes
    )


def _against(metrics: Metrics | None, targets: Targets, unit: Unit) -> TargetResults:
    shares = [
        BandShare(name=name, label=band.label(unit), percent=metrics and metrics.percent(band))
        for name, band in targets.bands.items()
    ]
    goals = [
        GoalResult(
            name=name,
            label=f"{goal.band.label(unit)} {unit}",
            percent=metrics and metrics.percent(goal.band),
            goal=str(goal),
            met=metrics and goal.is_met(metrics.percent(goal.band)),
        )
        for name, goal in targets.goals.items()
    ]
    cv = metrics.cv if metrics else None
    met = None if cv is None else cv <= CV_GOAL_PERCENT
    goals.append(
        GoalResult(name="cv", label="CV", percent=cv, goal=f"≤{CV_GOAL_PERCENT}%", met=met)
    )
    return TargetResults(
        group=targets.group, range=targets.range.limits(unit), bands=shares, goals=goals
    )
