"""Deleting a patient's data once it is older than the operator keeps it."""

from sqlalchemy import Table

from glycast.domain.jobs import Job
from glycast.domain.time import DAY, Instant, now
from glycast.settings import Settings
from glycast.storage import jobs, retention, users, weeks
from glycast.storage.catalogue import all_metadata
from glycast.storage.database import Database


def expire(db: Database, settings: Settings, job: Job) -> None:
    # The limit may have been lifted since the job was queued.
    if settings.retention_days:
        tables, before = all_metadata().tables, now() - settings.retention_days * DAY
        for name in retention.AGED_BY:
            while _delete_some(db, tables[name], job.patient_key, before):
                pass
    with db.write() as connection:
        jobs.complete(connection, job)


def _delete_some(db: Database, table: Table, patient_key: int, before: Instant) -> bool:
    with db.write() as connection:
        users.lock(connection, patient_key)
        if deleted := retention.delete_oldest(connection, table, patient_key, before):
            weeks.forget(connection, patient_key)
    return deleted
