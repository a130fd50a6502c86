"""Commands that train and measure the forecaster."""

from pathlib import Path

import click

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("train-general")
@click.argument("folder", type=_FOLDER)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--seed", default=0, show_default=True)
def train_general(folder: Path, out: Path, seed: int) -> None:
    """Train the general model on a FOLDER of records, leaving out the test people."""
    from tqdm import tqdm

    from glycast.formats.record_folder import read_people
    from glycast.models import general
    from glycast.models.forecaster import write_model

    people = general.training_people(read_people(folder))
    write_model(general.train_general(people, seed, progress=tqdm), out)
    click.echo(f"Trained on {len(people)} people and wrote {out}")
