"""The consensus figures of a period, alone or against another."""

from pydantic import BaseModel, Field

from glycast.analysis.episodes import EpisodeKind
from glycast.analysis.figures import FIGURES, Figures
from glycast.analysis.periods import period_of
from glycast.api.http.dependencies import Db, GlucoseReadablePatient, patient_router
from glycast.api.native.reports.report_periods import Edge, PeriodQuery, TargetsQuery
from glycast.api.native.reports.report_schemas import (
    FigureName,
    OfPeriod,
    Report,
    period_fields,
    to_response,
)
from glycast.api.native.shared.fields import TimeOut
from glycast.api.native.shared.paging import UnitQuery
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.time import now
from glycast.services.reports import reports

router = patient_router("reports")


class Comparison(BaseModel):
    current: Report
    previous: Report
    change: dict[str, float | None] = Field(description="By figure: current less previous")
    figures: dict[str, FigureName] = Field(description="What each is called, and what it means")


class Episode(BaseModel):
    kind: EpisodeKind
    start: TimeOut
    end: TimeOut
    minutes: float
    extreme: float = Field(description="The lowest reading of a low, the highest of a high")


class EpisodeList(OfPeriod):
    episodes: list[Episode]


@router.get("/report")
def get_report(
    period: PeriodQuery,
    patient: GlucoseReadablePatient,
    db: Db,
    unit: UnitQuery = Unit.MG_DL,
    targets: TargetsQuery = None,
) -> Report:
    """Whatever figures the data gives, weighted by time; see `sufficient`."""
    return to_response(reports.report(db, patient, period.of(patient), targets), unit)


@router.get("/report/comparison")
def compare_reports(
    period: PeriodQuery,
    patient: GlucoseReadablePatient,
    db: Db,
    against_from: Edge | None = None,
    against_to: Edge | None = None,
    unit: UnitQuery = Unit.MG_DL,
    targets: TargetsQuery = None,
) -> Comparison:
    """Against the period of the same length just before, unless another is given."""
    if (against_from is None) != (against_to is None):
        raise InvalidInputError("against_from: goes together with `against_to`")
    asked = period.of(patient)
    other = asked.previous()
    if against_from is not None:
        other = period_of(patient.zone, now(), against_from, against_to)
    current, previous = (reports.report(db, patient, p, targets) for p in (asked, other))
    return Comparison(
        current=to_response(current, unit),
        previous=to_response(previous, unit),
        change={
            name: _change(current.figures(unit), previous.figures(unit), name) for name in FIGURES
        },
        figures={name: FigureName(label=f.label, meaning=f.meaning) for name, f in FIGURES.items()},
    )


@router.get("/report/episodes")
def list_episodes(
    period: PeriodQuery,
    patient: GlucoseReadablePatient,
    db: Db,
    unit: UnitQuery = Unit.MG_DL,
    targets: TargetsQuery = None,
) -> EpisodeList:
    """Oldest first. A very low or extended episode lies inside a low one, and so for highs."""
    made = reports.report(db, patient, period.of(patient), targets)
    episodes = [
        Episode(
            kind=kind,
            start=episode.start,
            end=episode.end,
            minutes=round(episode.minutes, 1),
            extreme=unit.from_mg_dl(episode.extreme_mg_dl),
        )
        for kind, found in made.episodes.items()
        for episode in found
    ]
    episodes.sort(key=lambda episode: episode.start)
    return EpisodeList(**period_fields(made.period, unit), episodes=episodes)


def _change(current: Figures, previous: Figures, name: str) -> float | None:
    new, old = current.number(name), previous.number(name)
    return None if new is None or old is None else round(new - old, 2)
