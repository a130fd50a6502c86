"""Following slow work."""

from typing import Any

from pydantic import BaseModel, Field

from glycast.api.http.dependencies import Caller, Db, authenticated_router
from glycast.api.native.shared.fields import FromValue, TimeOut
from glycast.domain.jobs import JobStatus
from glycast.services.jobs import jobs

router = authenticated_router("/v1", "jobs")


class Queued(BaseModel):
    job: str


class Job(FromValue):
    id: str
    status: JobStatus
    progress: float = Field(description="From 0 to 1")
    created_at: TimeOut
    result: dict[str, Any] | None
    error: str | None


@router.get("/jobs/{job_id}")
def get_job(job_id: str, caller: Caller, db: Db) -> Job:
    return Job.model_validate(jobs.own_job(db, caller, job_id))
