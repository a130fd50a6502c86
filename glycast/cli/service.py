"""Puts the API, its certificate and the workers together in one process tree."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click

from glycast.api.app import create_app
from glycast.api.http import server, tls
from glycast.cli import address
from glycast.domain.errors import InvalidInputError
from glycast.domain.jobs import Queue
from glycast.log_format import configure_logging
from glycast.services.startup import open_database
from glycast.settings import Settings
from glycast.storage.engine.database import Database
from glycast.workers.supervisor import EMBEDDED_CHILDREN, Supervisor, celery_children


@dataclass(frozen=True)
class Listening:
    host: str
    port: int
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_names: tuple[str, ...] = ()


def run_service(
    listening: Listening,
    with_workers: bool,
    before_serving: Callable[[Database, str], None] | None = None,
) -> None:
    configure_logging()
    settings = Settings()
    _check_food_table(settings)
    db = open_database(settings)
    certificate = _certificate(settings, listening)
    listener = server.listen(listening.host, listening.port)
    named = next(iter(listening.tls_names), certificate and address.name_in(certificate.chain))
    host = named or listening.host
    url = address.url_of(host, listener.getsockname()[1], secure=certificate is not None)
    supervisor = Supervisor(db, EMBEDDED_CHILDREN)
    if settings.redis_url:
        _publish_jobs(settings, db)
        supervisor = Supervisor(db, celery_children(list(Queue), with_schedule=True))
    if with_workers:
        address.remember(settings, url)
        supervisor.start()
    try:
        app = create_app(settings, db)
        click.echo(f"Glycast is at {url}, with its API described at {url}/docs")
        if before_serving:
            before_serving(db, url)
        server.run(app, listener, certificate)
    finally:
        if with_workers:
            supervisor.stop()
        db.close()


def _publish_jobs(settings: Settings, db: Database) -> None:
    from glycast.workers.celery_app import celery_app
    from glycast.workers.publisher import Publisher

    Publisher(celery_app(settings), db)


def _check_food_table(settings: Settings) -> None:
    """Now, and not when the first patient logs a meal."""
    from glycast.nlp.foods.choices import BOOK_ALONE

    table = settings.food_table
    if table and str(table) not in BOOK_ALONE and not table.expanduser().is_file():
        raise InvalidInputError(f"GLYCAST_FOOD_TABLE: there is no file {table}")


def _certificate(settings: Settings, listening: Listening) -> tls.Certificate | None:
    chain, key = listening.tls_cert, listening.tls_key
    if listening.tls_names and not (chain or key):
        private, authority = tls.private_certificate(settings.data_dir / "tls", listening.tls_names)
        click.echo(f"Install this certificate authority on each phone: {authority}")
        return private
    if chain and key:
        tls.Certificate(chain, key).check()
        return tls.Certificate(chain, key)
    if chain or key:
        raise InvalidInputError("--tls-cert and --tls-key go together.")
    return None
