"""The Celery app: one task that runs a job by its id, and one that beat sends."""

from ssl import CERT_REQUIRED
from urllib.parse import urlsplit

from celery import Celery, signals

from glycast.domain.jobs import Queue
from glycast.settings import Settings

RUN_JOB = "glycast.run_job"
TICK = "glycast.tick"
TICK_SECONDS = 5
# Whichever worker takes alerts takes the scheduler's ticks.
TICK_QUEUE = Queue.ALERTS


def celery_app(settings: Settings) -> Celery:
    # With any listener to this, Celery leaves our logging as it is.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    app = Celery("glycast", set_as_current=True, fixups=[])
    if settings.redis_url:
        app.conf.broker_url = settings.redis_url.get_secret_value()
        if urlsplit(app.conf.broker_url).scheme == "rediss":
            # Left to itself, Celery gives the password to whoever answers.
            app.conf.broker_use_ssl = {"ssl_cert_reqs": CERT_REQUIRED, "ssl_check_hostname": True}
        # A sender must learn at once that Redis is away, since it can do without.
        app.conf.broker_transport_options = {
            "max_retries": 0,
            "socket_connect_timeout": 1,
            "socket_timeout": 2,
            "socket_keepalive": True,
        }
    else:
        # Each worker feeds itself from the jobs table, so the broker need not leave the process.
        app.conf.broker_url = "memory://localhost"
        app.conf.broker_transport_options = {"polling_interval": 0.02}
    app.conf.update(
        task_default_queue=TICK_QUEUE.value,
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        worker_enable_remote_control=False,
        # The relay sends only what there is room for. With a limit here as well, a worker
        # stalls for seconds between acknowledgements.
        worker_prefetch_multiplier=0,
        beat_scheduler="glycast.workers.beat:SteadyScheduler",
    )
    return app
