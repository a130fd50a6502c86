"""One worker process: how it gets its jobs, and what it does by the clock."""

import signal
import threading
import time
from collections.abc import Sequence
from functools import partial

from glycast import collector
from glycast.domain.jobs import QUEUES, Queue
from glycast.services.jobs import schedule
from glycast.services.startup import connect
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.workers.health import REPORT_SECONDS, report_well
from glycast.workers.poller import Poller
from glycast.workers.runner import Runner
from glycast.workers.timers import repeat


def run_worker(
    settings: Settings,
    queues: Sequence[Queue],
    with_schedule: bool,
    exit_when_idle_seconds: float | None,
) -> None:
    """With Redis, `queues` is either some live queues or one other."""
    db = connect(settings)
    runner = Runner(db, settings)
    collector.spare_what_is_loaded()
    if Queue.ALERTS in queues:
        for step, seconds in schedule.timers(db, settings):
            repeat(step, seconds)
    if settings.redis_url:
        return _run_with_broker(db, settings, runner, queues, with_schedule)
    if with_schedule:
        tick = partial(schedule.queue_due_work, db, settings.retention_days)
        repeat(tick, schedule.TICK_SECONDS)()
    poller = Poller(db, runner, queues, exit_when_idle_seconds)
    _report_health(settings, poller)
    _wait_until_stopped(poller)


def _run_with_broker(
    db: Database, settings: Settings, runner: Runner, queues: Sequence[Queue], with_schedule: bool
) -> None:
    # Without Redis, a worker starts sooner and stays smaller for never importing Celery.
    from celery import signals

    from glycast.workers.consumer import Consumer

    consumer = Consumer(db, settings)
    if not QUEUES[queues[0]].is_live:
        # A dose that was logged must not wait for Redis to come back.
        poller = Poller(db, runner, queues, is_needed=consumer.is_broker_away)
        _report_health(settings, poller)
        consumer.consume_jobs(queues[0], runner)
        poller.stop()
        return _wait_until_stopped(poller)

    def tick() -> None:
        consumer.sweep()
        schedule.queue_due_work(db, settings.retention_days)

    poller = Poller(db, runner, queues)
    _report_health(settings, poller)
    if with_schedule:
        repeat(tick, schedule.TICK_SECONDS)()
    elif Queue.ALERTS in queues:
        # A tick that is cut short loses nothing, so this does not wait for Celery to wind down.
        signals.worker_shutting_down.connect(lambda **_: poller.stop(), weak=False)
        consumer.consume_ticks(tick)
        poller.stop()
    _wait_until_stopped(poller)


def _report_health(settings: Settings, poller: Poller) -> None:
    def report() -> None:
        if time.monotonic() - poller.last_polled < REPORT_SECONDS:
            report_well(settings)

    repeat(report, REPORT_SECONDS)


def _wait_until_stopped(poller: Poller) -> None:
    """The poller ends the process."""
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: poller.stop())
    threading.Event().wait()
