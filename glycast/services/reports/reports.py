"""Reports on a period of a patient's glucose."""

from sqlalchemy import Connection

from glycast.analysis.coverage import Coverage, coverage_of
from glycast.analysis.meal_responses import FOLLOWED_SECONDS, MealResponse, responses_to
from glycast.analysis.periods import Period
from glycast.analysis.report import Report
from glycast.analysis.trace import CONTEXT_SECONDS, Trace, weighted
from glycast.domain.entries import Dose
from glycast.domain.errors import InvalidInputError
from glycast.domain.time import Instant, now
from glycast.domain.users import Patient
from glycast.storage.engine.database import Database
from glycast.storage.timeline import entries, overview, traces

MOST_LISTED_DAYS = 366


def report(db: Database, patient: Patient, period: Period) -> Report:
    with db.read() as connection:
        return load_report(connection, patient, period, now())


def load_report(connection: Connection, patient: Patient, period: Period, at: Instant) -> Report:
    trace = _trace_around(connection, patient, period)
    return Report(period, at, trace.between(period.start, period.end))


def daily_reports(db: Database, patient: Patient, period: Period) -> list[Report]:
    _check_listable(period)
    return report(db, patient, period).days()


def coverage(db: Database, patient: Patient, period: Period) -> Coverage:
    with db.read() as connection:
        return coverage_of(_trace_around(connection, patient, period), period.start, period.end)


def meal_responses(db: Database, patient: Patient, period: Period) -> list[MealResponse]:
    _check_listable(period)
    around = (patient.key, period.start - FOLLOWED_SECONDS, period.end + FOLLOWED_SECONDS)
    with db.read() as connection:
        trace = _trace_around(connection, patient, period)
        meals = overview.with_ids(connection, entries.meals, *around)
        doses = [Dose(*row[1:]) for row in overview.doses_in_units(connection, *around)]
    responses = responses_to(meals, doses, trace, period.zone)
    return [response for response in responses if period.start <= response.time < period.end]


def _trace_around(connection: Connection, patient: Patient, period: Period) -> Trace:
    start, end = period.start - CONTEXT_SECONDS, period.end + CONTEXT_SECONDS
    return weighted(*traces.between(connection, patient.key, start, end))


def _check_listable(period: Period) -> None:
    if period.day_count > MOST_LISTED_DAYS:
        raise InvalidInputError(f"from: this report lists at most {MOST_LISTED_DAYS} days")
