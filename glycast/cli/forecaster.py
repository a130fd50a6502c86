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
    from glycast.models.forecast.evaluation.backtest import Backtest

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
@click.argument("records", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("--patient", metavar="EMAIL", help="Test a stored patient instead.")
@click.option("--type", "diabetes_type", help="Only this type in subjects.csv, such as T1D.")
@click.option("--cadence", type=int, help="Only sensors with this many minutes between readings.")
@click.option("--all-baselines", is_flag=True, help="Add ARIMA, a TCN and a plain LSTM (slow).")
@click.option(
    "--model",
    "own_models",
    metavar="MODULE:FUNCTION",
    multiple=True,
    help="Add a model of your own.",
)
@click.option("--all-horizons", is_flag=True, help="Write predictions for all 24 horizons, not 3.")
@click.option(
    "--out", type=_NEW_FOLDER, default="evaluation", show_default=True, help="Folder for results."
)
def evaluate(
    records: Path | None,
    patient: str | None,
    diabetes_type: str | None,
    cadence: int | None,
    all_baselines: bool,
    own_models: tuple[str, ...],
    all_horizons: bool,
    out: Path,
) -> None:
    """Backtest the TFLite models beside baselines, on RECORDS or a stored patient.

    RECORDS is a folder of research records, a patient's export, or a folder of exports.
    The first 80% of each person's readings train and the rest test. Nothing in service changes.
    """
    if (records is None) == (patient is None):
        raise click.UsageError("Give either RECORDS or --patient.")
    if all_baselines and not find_spec("statsmodels"):
        raise click.UsageError("--all-baselines needs the extra: install glycast[baselines].")

    from tqdm import tqdm

    from glycast.models.forecast.evaluation import cohort, tables
    from glycast.models.forecast.evaluation.backtest import backtest
    from glycast.models.forecast.evaluation.baselines import LIGHT_BASELINES
    from glycast.models.forecast.evaluation.own_model import own_model
    from glycast.models.forecast.evaluation.summary import summarise

    added = {path: own_model(path) for path in own_models}
    people = _people(records, patient)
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
    baselines, summaries, scored = baselines | added, {}, []
    for name, group in groups.items():
        results = (backtest(person, baselines) for person in tqdm(group, name, unit="person"))
        if tests := [test for test in results if test]:
            summaries[name] = summarise(tests)
            click.echo(tables.render(name, summaries[name]) + "\n")
            scored += tests
            if find_spec("matplotlib"):
                from glycast.models.forecast.evaluation.plots import save_plots

                save_plots(tests, summaries[name], out / re.sub(r"\W+", "-", name))
    if not summaries:
        raise InvalidInputError("there are too few readings: a backtest needs about a day of them")
    out.mkdir(parents=True, exist_ok=True)
    (out / "report.json").write_text(json.dumps(summaries, indent=1), encoding="utf-8")
    _write_predictions(scored, all_horizons, out / "predictions.csv")
    click.echo(
        f"Scored {len(scored)} of {len(people)} people: {len(people) - len(tested)} were left out "
        f"or seen in training, and {len(tested) - len(scored)} had too little data. Results are "
        f"in {out}"
    )
    if not find_spec("matplotlib"):
        click.echo("There are no plots, which need the extra: install glycast[evaluation].")


def _write_predictions(tests: "list[Backtest]", all_horizons: bool, path: Path) -> None:
    from glycast.domain.forecast import HORIZON_MINUTES
    from glycast.formats.csv_rows import csv_chunks
    from glycast.models.forecast.evaluation import predictions
    from glycast.models.forecast.evaluation.backtest import REPORTED_MINUTES

    header = predictions.header(tests[0])
    horizons = HORIZON_MINUTES if all_horizons else REPORTED_MINUTES
    rows = (row for test in tests for row in predictions.rows(test, horizons))
    with path.open("wb") as file:
        file.writelines(csv_chunks(header, (dict(zip(header, row, strict=True)) for row in rows)))


def _people(records: Path | None, email: str | None) -> "list[Person]":
    from glycast.domain.record import Person
    from glycast.formats.record_folder import read_people

    if records is None:
        from glycast.services.timeline.records import stored_record

        return [Person("stored", "patient", None, None, stored_record(email or ""))]
    if records.is_dir() and (any(records.rglob("glucose.csv*")) or not any(records.glob("*.zip"))):
        return list(read_people(records))
    from glycast.services.forecasts.exported_people import person_in

    return [
        person_in(path)
        for path in (sorted(records.glob("*.zip")) if records.is_dir() else [records])
    ]
