"""The recogniser, second by second, on the people that `glycast train-motion` sets aside.

glycast train-motion MOTION --fold N --out MODELS/N
python benchmarks/activity_recognition.py people|conditions MOTION MODELS
python benchmarks/activity_recognition.py falls MOTION
python benchmarks/activity_recognition.py by-window MOTION
"""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import groupby
from operator import eq
from pathlib import Path

import click
import numpy as np
from scipy.signal import resample_poly
from scipy.spatial.transform import Rotation

from glycast.domain.motion import Activity, Motion
from glycast.domain.time import HOUR
from glycast.formats.motion_folder import read_recordings
from glycast.models.forecast.forecaster import read_model
from glycast.models.motion import falls as fall_rule
from glycast.models.motion import inputs
from glycast.models.motion.curriculum import UNLICENSED_DATASETS, set_aside
from glycast.models.motion.inputs import CLASSES, HZ
from glycast.models.motion.recogniser import recognise
from glycast.models.tflite.runtime import Runtime

MAIN = {*CLASSES[:5], Activity.SITTING, Activity.STANDING, Activity.LYING}
POCKET_TURNS = [np.diag(signs) for signs in ([1, 1, 1], [-1, 1, -1], [1, -1, -1], [-1, -1, 1])]
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
rng = np.random.default_rng(0)


@click.group(help=__doc__)
def main():
    pass


def on_test_people(measure):
    @main.command(measure.__name__, help=measure.__doc__)
    @click.argument("motion", type=FOLDER)
    @click.argument("models", type=FOLDER)
    def command(motion, models):
        everyone, runs = read_recordings(motion), {}
        for folder in models.glob("[0-3]"):
            run = Runtime(read_model(folder).tflite).run
            runs |= dict.fromkeys(set_aside(everyone, int(folder.name)), run)
        measure([r for r in everyone if (r.dataset, r.person) in runs], runs)


