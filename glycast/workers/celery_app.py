"""The Celery app: one task that runs a job by its id, and one that beat sends."""

from celery import Celery

from glycast.domain.jobs import Queue
from glycast.settings import Settings

RUN_JOB = "glycast.run_job"
TICK = "glycast.tick"
TICK_SECONDS = 5


def celery_app(settings: Settings) -> Celery:
    app = Celery("glycast", set_as_current=True, fixups=[])
    if settings.redis_url:
        app.conf.broker_url = settings.redis_url.get_secret_value()
    else:
        # Each worker feeds itself from the jobs table, so the broker need not leave the process.
        app.conf.broker_url = "memory://localhost"
        app.conf.broker_transport_options = {"polling_interval": 0.02}
        # With a prefetch limit, a polled broker stalls for seconds between acknowledgements.
        app.conf.worker_prefetch_multiplier = 0
    app.conf.update(
        task_default_queue=Queue.ALERTS.value,
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        worker_enable_remote_control=False,
        beat_scheduler="celery.beat:Scheduler",
        beat_schedule={
            "tick": {"task": TICK, "schedule": TICK_SECONDS, "options": {"expires": TICK_SECONDS}}
        },
    )
    return app
