"""Celery beat, sending the tick on which workers queue whatever is due."""

import logging

from celery.beat import Scheduler

from glycast.workers.celery_app import TICK, TICK_SECONDS

log = logging.getLogger(__name__)


class SteadyScheduler(Scheduler):  # type: ignore[misc]
    """Goes by elapsed time. Celery's own waits out a clock that was set back, and alerts with it.

    Nor does a tick expire, or hosts whose clocks differ would drop every one.
    """

    def tick(self) -> float:
        try:
            self.app.send_task(TICK)
        except Exception as error:
            log.warning("The broker is unavailable (%s)", type(error).__name__)
        return TICK_SECONDS
