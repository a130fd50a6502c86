"""The gradient analysis as JSON."""

from datetime import date

from pydantic import BaseModel, Field

from glycast.analysis.activity import cohort, confusion, effect, gradients
from glycast.analysis.activity.gradients import Hypothesis, Threshold
from glycast.analysis.activity.windows import Statistic
from glycast.api.native.reports.report_schemas import OfPeriod
from glycast.api.native.shared.fields import FromValue
from glycast.domain.activity import ActivitySource
from glycast.domain.glucose import Unit


class Scores(BaseModel):
    """The first four are percent. A score whose denominator is zero is null."""

    accuracy: float | None
    precision: float | None
    sensitivity: float | None
    specificity: float | None
    f1: float | None
    mcc: float | None

    @staticmethod
    def of(scores: confusion.Scores) -> "Scores":
        return Scores(**{name: x and round(x, 4) for name, x in scores._asdict().items()})


class HypothesisScores(Scores):
    tp: int
    fp: int
    fn: int
    tn: int
    shuffled: Scores = Field(description="The same scores with activity shuffled between days")
    p_value: float | None = Field(description="The share of shuffles with as high an MCC")


class WindowScores(BaseModel):
    minutes: int
    threshold: float | None = Field(description="Activity above this is non-standard")
    non_standard: int
    h1: HypothesisScores = Field(description="A fall continues or steepens")
    h2: HypothesisScores = Field(description="A rise slows or reverses")


class WindowCounts(WindowScores):
    kept: int
    resting: int = Field(description="Of those kept")
    discarded: int = Field(description="As sleep, or as excluded")


class Quartile(BaseModel):
    quartile: int = Field(description="1 is the quietest, which the others are compared with")
    windows: int
    activity: float | None = Field(description="Counts, steps or METs a minute, on average")
    extra_change: float | None = Field(description="In `unit`; null without enough data")
    lower: float | None
    upper: float | None
    excludes_zero: bool


class Effect(BaseModel):
    enough_data: bool
    summary: str
    days: int
    minutes: int = Field(effect.CHANGE_MINUTES, description="From before the activity to after it")
    confidence: float = effect.CONFIDENCE
    quartiles: list[Quartile]


class Method(FromValue):
    activity: Statistic
    glucose: Statistic
    threshold: Threshold


class ActivityEffect(OfPeriod):
    source: ActivitySource | None
    method: Method | None
    sufficient: bool = Field(
        description="Five days in a row have both streams, and activity varies"
    )
    left_out: int = Field(description="Epochs of over six hours, which do not say when they were")
    effect: Effect
    windows: list[WindowCounts]


class RankTest(FromValue):
    statistic: float
    p_value: float = Field(description="Two-sided; exact for up to 50 people")
    rank_biserial: float


class Spread(FromValue):
    mean: float
    sd: float | None


class CohortScores(BaseModel):
    people: int
    scores: Scores = Field(description="Means over each person's three lengths of window")
    shuffled: Scores
    counts: dict[str, Spread]
    wilcoxon: RankTest | None = Field(description="Each person's correct against incorrect events")
    mann_whitney: RankTest | None
    against_chance: RankTest | None = Field(description="Wilcoxon of MCC against shuffled MCC")


class Member(BaseModel):
    id: str
    name: str | None
    email: str
    birth_date: date | None
    record_number: str | None
    windows: list[WindowScores] = Field(description="Empty, and left out, with too little data")


class CohortEffect(BaseModel):
    h1: CohortScores
    h2: CohortScores
    patients: list[Member]
    eligible: int = Field(description="How many patients there are, on all pages")
    next: str | None


def window_scores(found: gradients.Gradients) -> WindowScores:
    h1, h2 = (_hypothesis(found.outcomes[hypothesis]) for hypothesis in Hypothesis)
    threshold = found.threshold and round(found.threshold, 6)
    return WindowScores(
        minutes=found.minutes, threshold=threshold, non_standard=found.non_standard, h1=h1, h2=h2
    )


def cohort_scores(summary: cohort.Summary) -> CohortScores:
    fields = {name: getattr(summary, name) for name in summary.__slots__}
    scores = {"scores": Scores.of(summary.scores), "shuffled": Scores.of(summary.shuffled)}
    return CohortScores.model_validate(fields | scores)


def shown_effect(found: effect.Effect, unit: Unit) -> Effect:
    return Effect(
        enough_data=bool(found.quartiles),
        summary=_summary(found, unit),
        days=found.days,
        quartiles=[_quartile(quartile, unit) for quartile in found.quartiles],
    )


def _hypothesis(outcome: gradients.Outcome) -> HypothesisScores:
    return HypothesisScores(
        **outcome.confusion._asdict(),
        **dict(Scores.of(outcome.confusion.scores)),
        shuffled=Scores.of(outcome.shuffled),
        p_value=outcome.p_value and round(outcome.p_value, 4),
    )


def _quartile(quartile: effect.Quartile, unit: Unit) -> Quartile:
    interval = quartile.extra_mg_dl
    value, lower, upper = map(unit.from_mg_dl, interval) if interval else (None,) * 3
    return Quartile(
        quartile=quartile.number,
        windows=quartile.windows,
        activity=quartile.activity and round(quartile.activity, 3),
        extra_change=value,
        lower=lower,
        upper=upper,
        excludes_zero=bool(interval and interval.excludes_zero),
    )


def _summary(found: effect.Effect, unit: Unit) -> str:
    """Of the top quartile alone: picking the most striking of three would favour chance."""
    if not found.quartiles or not (top := found.quartiles[-1].extra_mg_dl):
        return (
            f"Not enough data. This needs at least {effect.FEWEST_DAYS} days with glucose and "
            "with both quiet and active times, and about 14 to show a typical effect. Workouts "
            "alone are not enough: the quiet hours must be recorded too."
        )
    digits = 0 if unit is Unit.MG_DL else 1
    value, lower, upper = (round(mg_dl / unit.mg_dl_each, digits) + 0 for mg_dl in top)
    span = f"most likely between {lower:+.{digits}f} and {upper:+.{digits}f} {unit}"
    if not top.excludes_zero:
        return f"No clear effect: chance could explain the change after the most activity ({span})."
    way = "lower" if top.value < 0 else "higher"
    size = f"{abs(value):.{digits}f} {unit}"
    return (
        f"After the most active quarter of the time, glucose ended {size} {way} than after the "
        f"quietest, on average over {effect.CHANGE_MINUTES} minutes ({span})."
    )
