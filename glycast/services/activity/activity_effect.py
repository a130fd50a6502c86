"""What activity does to glucose: for one patient, and over a clinician's."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from sqlalchemy import Connection

from glycast.access import access
from glycast.analysis.activity.effect import Effect, effect_of
from glycast.analysis.activity.findings import Findings, Options, findings_of
from glycast.analysis.activity.gradients import Gradients
from glycast.analysis.activity.intensity import as_epochs
from glycast.analysis.activity.windows import Glucose
from glycast.analysis.periods import Period
from glycast.domain.activity import Epochs, Spans
from glycast.domain.sharing import Scope
from glycast.domain.time import DAY, Instant
from glycast.domain.users import Patient, User
from glycast.services.activity import activities
from glycast.storage.engine.database import Database
from glycast.storage.timeline import entries, epochs, overview, readings, traces

MOST_IN_A_COHORT = 100
_YEAR_SECONDS = 365 * DAY


def analysed_part(db: Database, patient: Patient, period: Period) -> Period:
    """Of a longer period, the year up to its newest reading."""
    if period.day_count <= activities.LONGEST_PERIOD_DAYS:
        return period
    with db.read() as connection:
        newest = readings.newest(connection, patient.key, period.end)
    end = max(newest.time + 1, period.start) if newest else period.end
    return Period(max(period.start, end - _YEAR_SECONDS), end, period.zone)


class Analysis(NamedTuple):
    findings: Findings | None
    effect: Effect
    # How many epochs were too long to be used.
    left_out: int


class Cohort(NamedTuple):
    # Too little data gives an empty list.
    gradients: dict[Patient, list[Gradients]]
    eligible: int
    next: str | None


def of_patient(db: Database, patient: Patient, period: Period, options: Options) -> Analysis:
    span = (patient.key, period.start, period.end)
    with db.read() as connection:
        measured = sources(connection, *span)
        left_out = max(one.too_long for one in measured)
        if not (findings := _findings(connection, patient, period, measured, options)):
            return Analysis(None, Effect(0, []), left_out)
        meals = entries.meals.between(connection, *span)
        doses = [dose for _, dose in overview.doses_in_units(connection, *span)]
    return Analysis(findings, effect_of(findings.windows[0], meals, doses), left_out)


def of_cohort(
    db: Database,
    clinician: User,
    patient_ids: Collection[str],
    period_of: Callable[[Patient], Period],
    options: Options,
    cursor: str = "",
) -> Cohort:
    """Those named, or else all with activity who share everything, a hundred at a time.

    They are taken in the order of their ids, which are random, so each hundred is a fair sample.
    """
    ids = sorted(set(patient_ids) or _with_activity(db, clinician, period_of))
    remaining, found = [patient_id for patient_id in ids if patient_id >= cursor], {}
    for patient_id in remaining[:MOST_IN_A_COHORT]:
        patient = access.open_patient(db, clinician, patient_id, Scope.ALL, "get_cohort_effect")
        period = analysed_part(db, patient, period_of(patient))
        with db.read() as connection:
            measured = sources(connection, patient.key, period.start, period.end)
            findings = _findings(connection, patient, period, measured, options)
        found[patient] = findings.gradients if findings and findings.sufficient else []
    return Cohort(found, len(ids), next(iter(remaining[MOST_IN_A_COHORT:]), None))


def sources(connection: Connection, patient_key: int, start: Instant, end: Instant) -> list[Epochs]:
    recognised = as_epochs(activities.within(connection, patient_key, start, end))
    return [*epochs.between(connection, patient_key, start, end), recognised]


def _findings(
    connection: Connection,
    patient: Patient,
    period: Period,
    measured: list[Epochs],
    options: Options,
) -> Findings | None:
    span = (patient.key, period.start, period.end)
    nights = entries.sleep.between(connection, patient.key, period.start - DAY, period.end)
    sleep = Spans.of([(night.time, night.end) for night in nights])
    glucose = Glucose(*traces.between(connection, *span))
    return findings_of(period, measured, glucose, sleep, options)


def _with_activity(
    db: Database, clinician: User, period_of: Callable[[Patient], Period]
) -> list[str]:
    sharing = [p for p, scope in access.scopes(db, clinician).items() if scope.includes(Scope.ALL)]
    with db.read() as connection:
        return [p.id for p in sharing if _has_activity(connection, p.key, period_of(p))]


def _has_activity(connection: Connection, patient_key: int, period: Period) -> bool:
    return bool(
        entries.activity.page(connection, patient_key, (period.start, ""), period.end, 1)
        or activities.within(connection, patient_key, period.start, period.end, 1)
    )
