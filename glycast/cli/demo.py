"""The whole service on a scratch folder, with simulated patients."""

import logging
import os
import threading
import time
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from glycast.cli.serve import port_option

if TYPE_CHECKING:
    from glycast.services.demo import SimulatedPhone
    from glycast.storage.engine.database import Database

_UPLOAD_SECONDS = 10


@click.command()
@port_option
def demo(port: int) -> None:
    """Run the service with simulated patients. Nothing is kept when it stops."""
    from glycast.cli.service import Listening, run_service

    # Simulated patients must never land in a real database. The workers inherit this.
    for name in ("DATABASE_URL", "REDIS_URL", "PUBLIC_URL"):
        os.environ.pop(f"GLYCAST_{name}", None)
    with TemporaryDirectory(prefix="glycast-demo-") as folder:
        os.environ["GLYCAST_DATA_DIR"] = folder
        run_service(Listening("127.0.0.1", port), with_workers=True, before_serving=_bring_alive)


def _bring_alive(db: "Database", url: str) -> None:
    from glycast.services.accounts import logins
    from glycast.services.demo import populate

    # A line for every request would scroll the links away.
    logging.disable(logging.INFO)
    accounts, phones = populate(db)
    threading.Thread(target=_keep_uploading, args=[phones], daemon=True).start()
    tokens = {user.role: logins.issue_token(db, user, "demo")[1] for user in accounts}
    click.echo("\nEvery patient here is simulated. Open a link to log in:\n")
    for role, token in tokens.items():
        click.echo(f"  {role:<10} {url}/#login={token}")
    header = f"Authorization: Bearer {next(iter(tokens.values()))}"
    click.echo(f"\nOr ask the API:\n\n  curl -H '{header}' {url}/v1/patients/me/forecast\n")
    click.echo("Ctrl-C stops the demo and deletes its data.\n")


def _keep_uploading(phones: "list[SimulatedPhone]") -> None:
    while True:
        time.sleep(_UPLOAD_SECONDS)
        for phone in phones:
            phone.upload_what_is_new()
