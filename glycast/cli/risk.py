"""Commands for the diabetes risk model and the reference cohort."""

from pathlib import Path

import click

_TABLE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def risk() -> None:
    """Fit the diabetes risk model, or load the reference cohort."""


@risk.command("load-cohort")
@click.argument("table", type=_TABLE)
def load_cohort(table: Path) -> None:
    """Replace the patients that the similarity score compares with by those in a CSV TABLE."""
    from glycast.formats.cohorts import read_cohort
    from glycast.services import risk as screening
    from glycast.services.startup import open_database
    from glycast.settings import Settings

    people = read_cohort(table)
    click.echo(f"Loaded {screening.load_cohort(open_database(Settings()), people):,} patients")


@risk.command()
@click.argument("survey", type=_TABLE)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True)
def fit(survey: Path, out: Path) -> None:
    """Fit the model on the adults without a diagnosis in a SURVEY table."""
    from glycast.analysis.risk import fitting
    from glycast.formats.cohorts import read_survey

    model = fitting.fit(read_survey(survey))
    out.write_text(model.to_json(), encoding="utf-8")
    click.echo(model.source)
