"""The `glycast` command. Commands import what they need when run, so that --help is quick."""

from typing import Any

import click

from glycast.cli import (
    backup,
    demo,
    forecaster,
    imports,
    llm,
    motion,
    nightscout,
    risk,
    serve,
    user,
)
from glycast.domain.errors import RefusalError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RefusalError as refusal:
            raise click.ClickException(str(refusal)) from None
        except (FileNotFoundError, PermissionError) as error:
            raise click.ClickException(f"{error.filename}: {error.strerror}") from None


@click.group(cls=_Commands)
@click.version_option(package_name="glycast")
def main() -> None:
    """Glycast: glucose forecasts and meal logs for people who wear a CGM.

    Settings are GLYCAST_* environment variables; with none, everything is embedded.
    """


for command in (
    serve.serve,
    serve.api,
    serve.worker,
    serve.beat,
    serve.migrate,
    demo.demo,
    user.user,
    nightscout.nightscout,
    backup.backup,
    backup.restore,
    imports.import_files,
    forecaster.train_general,
    forecaster.evaluate,
    motion.train_motion,
    risk.risk,
    llm.score_llm,
):
    main.add_command(command)
