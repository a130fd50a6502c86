"""Teaching the network's last layers a patient's own activities, without losing the others."""

from collections.abc import Collection, Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from glycast.domain.motion import MOTION_COLUMNS, Activity
from glycast.models.motion import curriculum
from glycast.models.motion.body_frame import POSTURE_WIDTH
from glycast.models.motion.examples import Examples, upright_of
from glycast.models.motion.inputs import CLASSES, Samples
from glycast.models.motion.lessons import Lessons
from glycast.models.motion.network import Network
from glycast.models.motion.smoothing import UNKNOWN
from glycast.models.motion.summaries import Summaries, chances, summarised
from glycast.models.training import Adam, Schedule, minimise

SCHEDULE = Schedule(steps=200, batch_size=128, learning_rate=8e-3)
_WINDOWS_A_CLASS = 512
# The share of the loss that each recorded class has, against 1 for everything remembered.
_WEIGHT_A_CLASS = 0.15
# What used to be unknown is the very thing that a patient would teach.
_WEIGHT_OF_UNKNOWN = 0.2
_DECOYS_A_CLASS = 4096
_NEIGHBOURS = 40
# Of the way from a new activity to a known one, the new one gets only this much.
_REACH = 0.3


def taught(
    general: Network,
    remembered: Summaries,
    examples: Examples,
    new: Collection[Activity],
    rng: np.random.Generator,
) -> Network:
    """`new` are the activities that the general model does not yet name for this patient."""
    upright = upright_of(examples)
    own = {c: _varied(general, c, split.training, upright, rng) for c, split in examples.items()}
    lessons = Summaries.joined(own.values())
    labels = torch.cat([torch.full((own[c].rows,), CLASSES.index(c)) for c in own])
    decoys = [_decoys(general, label, own, remembered) for label in new]
    kept = Summaries.joined([_tilted_like(lessons, remembered), *decoys])
    former = chances(general, kept)
    weights = torch.full((kept.rows,), kept.rows / remembered.rows)
    weights[: remembered.rows] *= 1 - (1 - _WEIGHT_OF_UNKNOWN) * former[: remembered.rows, UNKNOWN]
    network = _with_classes(general, examples)

    def next_loss() -> Tensor:
        mine = torch.randint(lessons.rows, (SCHEDULE.batch_size,))
        old = torch.randint(kept.rows, (2 * SCHEDULE.batch_size,))
        learning = cross_entropy(network.classify(*lessons.take(mine)), labels[mine])
        keeping = cross_entropy(network.classify(*kept.take(old)), former[old], reduction="none")
        return _WEIGHT_A_CLASS * len(own) * learning + (keeping * weights[old]).mean()

    layers = (network.hidden, network.scores, network.climate)
    taught_weights = [weight for layer in layers for weight in layer.parameters()]
    minimise(next_loss, Adam(taught_weights, SCHEDULE.weight_decay), SCHEDULE)
    return network


@torch.no_grad()
def _with_classes(general: Network, labels: Collection[Activity]) -> Network:
    network = deepcopy(general)
    network.allow({*general.trained_classes, *labels})
    for label in set(labels) - set(general.trained_classes):
        # A new class starts as a little less likely than `unknown` wherever that is the answer.
        network.scores.weight[CLASSES.index(label)] = network.scores.weight[UNKNOWN]
        network.scores.bias[CLASSES.index(label)] = network.scores.bias[UNKNOWN] - 1
    return network


def _varied(
    network: Network,
    label: Activity,
    stretches: Sequence[Samples],
    upright: Samples,
    rng: np.random.Generator,
) -> Summaries:
    parts = []
    # Stretches with humidity and temperature are drawn apart from those without.
    for width in sorted({samples.shape[1] for samples in stretches}):
        alike = [samples for samples in stretches if samples.shape[1] == width]
        lessons = [curriculum.lesson(samples, frozenset({label}), upright) for samples in alike]
        count = _WINDOWS_A_CLASS * sum(map(len, alike)) // sum(map(len, stretches)) + 1
        # Thinned to a slower phone's rate, a quick movement would teach it stillness.
        given, _ = Lessons(lessons, rng).draw(count, at_any_rate=False)
        if width > len(MOTION_COLUMNS):
            # The next upload may come without them.
            given["climate"][::4] = 0
        parts.append(summarised(network, given))
    return Summaries.joined(parts)


def _tilted_like(own: Summaries, remembered: Summaries) -> Summaries:
    """A third of them. Else the way that this phone sits in the pocket would pass for a lesson."""
    summary, count = remembered.summary.clone(), remembered.rows // 3
    summary[:count, -POSTURE_WIDTH:] = own.drawn(count).summary[:, -POSTURE_WIDTH:]
    return Summaries(summary, remembered.climate)


def _decoys(
    general: Network, label: Activity, own: dict[Activity, Summaries], remembered: Summaries
) -> Summaries:
    """Windows on the way from a new activity to known ones, which must keep their old answer.

    Else the border would lie halfway, and the next time the patient sat it might be on either side.
    """
    known = remembered.take(chances(general, remembered).argmax(1) != UNKNOWN)
    mine, theirs = (each.summary[:, :-POSTURE_WIDTH] for each in (own[label].drawn(128), known))
    nearest = torch.cdist(mine, theirs).topk(_NEIGHBOURS, largest=False).indices.flatten()
    goals = known.take(nearest).drawn(_DECOYS_A_CLASS).summary
    if recorded := [own[c] for c in own if c is not label and c in general.trained_classes]:
        goals[::2] = Summaries.joined(recorded).drawn(_DECOYS_A_CLASS // 2).summary
    starts = own[label].drawn(_DECOYS_A_CLASS)
    on_the_way = starts.summary.lerp(goals, torch.empty(_DECOYS_A_CLASS, 1).uniform_(_REACH, 1))
    return starts._replace(summary=on_the_way).in_setting_of(label, starts)