def confusions(runs, recordings):
    """By data set, the seconds of each pair of label and answer."""
    found = defaultdict(Counter)
    for recording in recordings:
        answers = recognise(runs[recording.dataset, recording.person], recording.motion).labels
        middles = np.minimum(np.arange(len(answers)) * HZ + HZ // 2, len(recording.labels) - 1)
        labels = recording.labels[middles].tolist()
        found[recording.dataset].update(zip(labels, (CLASSES[n] for n in answers), strict=True))
    found["all in a pocket or on the leg"] = sum(
        (pairs for dataset, pairs in found.items() if dataset not in UNLICENSED_DATASETS), Counter()
    )
    return found


def share(pairs, labels, counts=eq):
    among = [(label, said, n) for (label, said), n in pairs.items() if label in labels]
    part = sum(n for label, said, n in among if counts(label, said))
    return f"{part / sum(n for *_, n in among):.1%}" if among else "-"


def report(name, runs, recordings):
    shares = (f"{d} {share(pairs, MAIN)}" for d, pairs in confusions(runs, recordings).items())
    print(f"{name}: {', '.join(shares)}")


@on_test_people
def people(recordings, runs):
    """Each recording alone, from its first second to its last."""
    print(Counter(dataset for dataset, _ in runs))
    for dataset, pairs in confusions(runs, recordings).items():
        wrong = share(pairs, MAIN, lambda label, said: said not in (label, Activity.UNKNOWN))
        print(f"{dataset}: {share(pairs, MAIN)} right, {wrong} wrong, and the rest unknown")
        labels = sorted({label for label, _ in pairs if label})
        print("  " + ", ".join(f"{label} {share(pairs, [label])}" for label in labels))
        errors = [f"{a} as {b} {n} s" for (a, b), n in pairs.most_common() if a in MAIN and a != b]
        print("  " + ", ".join(errors[:6]))


def turned(recording, matrix):
    samples = (recording.motion.samples.reshape(-1, 2, 3) @ matrix).reshape(-1, 6)
    return replace(recording, motion=Motion(HZ, samples.astype(np.float32)))


def at_rate(recording, hz):
    samples = recording.motion.samples
    samples = resample_poly(samples, hz, HZ, padtype="line") if hz > HZ else samples[:: HZ // hz]
    return replace(recording, motion=Motion(hz, samples.astype(np.float32)))


def stitched(recordings, seconds=None):
    """Each person's recordings as one stream that begins with a walk, in pieces of that length."""
    for _, own in groupby(recordings, lambda r: (r.dataset, r.person)):
        own = [r for r in own if r.labels[0] in MAIN]
        pieces = [
            (r.motion.samples[n : n + step], r.labels[n : n + step])
            for r in own
            for step in [seconds * HZ if seconds else len(r.labels)]
            for n in range(0, len(r.labels), step)
        ]
        pieces = [pieces[n] for n in rng.permutation(len(pieces))]
        if walks := [n for n, (_, labels) in enumerate(pieces) if labels[0] == Activity.WALKING]:
            pieces.insert(0, pieces.pop(walks[0]))
            samples, labels = map(np.concatenate, zip(*pieces, strict=True))
            yield replace(own[0], motion=Motion(HZ, samples), labels=labels)


@on_test_people
def conditions(recordings, runs):
    """Other rates and orientations, and activities that change."""
    recordings = [r for r in recordings if r.dataset not in UNLICENSED_DATASETS]
    for hz in (100, 10, 5, 1):
        report(f"{hz} Hz", runs, [at_rate(r, hz) for r in recordings])

    def any_way(stream):
        return [turned(r, Rotation.random(rng=rng).as_matrix()) for r in stream]

    report("four ways in a pocket", runs, [turned(r, rng.choice(POCKET_TURNS)) for r in recordings])
    report("turned at random", runs, any_way(recordings))
    report("after a walk, turned at random", runs, any_way(stitched(recordings)))
    report("a change every 30 s", runs, list(stitched(recordings, 30)))


@main.command()
@click.argument("motion", type=FOLDER)
def falls(motion):
    """Nothing is trained for the rule, so it is measured on everyone, and on those set aside."""
    recordings = read_recordings(motion)
    aside, tally = set_aside(recordings), defaultdict(Counter)
    for recording in recordings:
        impacts = fall_rule.impacts(inputs.resampled(recording.motion))
        falling = recording.labels == Activity.FALLING
        hits = [peak for peak in impacts if falling[min(peak, len(falling) - 1)]]
        counts = Counter(falls=int(falling.any()), found=int(bool(hits)))
        if not falling.any():
            counts = Counter(false=len(impacts), seconds=recording.motion.seconds)
        tally[recording.dataset] += counts
        if (recording.dataset, recording.person) in aside and recording.dataset == "umafall":
            tally["umafall, set aside"] += counts
    for dataset, counts in tally.items():
        hours = counts["seconds"] / HOUR
        print(f"{dataset}: {counts['found']} of {counts['falls']} falls", end="; ")
        print(f"{counts['false']} false in {hours:.1f} h, {counts['false'] / hours:.1f} an hour")


@main.command("by-window")
@click.argument("motion", type=FOLDER)
@click.option("--dataset", default="motionsense", show_default=True)
def by_window(motion, dataset):
    """For comparison only: half-overlapping windows split 70 to 30 at random, as if unrelated."""
    import torch

    from glycast.models.motion.general import SCHEDULE
    from glycast.models.motion.network import Network
    from glycast.models.motion.training import as_tensors
    from glycast.models.training import Adam, minimise, repeatable

    recordings = [r for r in read_recordings(motion) if r.dataset == dataset and r.labels[0]]
    parts = [inputs.cut(x := r.motion.samples, inputs.window_starts(len(x))) for r in recordings]
    labels = np.repeat([CLASSES.index(r.labels[0]) for r in recordings], [*map(len, parts)])
    windows, is_test = np.concatenate(parts), rng.random(len(labels)) < 0.3

    def batch(rows):
        return as_tensors(inputs.build_inputs(windows[rows], np.zeros((len(rows), 3), np.float32)))

    def next_loss():
        rows = rng.choice(np.flatnonzero(~is_test), SCHEDULE.batch_size)
        scores = network(batch(rows))["scores"]
        return torch.nn.functional.cross_entropy(scores, torch.from_numpy(labels[rows]))

    with repeatable(0):
        network = Network()
        network.preprocessing.fit(network.body_frame(batch(np.flatnonzero(~is_test)))[0])
        optimiser = Adam(list(network.parameters()), SCHEDULE.weight_decay)
        minimise(next_loss, optimiser, replace(SCHEDULE, steps=1200))
        answers = network.eval()(batch(np.flatnonzero(is_test)))["scores"].argmax(1).numpy()
    print(f"{dataset}: {np.mean(answers == labels[is_test]):.2%} of {is_test.sum()} windows")


if __name__ == "__main__":
    main()
