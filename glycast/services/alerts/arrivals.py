"""What an upload hands to the alerts, by way of a job."""

from collections.abc import Iterable

from sqlalchemy import Connection

from glycast.analysis import alert_sensors
from glycast.domain.alerts import WINDOW_SECONDS, Heard
from glycast.domain.jobs import Job, JobKind
from glycast.domain.time import MINUTE, now
from glycast.storage.jobs import jobs
from glycast.storage.timeline import readings

__all__ = ["LIVE_SECONDS", "WINDOW_SECONDS", "heard_in", "note"]

# A reading older than this gets no forecast.
LIVE_SECONDS = 15 * MINUTE


def note(connection: Connection, patient_key: int, upload: Iterable[Heard]) -> None:
    """Call it in the transaction that stores the upload. Older history raises nothing."""
    arrival = now()
    if recent := [heard for heard in upload if abs(arrival - heard.time) < WINDOW_SECONDS]:
        live = {one.time for one in recent if one.is_stored and arrival - one.time < LIVE_SECONDS}
        payload = {"times": sorted(live), "heard": alert_sensors.worth_judging(recent, arrival)}
        jobs.enqueue(connection, JobKind.ALERT, patient_key, payload)


def heard_in(connection: Connection, job: Job) -> list[Heard]:
    if "heard" in job.payload:
        return [Heard(*fields) for fields in job.payload["heard"]]
    # A job that 0.1.0 queued names only its readings' times.
    time = job.payload["times"][-1]
    return [
        Heard("", *one) for one in readings.between(connection, job.patient_key, time, time + 1)
    ]
