"""Sends the ids of due jobs to their Celery queues."""

import logging
from collections.abc import Iterable

from celery import Celery

from glycast.domain.jobs import BROKERED_QUEUES, Queue
from glycast.services.jobs import job_runner
from glycast.storage.engine.database import UNAVAILABLE, Database
from glycast.workers.celery_app import RUN_JOB, messages_waiting
from glycast.workers.timers import repeat

log = logging.getLogger(__name__)

# The broker is first in, first out. A backlog waits in the table, where an urgent job or another
# patient's can still pass it, and each job that starts or ends makes room for the next.
_MOST_WAITING_MESSAGES = 4


class Publisher:
    """Publishes after each commit that queues a job, in a thread, so no request waits for Redis."""

    def __init__(self, app: Celery, db: Database) -> None:
        self._app, self._db = app, db
        self._wanted: set[Queue] = set()
        self._wake = repeat(self._publish_wanted, None)
        db.listeners.append(self.publish)

    def publish(self, queues: Iterable[str]) -> None:
        """A job whose message or worker was lost is due again, so this resends those too."""
        if brokered := {Queue(queue) for queue in queues if queue in BROKERED_QUEUES}:
            self._wanted.update(brokered)
            self._wake()

    def _publish_wanted(self) -> None:
        try:
            while self._wanted:
                queue = self._wanted.pop()
                if queue in job_runner.due_queues(self._db):
                    self._top_up(queue)
        except UNAVAILABLE:
            raise
        except Exception as error:
            log.warning("The broker is unavailable (%s)", type(error).__name__)

    def _top_up(self, queue: Queue) -> None:
        room = _MOST_WAITING_MESSAGES - messages_waiting(self._app, queue.value)
        for job_id in job_runner.take_due(self._db, queue, room) if room > 0 else ():
            self._app.send_task(RUN_JOB, [job_id], queue=queue.value, task_id=job_id)
