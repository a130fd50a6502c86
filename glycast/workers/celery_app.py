"""The Celery app: one task that runs a job by its id, and the tick that beat sends."""

from ssl import CERT_REQUIRED
from urllib.parse import urlsplit

from celery import Celery, signals

from glycast.domain.errors import InvalidInputError
from glycast.settings import Settings

RUN_JOB = "glycast.run_job"
TICK = "glycast.tick"
# Whichever worker takes alerts takes the scheduler's ticks from this queue.
TICK_QUEUE = "schedule"


def celery_app(settings: Settings) -> Celery:
    if not settings.redis_url:
        raise InvalidInputError("Set GLYCAST_REDIS_URL, or use `glycast serve`.")
    # With any listener to this, Celery leaves our logging as it is.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    app = Celery("glycast", broker=settings.redis_url.get_secret_value(), fixups=[])
    if urlsplit(app.conf.broker_url).scheme == "rediss":
        # Left to itself, Celery gives the password to whoever answers.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": CERT_REQUIRED, "ssl_check_hostname": True}
    app.conf.update(
        # A sender must learn at once that Redis is away. The job stays due in the table.
        broker_transport_options={
            "max_retries": 0,
            "socket_connect_timeout": 1,
            "socket_timeout": 2,
            "socket_keepalive": True,
        },
        task_publish_retry=False,
        task_ignore_result=True,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # Together, these keep a busy worker from holding a job that an idle one could run.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        beat_scheduler="glycast.workers.beat:SteadyScheduler",
    )
    return app


def messages_waiting(app: Celery, queue: str) -> int:
    # A connection of its own, since a pooled one may have died with an earlier Redis.
    with app.connection_for_write() as connection:
        return int(connection.default_channel.queue_declare(queue).message_count)
