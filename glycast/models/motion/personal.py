"""One patient's recogniser: teach, export, verify, gate."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from glycast.domain.forecast import ModelFile, TrainingOutcome
from glycast.domain.motion import Activity, Motion
from glycast.models.motion import inputs, teaching
from glycast.models.motion.export import WINDOWS_CHECKED, exported, network_of
from glycast.models.motion.inputs import CLASSES, HZ, WINDOW_SAMPLES, Samples
from glycast.models.motion.memory import Memory
from glycast.models.motion.recogniser import recognise
from glycast.models.runtime import Runtime
from glycast.models.training import repeatable
from glycast.models.verification import VerificationError

Examples = Mapping[Activity, Sequence[Samples]]

FEWEST_SECONDS = 45
_HELD_OUT_SHARE = 1 / 3
_LEAST_ACCURACY_OF_A_NEW_CLASS = 0.5
_LEAST_RETENTION, _LEAST_MEAN_RETENTION = 0.8, 0.95


def personalise(
    labelled: Sequence[tuple[Activity, Motion]],
    in_service: ModelFile,
    general: ModelFile,
    memory: Memory,
) -> TrainingOutcome:
    """`labelled` is oldest first. The newest third of each activity is kept back for the gate."""
    training, held_out = _split(labelled)
    figures: dict[str, Any] = {"too_short": sorted({label for label, _ in labelled} - {*training})}
    if not training:
        reason = f"An activity needs {FEWEST_SECONDS} seconds of labelled motion or more."
        return TrainingOutcome(None, reason, figures)
    rng, start = np.random.default_rng(0), network_of(general)
    real, credits = _some_windows(held_out), general.manifest["attribution"]
    try:
        with repeatable(0):
            network = teaching.taught(start, memory, training, rng)
            first_try = _accuracies(exported(network, real, credits), held_out)
            # A class that it cannot find in the patient's own motion must not be claimed.
            learnt = {
                c for c, share in first_try.items() if share >= _LEAST_ACCURACY_OF_A_NEW_CLASS
            }
            network.allow({*start.trained_classes, *learnt})
            model = exported(network, real, credits)
            kept = teaching.retention(start, network, memory, rng)
    except VerificationError as error:
        return TrainingOutcome(None, f"The export failed verification: {error}.", figures)
    new, old = _accuracies(model, held_out), _accuracies(in_service, held_out)
    figures |= {"candidate": new, "in_service": old, "retention": kept}
    if fmean(new.values()) <= fmean(old.values()):
        return TrainingOutcome(None, "The candidate is no better.", figures)
    if min(kept.values()) < _LEAST_RETENTION or fmean(kept.values()) < _LEAST_MEAN_RETENTION:
        reason = f"The candidate confuses what you taught with {min(kept, key=kept.__getitem__)}."
        return TrainingOutcome(None, reason, figures)
    return TrainingOutcome(model, "The candidate is better.", figures)


def _split(labelled: Sequence[tuple[Activity, Motion]]) -> tuple[Examples, Examples]:
    training, held_out = {}, {}
    for label in sorted({label for label, _ in labelled}):
        stretches = [inputs.resampled(motion) for its, motion in labelled if its is label]
        lengths = np.array([len(samples) for samples in stretches])
        cuts = np.maximum(
            round(lengths.sum() * (1 - _HELD_OUT_SHARE)) - lengths.cumsum() + lengths, 0
        )
        pieces = [np.split(samples, [cut]) for samples, cut in zip(stretches, cuts, strict=True)]
        earlier, later = ([p[n] for p in pieces if len(p[n]) >= WINDOW_SAMPLES] for n in (0, 1))
        if lengths.sum() >= FEWEST_SECONDS * HZ and earlier and later:
            training[label], held_out[label] = earlier, later
    return training, held_out


def _some_windows(examples: Examples) -> dict[str, Samples]:
    count = WINDOWS_CHECKED // len(examples)
    parts = []
    for samples, *_ in examples.values():
        starts = np.linspace(0, len(samples) - WINDOW_SAMPLES, count, dtype=np.intp)
        parts.append(inputs.build_inputs(inputs.cut(samples, starts), np.zeros((count, 3), "f")))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _accuracies(model: ModelFile, examples: Examples) -> dict[Activity, float]:
    """The share of each activity's seconds that get its name, from the file itself."""
    run, shares = Runtime(model.tflite).run, {}
    for label, stretches in examples.items():
        seconds = [recognise(run, Motion(HZ, samples)).labels for samples in stretches]
        shares[label] = float(np.mean(np.concatenate(seconds) == CLASSES.index(label)))
    return shares
