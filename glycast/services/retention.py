"""Deleting a patient's data once it is older than the operator keeps it."""

from glycast.domain.jobs import Job
from glycast.domain.time import DAY, now
from glycast.settings import Settings
from glycast.storage import jobs, retention, users, weeks
from glycast.storage.catalogue import all_metadata
from glycast.storage.database import Database


def expire(db: Database, settings: Settings, job: Job) -> None:
    tables = all_metadata().tables
    for name in retention.AGED_BY if settings.retention_days else ():
        before, is_more = now() - (settings.retention_days or 0) * DAY, True
        while is_more:
            with db.write() as connection:
                users.lock(connection, job.patient_key)
                if is_more := retention.delete_oldest(
                    connection, tables[name], job.patient_key, before
                ):
                    weeks.forget(connection, job.patient_key)
    with db.write() as connection:
        jobs.complete(connection, job)
