"""Queues and last night's training, for admins. Counts only: nothing here names a patient."""

from datetime import date

from pydantic import Field

from glycast.api.http.dependencies import Admin, Db, authenticated_router
from glycast.api.native.shared.fields import FromValue, TimeOut
from glycast.domain.jobs import Queue
from glycast.services.jobs import status

router = authenticated_router("/v1", "service")


class QueueStatus(FromValue):
    queue: Queue
    waiting: int
    running: int
    failed: int = Field(description="In the last 24 hours")
    waiting_since: TimeOut | None = Field(description="When the longest-waiting job was made")


class NightlyTraining(FromValue):
    """A job for each patient who had new data."""

    waiting: int
    running: int
    failed: int
    finished: int
    promoted: int = Field(description="Of the finished, those that gave a better model")
    too_little_data: int = Field(description="Of the finished, those that could not train")


class ServiceStatus(FromValue):
    queues: list[QueueStatus]
    night: date = Field(description="The day at whose 00:00 UTC the training fell due")
    training: NightlyTraining


@router.get("/status")
def get_service_status(_: Admin, db: Db) -> ServiceStatus:
    return ServiceStatus.model_validate(status.current(db))
