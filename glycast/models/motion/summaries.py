"""Windows as the network's last layers see them, which are all that teaching changes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from glycast.domain.motion import Activity
from glycast.models.forecast.inputs import Arrays
from glycast.models.motion import inputs
from glycast.models.motion.body_frame import POSTURE_WIDTH
from glycast.models.motion.inputs import Samples
from glycast.models.motion.memory import Memory, recall
from glycast.models.motion.network import Network
from glycast.models.motion.training import as_tensors

RECALLED = 8192
# Only for these does the phone's tilt say what is done. For others it says which chair it was.
_POSTURES = (Activity.SITTING, Activity.STANDING, Activity.LYING)
# A room may be this humid on any day, so only damper air marks an activity.
_USUAL_HUMIDITY_PERCENT = 70


class Summaries(NamedTuple):
    summary: Tensor
    climate: Tensor

    @classmethod
    def joined(cls, parts: Iterable["Summaries"]) -> "Summaries":
        return cls(*map(torch.cat, zip(*parts, strict=True)))

    @property
    def rows(self) -> int:
        return len(self.summary)

    def take(self, rows: Tensor) -> "Summaries":
        return Summaries(self.summary[rows], self.climate[rows])

    def drawn(self, count: int) -> "Summaries":
        return self.take(torch.randint(self.rows, (count,)))

    def in_setting_of(self, label: Activity, others: "Summaries") -> "Summaries":
        """The same movements, with whatever of the others' tilt and air may be chance."""
        summary, climate = self.summary.clone(), others.climate.clone()
        if label not in _POSTURES:
            summary[:, -POSTURE_WIDTH:] = others.summary[:, -POSTURE_WIDTH:]
        climate[:, 1].clamp_(max=_USUAL_HUMIDITY_PERCENT)
        return Summaries(summary, climate)


@torch.no_grad()
def summarised(network: Network, given: Arrays) -> Summaries:
    tensors = as_tensors(given)
    return Summaries(network.summarise(tensors), tensors["climate"])


def of_stretches(network: Network, stretches: Sequence[Samples], upright: Samples) -> Summaries:
    return Summaries.joined(
        summarised(network, inputs.build_inputs(windows, np.tile(upright, (len(windows), 1))))
        for samples in stretches
        for windows in [inputs.cut(samples, inputs.window_starts(len(samples)))]
    )


def recalled(memory: Memory, rng: np.random.Generator) -> Summaries:
    """In any weather, so that merely having a hygrometer is not taken for an activity."""
    weather = rng.normal([1, 50, 80], [0, 15, 12], (RECALLED, 3)).astype(np.float32)
    weather[::2] = 0
    return Summaries(torch.from_numpy(recall(memory, RECALLED, rng)), torch.from_numpy(weather))


@torch.no_grad()
def chances(network: Network, windows: Summaries) -> Tensor:
    return network.classify(*windows).softmax(1)
