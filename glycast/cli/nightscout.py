"""Moving from Nightscout."""

import json
from contextlib import closing
from dataclasses import asdict
from typing import Any

import click


@click.group()
def nightscout() -> None:
    """Move from a Nightscout site."""


@nightscout.command()
@click.argument("email")
@click.argument("address")
@click.option(
    "--secret",
    envvar="NIGHTSCOUT_SECRET",
    show_envvar=True,
    help="The site's API secret, or a token that may read. A public site needs none.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def migrate(email: str, address: str, secret: str | None, as_json: bool) -> None:
    """Copy the whole history at ADDRESS into the patient's account.

    It works while the server runs, and only reads the site. If it stops, run it again to go on.
    """
    from tqdm import tqdm

    from glycast.domain.time import format_time
    from glycast.domain.users import Role
    from glycast.services.accounts import users
    from glycast.services.nightscout import migration
    from glycast.services.nightscout.sites import Site
    from glycast.services.startup import open_database
    from glycast.settings import Settings

    db = open_database(Settings())
    patient = users.with_email(db, email)
    if patient.role is not Role.PATIENT:
        raise click.ClickException("That account is not a patient's.")
    with (
        closing(Site(address, secret)) as site,
        tqdm(bar_format="{desc}", disable=None, leave=False) as line,
    ):

        def show(collection: str, tally: migration.Tally, before_ms: int) -> None:
            reached = f", back to {format_time(before_ms // 1000)[:10]}" if before_ms else ""
            line.set_description_str(f"{collection}: {tally.copied:,} copied{reached}")

        tallies = migration.migrate(db, patient, site, show)
    summary = {
        str(name): {**asdict(tally), "refused": dict(tally.refused)}
        for name, tally in tallies.items()
    }
    click.echo(json.dumps(summary) if as_json else _in_words(summary))


def _in_words(summary: dict[str, dict[str, Any]]) -> str:
    lines = []
    for name, tally in summary.items():
        lines.append(f"{name:<14}{tally['copied']:,} copied, {tally['duplicates']:,} duplicates")
        lines += [f"{'':<14}{count:,} refused: {why}" for why, count in tally["refused"].items()]
    return "\n".join(lines)
