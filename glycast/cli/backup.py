"""Backing up and restoring everything."""

from pathlib import Path
from typing import IO

import click


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write everything to FILE, consistent while the server runs."""
    from glycast.services.privacy.backup import back_up
    from glycast.services.startup import existing_database
    from glycast.settings import Settings

    back_up(existing_database(Settings()), file)
    click.echo(f"Wrote {file} ({file.stat().st_size:,} bytes). It holds health data and secrets.")


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Overwrite a database that already has accounts.")
def restore(file: IO[bytes], replace: bool) -> None:
    """Load a backup into the database that the settings name. A FILE of - is standard input."""
    from glycast.services.privacy import backup
    from glycast.services.startup import open_database
    from glycast.settings import Settings

    settings = Settings()
    accounts = backup.restore(open_database(settings), file, replace, settings.data_dir)
    click.echo(f"Restored {accounts:,} accounts, with all their data.")
