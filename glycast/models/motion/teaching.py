"""Teaching the network's last layers a patient's own activities, without losing the others."""

from collections.abc import Mapping, Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from glycast.domain.motion import MOTION_COLUMNS, Activity
from glycast.models.motion import curriculum
from glycast.models.motion.body_frame import POSTURE_WIDTH
from glycast.models.motion.inputs import CLASSES, Samples, direction
from glycast.models.motion.lessons import Lessons
from glycast.models.motion.memory import Memory, recall
from glycast.models.motion.network import Network
from glycast.models.motion.smoothing import UNKNOWN
from glycast.models.motion.training import as_tensors, minimise
from glycast.models.training import Schedule

SCHEDULE = Schedule(steps=400, batch_size=128, learning_rate=4e-3)
_WINDOWS_A_CLASS = 512
_RECALLED = 8192
# The share of the loss that each taught class has, against 1 for everything remembered.
_WEIGHT_A_CLASS = 0.2
# What used to be unknown is the very thing that a patient would teach.
_WEIGHT_OF_UNKNOWN = 0.2
_POCKET_UPRIGHT = np.array([0, 1, 0], np.float32)
# These overlap with sitting even in the general model, so that a shift among them loses nothing.
_NOT_GUARDED = (Activity.UNKNOWN, Activity.EATING, Activity.DRINKING)


def taught(
    general: Network,
    memory: Memory,
    examples: Mapping[Activity, Sequence[Samples]],
    rng: np.random.Generator,
) -> Network:
    network = deepcopy(general)
    network.allow({*general.trained_classes, *examples})
    with torch.no_grad():
        for label in set(examples) - set(general.trained_classes):
            # A new class starts as a little less likely than `unknown` wherever that is the answer.
            network.scores.weight[CLASSES.index(label)] = network.scores.weight[UNKNOWN]
            network.scores.bias[CLASSES.index(label)] = network.scores.bias[UNKNOWN] - 1
        summaries, climates, labels = _own_windows(general, examples, rng)
        recalled, their_climates, _ = _recalled(general, memory, rng)
        # Else the way that this patient's phone sits in the pocket would pass for the activity.
        lent = torch.randint(len(labels), (_RECALLED // 3,))
        recalled[: len(lent), -POSTURE_WIDTH:] = summaries[lent, -POSTURE_WIDTH:]
        former = general.classify(recalled, their_climates).softmax(1)
    weights = 1 - (1 - _WEIGHT_OF_UNKNOWN) * former[:, UNKNOWN]

    def next_loss() -> Tensor:
        own = torch.randint(len(labels), (SCHEDULE.batch_size,))
        old = torch.randint(_RECALLED, (2 * SCHEDULE.batch_size,))
        learning = cross_entropy(network.classify(summaries[own], climates[own]), labels[own])
        scores = network.classify(recalled[old], their_climates[old])
        keeping = cross_entropy(scores, former[old], reduction="none") * weights[old]
        return _WEIGHT_A_CLASS * len(examples) * learning + keeping.mean()

    layers = (network.hidden, network.scores, network.climate)
    minimise(next_loss, [weight for layer in layers for weight in layer.parameters()], SCHEDULE)
    return network


@torch.no_grad()
def retention(
    general: Network, network: Network, memory: Memory, rng: np.random.Generator
) -> dict[Activity, float]:
    """For each class, the share of what the general model is sure of that still gets its name."""
    recalled, climates, former = _recalled(general, memory, rng)
    sureness, classes = former.max(1)
    is_same = network.classify(recalled, climates).argmax(1) == classes
    return {
        CLASSES[n]: is_same[(classes == n) & (sureness > 0.8)].float().mean().item()
        for n in classes[sureness > 0.8].unique().tolist()
        if CLASSES[n] not in _NOT_GUARDED
    }


def _own_windows(
    network: Network, examples: Mapping[Activity, Sequence[Samples]], rng: np.random.Generator
) -> tuple[Tensor, Tensor, Tensor]:
    walks = examples.get(Activity.WALKING)
    upright = direction(walks[-1][:, :3].mean(axis=0)) if walks else _POCKET_UPRIGHT
    parts = []
    for label, stretches in examples.items():
        # Stretches with humidity and temperature are drawn apart from those without.
        for width in sorted({samples.shape[1] for samples in stretches}):
            alike = [samples for samples in stretches if samples.shape[1] == width]
            lessons = [curriculum.lesson(samples, frozenset({label}), upright) for samples in alike]
            count = _WINDOWS_A_CLASS * sum(map(len, alike)) // sum(map(len, stretches)) + 1
            # Thinned to a slower phone's rate, a quick movement would teach it stillness.
            inputs = as_tensors(Lessons(lessons, rng).draw(count, at_any_rate=False)[0])
            if width > len(MOTION_COLUMNS):
                # The next upload may come without them.
                inputs["climate"][::4] = 0
            labels = torch.full((count,), CLASSES.index(label))
            parts.append((network.summarise(inputs), inputs["climate"], labels))
    summaries, climates, classes = map(torch.cat, zip(*parts, strict=True))
    return summaries, climates, classes


def _recalled(
    general: Network, memory: Memory, rng: np.random.Generator
) -> tuple[Tensor, Tensor, Tensor]:
    """In any weather, so that merely having a hygrometer is not taken for an activity."""
    summaries = torch.from_numpy(recall(memory, _RECALLED, rng))
    weather = rng.normal([1, 50, 80], [0, 15, 12], (_RECALLED, 3)).astype(np.float32)
    weather[::2] = 0
    climates = torch.from_numpy(weather)
    return summaries, climates, general.classify(summaries, climates).softmax(1)
