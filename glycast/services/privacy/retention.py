"""Deleting a patient's data once it is older than the operator keeps it."""

from sqlalchemy import Table

from glycast.domain.jobs import Job
from glycast.domain.time import DAY, Instant, now
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.clinic import triage_cache
from glycast.storage.engine.catalogue import all_metadata
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs
from glycast.storage.privacy import retention


def expire(db: Database, settings: Settings, job: Job) -> None:
    # The limit may have been lifted since the job was queued.
    if settings.retention_days:
        tables, before = all_metadata().tables, now() - settings.retention_days * DAY
        for name in retention.aged_by():
            while _delete_some(db, tables[name], job.patient_key, before):
                pass
    with db.write() as connection:
        jobs.complete(connection, job)


def _delete_some(db: Database, table: Table, patient_key: int, before: Instant) -> bool:
    with db.write() as connection:
        users.lock(connection, patient_key)
        if deleted := retention.delete_some(connection, table, patient_key, before):
            triage_cache.forget(connection, patient_key)
    return deleted
