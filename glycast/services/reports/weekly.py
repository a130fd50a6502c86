"""The week's figures and the fortnight's patterns, on the channels of patients who ask."""

from datetime import datetime, time, timedelta

from glycast.analysis.patterns.search import Pattern
from glycast.analysis.patterns.sentences import sentences_of
from glycast.analysis.periods import local_day, period_of
from glycast.analysis.report import Report
from glycast.analysis.targets import ENOUGH_WEAR_PERCENT
from glycast.domain.glucose import Unit
from glycast.domain.time import Instant, now
from glycast.domain.users import Patient
from glycast.services.alerts import notices, telling
from glycast.services.reports import patterns, reports
from glycast.storage.accounts import users
from glycast.storage.alerts import channels
from glycast.storage.engine.database import Database
from glycast.storage.reports import weekly

_SENT_AT, _WEEK_DAYS = time(9), 7
# A whole zone falls due at once, and the worker that sends these also raises alerts.
_PATIENTS_PER_TICK = 25
_MOST_PATTERNS = 3


def next_due(db: Database, patient: Patient) -> Instant | None:
    with db.read() as connection:
        return weekly.due_at(connection, patient.key)


def channel_count(db: Database, patient: Patient) -> int:
    with db.read() as connection:
        readers = [patient.key, *telling.guardian_keys(connection, patient)]
        return len(channels.of_users(connection, readers))


def choose(db: Database, patient: Patient, is_wanted: bool) -> None:
    with db.write() as connection:
        users.lock(connection, patient.key)
        if is_wanted:
            weekly.start(connection, patient.key, _next_monday(patient, now()))
        else:
            weekly.stop(connection, patient.key)


def send_due(db: Database) -> None:
    """After an outage each patient gets one, of the week that has just ended."""
    at = now()
    with db.read() as connection:
        patients = weekly.due(connection, at, _PATIENTS_PER_TICK)
    for patient in patients:
        try:
            body = _summary(db, patient, at)
        except Exception:
            # Left due, this one would stand in front of everybody else's for ever.
            with db.write() as connection:
                weekly.postpone(connection, patient.key, at, _next_monday(patient, at))
            raise
        with db.write() as connection:
            if weekly.postpone(connection, patient.key, at, _next_monday(patient, at)):
                notices.queue(
                    connection, patient.key, "The week's glucose", body, "report", guardians=True
                )


def _next_monday(patient: Patient, after: Instant) -> Instant:
    today = local_day(after, patient.zone)
    monday = today - timedelta(days=today.weekday())
    mondays = (monday, monday + timedelta(days=_WEEK_DAYS))
    moments = (int(datetime.combine(day, _SENT_AT, patient.zone).timestamp()) for day in mondays)
    return next(moment for moment in moments if moment > after)


def _summary(db: Database, patient: Patient, at: Instant) -> str:
    today = local_day(at, patient.zone)
    fortnight = reports.report(db, patient, period_of(patient.zone, at, end=today))
    week = fortnight.within(period_of(patient.zone, at, end=today, days=_WEEK_DAYS))
    if week.metrics is None:
        return "There were no readings in the last 7 days."
    found = patterns.in_report(db, patient, fortnight, with_entries=True)
    return "\n".join([_figures(week, patient.unit), *_patterns(found, patient.unit)])


def _figures(week: Report, unit: Unit) -> str:
    text = week.figures(unit).texts(("in_range", "below_range", "mean", "wear"))
    figures = (
        f"The last 7 days: {text['in_range']} in range, {text['below_range']} below it, "
        f"and an average of {text['mean']}."
    )
    if week.wear >= ENOUGH_WEAR_PERCENT:
        return figures
    return f"{figures} Only {text['wear']} of the time was measured."


def _patterns(found: list[Pattern], unit: Unit) -> list[str]:
    if not found:
        return ["No pattern stood out from chance in the last 14 days."]
    told = [": ".join(sentences_of(pattern, unit)) for pattern in found[:_MOST_PATTERNS]]
    others = [f"And {len(found) - len(told)} more in Reports."] * (len(found) > len(told))
    return ["Patterns in the last 14 days:", *told, *others]
