"""Raising alerts: on a live reading, on its forecast, and as time passes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from glycast.domain.alerts import Outlook
from glycast.domain.jobs import POLICIES, Job, JobKind
from glycast.domain.time import now
from glycast.services import loop_status
from glycast.services.alerts import arrivals
from glycast.services.alerts.patient_alerts import PatientAlerts
from glycast.settings import Settings
from glycast.storage.alerts import alert_state, alerts, unjudged
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs

# After an outage everyone falls due at once, and uploads must get in between.
_PATIENTS_PER_TRANSACTION = 50


def check_readings(db: Database, _settings: Settings, batch: Sequence[Job]) -> None:
    """No model is involved until this is committed, so none can hold a threshold alert back."""
    with db.write(durable=False) as connection:
        with _alerts_of(connection, {job.patient_key for job in batch}) as patients:
            for job in _in_order_of_arrival(connection, batch):
                if patient := patients.get(job.patient_key):
                    for heard in arrivals.heard_in(connection, job):
                        patient.on_reading(heard, arrived_at=job.created_at)
        _queue_forecasts(connection, batch)
        jobs.complete_all(connection, batch)


def queue_forecasts(connection: Connection, job: Job, _error: str) -> None:
    """Readings that could not be judged still get their forecasts."""
    _queue_forecasts(connection, [job])


def check_outlooks(connection: Connection, outlooks: Mapping[int, Outlook]) -> None:
    """Judges what was forecast for each patient, and wakes their open streams."""
    with _alerts_of(connection, outlooks.keys()) as patients:
        for patient_key, patient in patients.items():
            patient.on_outlook(outlooks[patient_key])


def check_clock(db: Database) -> None:
    """Repeats, escalation and silence. Running it late catches up, and twice adds nothing."""
    with db.read() as connection:
        repeating = alerts.patients_with_any_due(connection, now())
        due = list(
            dict.fromkeys([*repeating, *alert_state.patients_gone_silent(connection, now())])
        )
    for start in range(0, len(due), _PATIENTS_PER_TRANSACTION):
        some = due[start : start + _PATIENTS_PER_TRANSACTION]
        with db.write() as connection, _alerts_of(connection, some) as patients:
            for patient in patients.values():
                patient.on_clock()


def check_devices(db: Database) -> None:
    """Loops and pumps, for those who have asked. Their statuses are read outside the lock."""
    while True:
        with db.read() as connection:
            due = alert_state.patients_with_devices_due(
                connection, now(), _PATIENTS_PER_TRANSACTION
            )
            statuses = {key: loop_status.status_of(connection, key, now()) for key in due}
        if not due:
            return
        with db.write() as connection, _alerts_of(connection, due) as patients:
            for patient_key, patient in patients.items():
                patient.on_devices(statuses[patient_key])


def check_new_rules(connection: Connection, patient_key: int) -> None:
    with _alerts_of(connection, [patient_key]) as patients:
        for patient in patients.values():
            patient.end_those_switched_off()


@contextmanager
def _alerts_of(
    connection: Connection, patient_keys: Collection[int]
) -> Iterator[dict[int, PatientAlerts]]:
    """Two statements read any number of patients, and one stores them."""
    states = alert_state.lock(connection, patient_keys)
    active = alerts.active_of(connection, states.keys())
    patients = {key: PatientAlerts(connection, key, states[key], active[key]) for key in states}
    yield patients
    changed = {key: states[key] for key, patient in patients.items() if patient.state_changed}
    alert_state.save_all(connection, changed)
    woken = [key for key, patient in patients.items() if patient.has_news and key not in changed]
    alert_state.note_changes(connection, woken)


def _in_order_of_arrival(connection: Connection, batch: Sequence[Job]) -> list[Job]:
    """With earlier uploads that another worker holds, or held when it died.

    Judged after a later one, their low or their recovery would be passed over. Judging them twice
    changes nothing. A job's last attempt goes alone, in case one of those is what fails.
    """
    can_wait = [job for job in batch if job.attempts < POLICIES[JobKind.ALERT].attempts]
    return sorted([*unjudged.before(connection, can_wait), *batch], key=lambda job: job.created_at)


def _queue_forecasts(connection: Connection, batch: Sequence[Job]) -> None:
    work = [(j.patient_key, {"times": j.payload["times"]}) for j in batch if j.payload["times"]]
    jobs.enqueue_all(connection, JobKind.FORECAST, work)
