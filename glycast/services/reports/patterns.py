"""The patterns in a period of a patient's record."""

from sqlalchemy import Connection

from glycast.analysis.activity.intensity import EXERCISE
from glycast.analysis.episodes import EpisodeKind, low_episodes
from glycast.analysis.lasting import lasting
from glycast.analysis.patterns import occasions
from glycast.analysis.patterns.occasions import Occasions
from glycast.analysis.patterns.search import Pattern, patterns_of
from glycast.analysis.report import Report
from glycast.domain.activity import Spans
from glycast.domain.entries import EventKind
from glycast.domain.time import Instant
from glycast.domain.users import Patient
from glycast.services.activity import activities
from glycast.storage.engine.database import Database
from glycast.storage.reports import brisk
from glycast.storage.timeline import entries, overview


def in_report(db: Database, patient: Patient, report: Report, with_entries: bool) -> list[Pattern]:
    """Without entries, only those that glucose alone can show."""
    lows = low_episodes(report.trace, report.targets.range)[EpisodeKind.LOW]
    found = [occasions.of_lows(lows)]
    if with_entries:
        with db.read() as connection:
            found += _logged(connection, patient, report.period.start, report.period.end)
    return patterns_of(report, found)


def _logged(
    connection: Connection, patient: Patient, start: Instant, end: Instant
) -> list[Occasions]:
    span = (patient.key, start, end)
    meals = entries.meals.between(connection, *span)
    doses = [dose for _, dose in overview.doses_in_units(connection, *span)]
    active = [(s.start, s.end) for s in activities.within(connection, *span) if s.label in EXERCISE]
    went_on = lasting(entries.events.between(connection, *span), end)
    active += [(e.time, until) for e, until in went_on if e.kind is EventKind.EXERCISE]
    return [
        *occasions.of_meals(meals, patient.zone),
        occasions.of_corrections(doses, meals),
        occasions.of_exercise(brisk.between(connection, *span), Spans.of(active)),
    ]
