"""Celery beat, sending the tick on which a worker queues the night and resends what was lost."""

import logging
from typing import Any

from celery.beat import Scheduler

from glycast.services.jobs.schedule import TICK_SECONDS
from glycast.settings import Settings
from glycast.workers.celery_app import TICK, TICK_QUEUE, celery_app, messages_waiting
from glycast.workers.health import report_well

log = logging.getLogger(__name__)


def run_beat(settings: Settings) -> None:
    app = celery_app(settings)
    app.conf.glycast_settings = settings
    app.Beat(quiet=True, redirect_stdouts=False).run()


class SteadyScheduler(Scheduler):  # type: ignore[misc]
    """Goes by elapsed time, since Celery's own would wait out a clock that was set back.

    Nor does a tick expire, or hosts whose clocks differ would drop every one.
    """

    def tick(self, *_: Any) -> float:
        try:
            if not messages_waiting(self.app, TICK_QUEUE):
                self.app.send_task(TICK, queue=TICK_QUEUE)
            report_well(self.app.conf.glycast_settings)
        except Exception as error:
            log.warning("The broker is unavailable (%s)", type(error).__name__)
        return TICK_SECONDS
