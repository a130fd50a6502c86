"""Reports on a period of a patient's glucose."""

from sqlalchemy import Connection

from glycast.analysis import totals
from glycast.analysis.basal import BasalRates
from glycast.analysis.coverage import Coverage, coverage_of
from glycast.analysis.meal_responses import FOLLOWED_SECONDS, MealResponse, responses_to
from glycast.analysis.periods import Period
from glycast.analysis.report import Report
from glycast.analysis.targets import Targets
from glycast.analysis.totals import DayTotals
from glycast.analysis.trace import CONTEXT_SECONDS, Trace, weighted
from glycast.domain.basal import BASAL_RATE_HOLDS_SECONDS
from glycast.domain.errors import InvalidInputError
from glycast.domain.sharing import Scope
from glycast.domain.time import Instant, now
from glycast.domain.users import Patient, TargetGroup, User
from glycast.services.reports import targets
from glycast.storage.engine.database import Database
from glycast.storage.timeline import entries, overview, traces

MOST_LISTED_DAYS = 366


def report(
    db: Database, patient: Patient, period: Period, instead: TargetGroup | None = None
) -> Report:
    """On the patient's targets, unless a group's are asked for instead."""
    with db.read() as connection:
        chosen = targets.of_patient(connection, patient, instead)
        return load_report(connection, patient, period, now(), chosen)


def load_report(
    connection: Connection, patient: Patient, period: Period, at: Instant, chosen: Targets
) -> Report:
    trace = _trace_around(connection, patient, period)
    return Report(period, at, trace.between(period.start, period.end), chosen)


def day_totals(db: Database, patient: Patient, period: Period) -> list[DayTotals]:
    if not period.day_count:
        return []
    span = (patient.key, period.start, period.end)
    with db.read() as connection:
        meals = entries.meals.between(connection, *span)
        doses = [dose for _, dose in overview.doses_in_units(connection, *span)]
        rates = overview.basal_rate_arrays(
            connection, patient.key, period.start - BASAL_RATE_HOLDS_SECONDS, period.end
        )
    return totals.day_totals(period, meals, doses, BasalRates.of(*rates), now())


def day_totals_for(
    db: Database, reader: User, patient: Patient, period: Period
) -> list[DayTotals] | None:
    """None for a reader who is shown only glucose."""
    is_shared = targets.may_read(db, reader, patient, Scope.ALL)
    return day_totals(db, patient, period) if is_shared else None


def coverage(db: Database, patient: Patient, period: Period) -> Coverage:
    with db.read() as connection:
        return coverage_of(_trace_around(connection, patient, period), period.start, period.end)


def meal_responses(db: Database, patient: Patient, period: Period) -> list[MealResponse]:
    listable(period)
    around = (patient.key, period.start - FOLLOWED_SECONDS, period.end + FOLLOWED_SECONDS)
    with db.read() as connection:
        trace = _trace_around(connection, patient, period)
        meals = overview.with_ids(connection, entries.meals, *around)
        doses = [dose for _, dose in overview.doses_in_units(connection, *around)]
    responses = responses_to(meals, doses, trace, period.zone)
    return [response for response in responses if period.start <= response.time < period.end]


def _trace_around(connection: Connection, patient: Patient, period: Period) -> Trace:
    start, end = period.start - CONTEXT_SECONDS, period.end + CONTEXT_SECONDS
    return weighted(*traces.between(connection, patient.key, start, end))


def listable(period: Period, most_days: int = MOST_LISTED_DAYS) -> Period:
    if period.day_count > most_days:
        raise InvalidInputError(f"from: this report lists at most {most_days} days")
    return period
