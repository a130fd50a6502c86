"""What teaching an activity does to a person's others, on the WISDM people that are set aside.

glycast train-motion MOTION --fold N --out MODELS/N
python benchmarks/activity_teaching.py MOTION MODELS

Each person teaches a minute of one activity, and then adds whatever the gate asks for. Typing and
writing stand in for two occasions of sitting, so that their plain sitting is never seen. WISDM has
one recording of each other activity: its first minute is given in halves, and the rest is scored.
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from glycast.domain.motion import Activity, Motion
from glycast.domain.time import HOUR, MINUTE
from glycast.formats.motion_folder import read_recordings
from glycast.models.forecast.forecaster import read_model
from glycast.models.motion.curriculum import set_aside
from glycast.models.motion.examples import Labelled
from glycast.models.motion.inputs import CLASSES, HZ
from glycast.models.motion.memory import read_memory
from glycast.models.motion.personal import personalise
from glycast.models.motion.recogniser import recognise
from glycast.models.tflite.runtime import Runtime

TAUGHT = {"soup": Activity.EATING, "drinking": Activity.DRINKING}
TAUGHT |= dict.fromkeys(("teeth", "clapping", "folding", "kicking"), Activity.ITCHING)
GIVEN = MINUTE * HZ
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def two_occasions(own, label):
    if label is Activity.SITTING:
        return [own[name] for name in ("typing", "writing")]
    return np.array_split(own[label][:GIVEN], 2) if label in own else []


def teach(own, name, general, memory):
    """The last outcome, and whether more recordings were asked for."""
    given = {TAUGHT[name]: [own[name][:GIVEN]]}
    while True:
        labelled = [
            Labelled(n * HOUR, label, Motion(HZ, samples))
            for label, occasions in given.items()
            for n, samples in enumerate(occasions)
        ]
        outcome = personalise(labelled, general, general, memory)
        asked = {label for labels in outcome.figures["needs"].values() for label in labels}
        if not asked - {*given}:
            return outcome, len(given) > 1
        given |= {label: two_occasions(own, label) for label in asked}


def answers(model, stretches):
    run = Runtime(model.tflite).run
    found = [recognise(run, Motion(HZ, samples)).labels for samples in stretches]
    return [np.array(CLASSES)[labels] for labels in found]


def measure(own, general, memory):
    unseen = {Activity.SITTING: own["sitting"]}
    unseen |= {c: own[c][GIVEN:] for c in ("standing", "walking", "jogging") if c in own}

    def scores(model, taught):
        said = answers(model, unseen.values())
        truth = np.repeat([*unseen], [*map(len, said)])
        return np.array([100 * np.mean(np.concatenate(said) == c) for c in (truth, taught)])

    for name in (name for name in TAUGHT if name in own):
        outcome, was_asked = teach(own, name, general, memory)
        before, after = (scores(m, TAUGHT[name]) for m in (general, outcome.model or general))
        found = outcome.figures["candidate"][TAUGHT[name]] if outcome.model else 0
        yield name, outcome, was_asked, found, before[0] - after[0], after[1] - before[1]


@click.command(help=__doc__)
@click.argument("motion", type=FOLDER)
@click.argument("models", type=FOLDER)
def main(motion, models):
    recordings, results = read_recordings(motion / "wisdm"), defaultdict(list)
    for folder in sorted(models.glob("[0-3]")):
        general, memory = read_model(folder), read_memory(folder)
        for _, person in sorted(set_aside(recordings, int(folder.name))):
            own = {r.original_label: r.motion.samples for r in recordings if r.person == person}
            for name, outcome, *figures in measure(own, general, memory):
                print(person, name, np.round(figures, 2), outcome.reason[:70])
                results[name].append([bool(outcome.model), *figures])
    for name, rows in results.items():
        promoted, asked, found, lost, taken = np.array(rows).T
        print(
            f"{name}: of {len(rows)}, {asked.sum():.0f} asked for more, {promoted.sum():.0f} "
            f"promoted, {np.sum(found >= 0.5)} learnt; points lost on the others: at worst "
            f"{lost.max():.1f}, mean {lost.mean():.1f}; taken by it: at worst {taken.max():.1f}"
        )


if __name__ == "__main__":
    main()
