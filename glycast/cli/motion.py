"""The command that trains the activity recogniser."""

from pathlib import Path

import click


@click.command("train-motion")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--fold", type=click.IntRange(0, 3), default=1, help="Which quarter to test on.")
@click.option("--everyone", is_flag=True, help="Train on the test people too, as for shipping.")
@click.option("--steps", type=click.IntRange(1), help="Instead of the full schedule.")
@click.option("--replace-outliers", is_flag=True, help="Preprocess as published: |z| > 3.")
@click.option("--prune-components", is_flag=True, help="Preprocess as published: fewer of PCA's.")
def train_motion(
    folder: Path, out: Path, seed: int, fold: int, everyone: bool, steps: int | None, **recipe: bool
) -> None:
    """Train the general activity recogniser on a FOLDER of labelled motion."""
    from dataclasses import replace
    from functools import partial

    from tqdm import tqdm

    from glycast.formats.motion_folder import read_recordings
    from glycast.models.forecast.forecaster import write_model
    from glycast.models.motion.curriculum import set_aside
    from glycast.models.motion.general import SCHEDULE, train_general
    from glycast.models.motion.memory import write_memory
    from glycast.models.motion.preprocessing import Recipe

    recordings = read_recordings(folder)
    left_out = set() if everyone else set_aside(recordings, fold)
    recordings = [each for each in recordings if (each.dataset, each.person) not in left_out]
    schedule = replace(SCHEDULE, steps=steps or SCHEDULE.steps)
    progress = partial(tqdm, disable=None)
    model, memory = train_general(recordings, seed, schedule, Recipe(**recipe), progress)
    write_model(model, out)
    write_memory(memory, out)
    click.echo(f"Wrote {out}")
