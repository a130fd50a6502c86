"""The consensus figures of a period, alone or against another."""

from pydantic import BaseModel, Field

from glycast.analysis.episodes import EpisodeKind
from glycast.analysis.periods import period_of
from glycast.analysis.targets import targets_for
from glycast.api.http.dependencies import Db, GlucoseReadablePatient, patient_router
from glycast.api.native.reports.report_periods import Edge, PeriodQuery, TargetsQuery
from glycast.api.native.reports.report_schemas import (
    Figures,
    OfPeriod,
    Report,
    period_fields,
    shown,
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
    change: Figures = Field(description="Current less previous")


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
    made = reports.report(db, patient, period.of(patient))
    return shown(made, targets_for(patient, targets), unit)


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
    goals = targets_for(patient, targets)
    current, previous = (shown(reports.report(db, patient, p), goals, unit) for p in (asked, other))
    return Comparison(current=current, previous=previous, change=_change(current, previous))


@router.get("/report/episodes")
def list_episodes(
    period: PeriodQuery, patient: GlucoseReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> EpisodeList:
    """Oldest first. A very low or extended episode lies inside a low one, and so for highs."""
    made = reports.report(db, patient, period.of(patient))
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


def _change(current: Figures, previous: Figures) -> Figures:
    pairs = {
        name: (getattr(current, name), getattr(previous, name)) for name in Figures.model_fields
    }
    return Figures.model_validate(
        {
            name: None if None in pair else round(pair[0] - pair[1], 2)
            for name, pair in pairs.items()
        }
    )
