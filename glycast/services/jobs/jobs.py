"""Jobs as clients see them."""

from sqlalchemy import Connection

from glycast.access import access
from glycast.domain.errors import NotFoundError, RateLimitedError
from glycast.domain.jobs import Job, JobKind, JobStatus
from glycast.domain.users import Patient, User
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs

# A phone that was offline for days brings dozens of logs; nobody needs dozens of trainings.
_MOST_WAITING = 200
_MOST_WAITING_BY_KIND = {JobKind.TRAIN: 10, JobKind.TEACH: 10, JobKind.IMPORT: 20}


def own_job(db: Database, caller: User, job_id: str) -> Job:
    with db.read() as connection:
        found = jobs.find(connection, id=job_id)
        patient = users.get(connection, found[0].patient_key) if found else None
    if patient is None or not access.manages(db, caller, patient):
        raise NotFoundError("You have no such job.")
    return found[0]


def check_queue_has_room(connection: Connection, patient: Patient, kind: JobKind) -> None:
    most = _MOST_WAITING_BY_KIND.get(kind, _MOST_WAITING)
    waiting = {"patient_key": patient.key, "kind": kind, "status": JobStatus.QUEUED}
    if len(jobs.find(connection, most, **waiting)) == most:
        raise RateLimitedError(f"You already have {most} such jobs waiting.", 30)
