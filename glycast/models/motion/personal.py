"""One patient's recogniser: teach, export, verify, gate."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glycast.domain.forecast import ModelFile, TrainingOutcome
from glycast.domain.motion import Activity, Motion
from glycast.models.forecast.inputs import Arrays
from glycast.models.forecast.sense import VerificationError
from glycast.models.motion import gate, inputs, teaching
from glycast.models.motion.examples import FEWEST_SECONDS, Labelled, examples_of
from glycast.models.motion.export import WINDOWS_CHECKED, exported, network_of
from glycast.models.motion.inputs import CLASSES, HZ, WINDOW_SAMPLES, Samples
from glycast.models.motion.memory import Memory
from glycast.models.motion.network import Network
from glycast.models.motion.recogniser import recognise
from glycast.models.motion.summaries import recalled
from glycast.models.tflite.runtime import Runtime
from glycast.models.training import repeatable

Stretches = Mapping[Activity, Sequence[Samples]]

# An activity that the general model names less often than this is new to it.
_ACCURACY_OF_A_KNOWN_CLASS = 0.8


def personalise(
    labelled: Sequence[Labelled], in_service: ModelFile, general: ModelFile, memory: Memory
) -> TrainingOutcome:
    examples = examples_of(labelled)
    figures: dict[str, Any] = {"too_short": sorted({each.label for each in labelled} - {*examples})}
    if not examples:
        reason = f"An activity needs {FEWEST_SECONDS} seconds of labelled motion or more."
        return TrainingOutcome(None, reason, figures)
    held_out = {label: split.held_out for label, split in examples.items()}
    so_far = _accuracies(general, {c: s.training + s.held_out for c, s in examples.items()})
    new = [label for label in examples if so_far[label] < _ACCURACY_OF_A_KNOWN_CLASS]
    with repeatable(0):
        rng, start = np.random.default_rng(0), network_of(general)
        if needs := gate.missing_evidence(start, examples, new):
            return TrainingOutcome(None, gate.asking_for(needs), figures | {"needs": needs})
        network = teaching.taught(start, recalled(memory, rng), examples, new, rng)
        try:
            model = _claiming_only_what_it_finds(network, start, held_out, general)
        except VerificationError as error:
            return TrainingOutcome(None, f"The export failed verification: {error}.", figures)
        confused = gate.mistaken(start, network, examples, new)
        kept = gate.retention(start, network, recalled(memory, rng))
    after, before = _accuracies(model, held_out), _accuracies(in_service, held_out)
    figures |= {"needs": confused, "candidate": after, "in_service": before, "retention": kept}
    claimed = {*new} & {*network.trained_classes}
    if objection := gate.objection(after, before, confused, kept, claimed):
        return TrainingOutcome(None, objection, figures)
    return TrainingOutcome(model, "The candidate is better.", figures)


def _claiming_only_what_it_finds(
    network: Network, start: Network, held_out: Stretches, general: ModelFile
) -> ModelFile:
    real, credits = _some_windows(held_out), general.manifest["attribution"]
    model = exported(network, real, credits)
    shares = _accuracies(model, held_out)
    found = {c for c, share in shares.items() if share >= gate.LEAST_ACCURACY_OF_A_NEW_CLASS}
    if (claimed := {*start.trained_classes, *found}) == {*network.trained_classes}:
        return model
    network.allow(claimed)
    return exported(network, real, credits)


def _some_windows(stretches: Stretches) -> Arrays:
    count = WINDOWS_CHECKED // len(stretches)
    parts = []
    for samples, *_ in stretches.values():
        starts = np.linspace(0, len(samples) - WINDOW_SAMPLES, count, dtype=np.intp)
        parts.append(inputs.build_inputs(inputs.cut(samples, starts), np.zeros((count, 3), "f")))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _accuracies(model: ModelFile, stretches: Stretches) -> dict[Activity, float]:
    """The share of each activity's seconds that get its name, from the file itself."""
    run, shares = Runtime(model.tflite).run, {}
    for label, own in stretches.items():
        seconds = [recognise(run, Motion(HZ, samples)).labels for samples in own]
        shares[label] = float(np.mean(np.concatenate(seconds) == CLASSES.index(label)))
    return shares
