"""The `glycast` command. Commands import what they need when run, so that --help is quick."""

import click


@click.group()
def main() -> None:
    """Glycast: glucose forecasts and meal logs for people who wear a CGM."""
