"""A Celery worker for some of the queues."""

import logging
from collections.abc import Callable, Sequence
from functools import wraps
from typing import ParamSpec

from celery import signals
from celery.beat import EmbeddedService

from glycast.domain.jobs import Queue
from glycast.services import job_runner, schedule
from glycast.services.startup import connect
from glycast.settings import Settings
from glycast.workers.celery_app import RUN_JOB, TICK, celery_app
from glycast.workers.relay import Relay

log = logging.getLogger(__name__)
P = ParamSpec("P")

# Threads, because forking after torch has started its own hangs. Training and speech keep a core
# busy, so they scale by adding processes; LLM calls and notifications mostly wait for others.
_THREADS = dict.fromkeys(Queue, 1) | {
    Queue.ALERTS: 2,
    Queue.NOTIFICATIONS: 16,
    Queue.MEALS: 2,
    Queue.LLM: 16,
}


def run_worker(
    settings: Settings,
    queues: Sequence[Queue],
    with_beat: bool,
    exit_when_idle_seconds: float | None,
) -> None:
    app, db = celery_app(settings), connect(settings)

    def send(queue: Queue, job_id: str) -> None:
        app.send_task(RUN_JOB, [job_id], queue=queue.value)

    # Someone is watching the screen for a draft; elsewhere, idling cheaply matters more.
    poll_seconds = 0.025 if Queue.MEALS in queues else 0.1
    slots = {queue: _THREADS[queue] for queue in queues}
    relay = Relay(db, slots, send, poll_seconds, exit_when_idle_seconds)

    @_logging_privately
    def run_job(job_id: str) -> None:
        if job := job_runner.claim(db, job_id):
            with relay.running(job):
                job_runner.attempt(db, settings, job)

    @_logging_privately
    def tick() -> None:
        schedule.queue_due_work(db, settings.retention_days)

    app.task(name=RUN_JOB)(run_job)
    app.task(name=TICK)(tick)

    def on_ready(**_: object) -> None:
        relay.start()
        if with_beat:
            EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler).start()

    def on_shutdown(**_: object) -> None:
        relay.stopping = True

    signals.worker_ready.connect(on_ready, weak=False)
    signals.worker_shutting_down.connect(on_shutdown, weak=False)
    _keep_our_logging()
    app.Worker(
        queues=[queue.value for queue in queues],
        pool="threads",
        # One more for the tick.
        concurrency=sum(slots.values()) + (Queue.ALERTS in queues),
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def run_beat(settings: Settings) -> None:
    _keep_our_logging()
    celery_app(settings).Beat(quiet=True, redirect_stdouts=False).run()


def _keep_our_logging() -> None:
    signals.setup_logging.connect(lambda **_: None, weak=False)


def _logging_privately(task: Callable[P, None]) -> Callable[P, None]:
    """Celery would log the exception's message."""

    @wraps(task)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            task(*args, **kwargs)
        except Exception:
            log.exception("The task %s failed; its work falls due again", task.__name__)

    return guarded
