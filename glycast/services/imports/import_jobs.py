"""What the job runner calls for an import, its move or its undo."""

from sqlalchemy import Connection

from glycast.domain.jobs import Job, JobKind
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.storage.imports import imports
from glycast.storage.imports.imports import ImportStatus
from glycast.storage.jobs import jobs


def run(db: Database, settings: Settings, job: Job) -> None:
    # Only the worker for imports needs the vendors' readers.
    from glycast.services.imports import importing

    importing.run(db, job)


def record_failure(connection: Connection, job: Job, error: str) -> None:
    """A further job clears away a failed import. A move or an undo can be asked for again."""
    imports.change_those_of_job(connection, job, status=ImportStatus.FAILED, error=error)
    if "options" in job.payload:
        jobs.enqueue(connection, JobKind.IMPORT, job.patient_key, {"import": job.payload["import"]})
