"""Commands that train and measure the forecaster."""

import json
import re
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from glycast.domain.errors import InvalidInputError

if TYPE_CHECKING:
    from glycast.domain.record import Person

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_NEW_FOLDER = click.Path(file_okay=False, writable=True, path_type=Path)


@click.command("train-general")
@click.argument("folder", type=_FOLDER)
@click.option("--out", type=_NEW_FOLDER, required=True, help="Folder for the model's files.")
@click.option("--seed", default=0, show_default=True)
def train_general(folder: Path, out: Path, seed: int) -> None:
    """Train the general model on a FOLDER of records, leaving out the test people."""
    from tqdm import tqdm

    from glycast.formats.record_folder import read_people
    from glycast.models.forecast import general

    out.mkdir(parents=True, exist_ok=True)
    people = general.training_people(read_people(folder))
    model = general.train_general(people, seed, progress=lambda steps: tqdm(steps, disable=None))
    general.write_general_model(model, people, out)
    click.echo(f"Trained on {len(people)} people and wrote {out}")


@click.command()
@click.argument("folder", type=_FOLDER, required=False)
@click.option("--patient", metavar="EMAIL", help="Test a stored patient instead of a folder.")
@click.option("--type", "diabetes_type", help="Only this type in subjects.csv, such as T1D.")
@click.option("--cadence", type=int, help="Only sensors with this many minutes between readings.")
@click.option("--all-baselines", is_flag=True, help="Add ARIMA, a TCN and a plain LSTM (slow).")
@click.option(
    "--out", type=_NEW_FOLDER, default="evaluation", show_default=True, help="Folder for results."
)
def evaluate(
    folder: Path | None,
    patient: str | None,
    diabetes_type: str | None,
    cadence: int | None,
    all_baselines: bool,
    out: Path,
) -> None:
    """Backtest the TFLite models beside baselines, on a FOLDER of records or a stored patient.

    The first 80% of each person's readings train and the rest test. Nothing in service changes.
    """
    if (folder is None) == (patient is None):
        raise click.UsageError("Give either a FOLDER or --patient.")
    if all_baselines and not find_spec("statsmodels"):
        raise click.UsageError("--all-baselines needs the extra: install glycast[baselines].")

    from tqdm import tqdm

    from glycast.models.forecast.evaluation import cohort, tables
    from glycast.models.forecast.evaluation.backtest import backtest
    from glycast.models.forecast.evaluation.baselines import LIGHT_BASELINES
    from glycast.models.forecast.evaluation.plots import save_plots
    from glycast.models.forecast.evaluation.summary import summarise

    people = _people(folder, patient)
    groups = cohort.groups(
        person
        for person in people
        if diabetes_type in (None, person.diabetes_type)
        and cadence in (None, person.cadence_minutes)
    )
    if not groups:
        raise InvalidInputError("subjects.csv lists nobody of that type and cadence")
    tested = [person for group in groups.values() for person in group]
    baselines = cohort.all_baselines(people, tested) if all_baselines else LIGHT_BASELINES
    summaries = {}
    for name, group in groups.items():
        results = (backtest(person, baselines) for person in tqdm(group, name, unit="person"))
        if tests := [test for test in results if test]:
            summaries[name] = summarise(tests)
            click.echo(tables.render(name, summaries[name]) + "\n")
            save_plots(tests, summaries[name], out / re.sub(r"\W+", "-", name))
    if not summaries:
        raise InvalidInputError("there are too few readings: a backtest needs about a day of them")
    (out / "report.json").write_text(json.dumps(summaries, indent=1), encoding="utf-8")
    scored = sum(len(summary["people"]) for summary in summaries.values())
    click.echo(
        f"Scored {scored} of {len(people)} people: {len(people) - len(tested)} were left out or "
        f"seen in training, and {len(tested) - scored} had too little data. Plots are in {out}"
    )


def _people(folder: Path | None, email: str | None) -> "list[Person]":
    from glycast.domain.record import Person
    from glycast.formats.record_folder import read_people

    if folder:
        return list(read_people(folder))
    from glycast.services.timeline.records import stored_record

    return [Person("stored", "patient", None, None, stored_record(email or ""))]
