"""A Celery worker for some of the queues."""

import logging
import os
import socket
import threading
from collections.abc import Sequence

from celery import signals
from celery.beat import EmbeddedService

from glycast.domain.jobs import Queue
from glycast.log_format import current_id
from glycast.services.jobs import job_runner, schedule
from glycast.services.startup import connect
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.workers.celery_app import RUN_JOB, TICK, TICK_QUEUE, celery_app
from glycast.workers.health import report_well
from glycast.workers.relay import Relay

log = logging.getLogger(__name__)

# Threads, because forking after torch has started its own hangs. Training and speech keep a core
# busy, so they scale by adding processes; LLM calls and notifications mostly wait for others.
_THREADS = dict.fromkeys(Queue, 1) | {
    Queue.ALERTS: 2,
    Queue.NOTIFICATIONS: 16,
    Queue.MEALS: 2,
    Queue.LLM: 16,
}
# One to run a tick, and one to drop those that come meanwhile.
_TICK_THREADS = 2

_ticking = threading.Lock()


def run_worker(
    settings: Settings,
    queues: Sequence[Queue],
    with_beat: bool,
    exit_when_idle_seconds: float | None,
) -> None:
    app, db = celery_app(settings), connect(settings)
    # On a shared Celery queue a job could wait at a busy worker while the one that took it idled.
    own_queue = f"{queues[0]}.{socket.gethostname()}.{os.getpid()}"
    slots, takes_ticks = {queue: _THREADS[queue] for queue in queues}, TICK_QUEUE in queues

    def send(job_id: str) -> None:
        app.send_task(RUN_JOB, [job_id], queue=own_queue)

    relay = Relay(db, settings, slots, send, exit_when_idle_seconds)

    def run_job(job_id: str) -> None:
        relay.receive(job_id)

    def tick() -> None:
        _queue_due_work(db, settings)

    def on_shutdown(**_: object) -> None:
        relay.stopping = True

    app.task(name=RUN_JOB)(run_job)
    app.task(name=TICK)(tick)
    signals.worker_shutting_down.connect(on_shutdown, weak=False)
    worker = app.Worker(
        queues=[own_queue, TICK_QUEUE.value] if takes_ticks else [own_queue],
        pool="threads",
        concurrency=sum(slots.values()) + _TICK_THREADS * takes_ticks,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    # Not once Celery is ready, which it is only when Redis answers.
    relay.start()
    if with_beat:
        EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler).start()
    worker.start()


def run_beat(settings: Settings) -> None:
    signals.after_task_publish.connect(lambda **_: report_well(settings), weak=False)
    celery_app(settings).Beat(quiet=True, redirect_stdouts=False).run()


def _queue_due_work(db: Database, settings: Settings) -> None:
    """One at a time: ticks that piled up would take the threads that alerts need."""
    if not _ticking.acquire(blocking=False):
        return
    current_id.set(None)
    try:
        job_runner.follow_a_clock_set_back(db)
        schedule.queue_due_work(db, settings.retention_days)
    except Exception:
        # Celery would log the exception's message.
        log.exception("The schedule failed; its work stays due")
    finally:
        _ticking.release()
