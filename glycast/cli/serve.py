"""Running the service: whole, or one process at a time."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from glycast.domain.jobs import Queue

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
port_option = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)


def _listening_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--host", default="127.0.0.1", show_default=True),
        port_option,
        click.option("--tls-cert", type=_FILE, help="Serve HTTPS with this PEM certificate chain."),
        click.option("--tls-key", type=_FILE, help="The certificate's private key."),
        click.option(
            "--tls-name",
            "tls_names",
            multiple=True,
            metavar="NAME",
            help="Serve HTTPS with a private certificate for this host name or IP address.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@_listening_options
def serve(**listening: Any) -> None:
    """Migrate, then run the API, the workers and the scheduler."""
    from glycast.cli.service import Listening, run_service

    run_service(Listening(**listening), with_workers=True)


@click.command()
@_listening_options
def api(**listening: Any) -> None:
    """Migrate, then run the API alone."""
    from glycast.cli.service import Listening, run_service

    run_service(Listening(**listening), with_workers=False)


@click.command()
@click.argument(
    "queues", nargs=-1, required=True, type=click.Choice([queue.value for queue in Queue])
)
@click.option("--schedule", "with_schedule", is_flag=True, hidden=True)
@click.option("--exit-when-idle", type=float, hidden=True)
@click.option("--supervised", is_flag=True, hidden=True)
def worker(
    queues: list[str], with_schedule: bool, exit_when_idle: float | None, supervised: bool
) -> None:
    """Run the jobs of the named queues, through Celery if GLYCAST_REDIS_URL is set."""
    from glycast.log_format import configure_logging
    from glycast.services.startup import connect
    from glycast.settings import Settings
    from glycast.workers.supervisor import Supervisor, celery_children, end_with_supervisor
    from glycast.workers.worker import run_worker

    configure_logging()
    if supervised:
        end_with_supervisor()
    settings, named = Settings(), [Queue(queue) for queue in queues]
    if settings.redis_url and len(children := celery_children(named)) > 1:
        return Supervisor(connect(settings), children).run_until_stopped()
    run_worker(settings, named, with_schedule, exit_when_idle)


@click.command()
def beat() -> None:
    """Run the scheduler alone. It needs GLYCAST_REDIS_URL."""
    from glycast.log_format import configure_logging
    from glycast.settings import Settings
    from glycast.workers.beat import run_beat

    configure_logging()
    run_beat(Settings())


@click.command()
def migrate() -> None:
    """Bring the database to this version's schema."""
    from glycast.services.startup import open_database
    from glycast.settings import Settings

    open_database(Settings())
    click.echo("The database is up to date.")
