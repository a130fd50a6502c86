"""Fitting the network to lessons."""

from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor

from glycast.models.inputs import Arrays
from glycast.models.training import Adam, Schedule, rise_and_fall


def as_tensors(inputs: Arrays) -> dict[str, Tensor]:
    return {name: torch.from_numpy(values) for name, values in inputs.items()}


def cross_entropy(scores: Tensor, is_right: Tensor) -> Tensor:
    """Where several classes are right, their probabilities count together."""
    right = scores.masked_fill(~is_right, -torch.inf)
    return (scores.logsumexp(1) - right.logsumexp(1)).mean()


def minimise(
    next_loss: Callable[[], Tensor],
    weights: Sequence[Tensor],
    schedule: Schedule,
    progress: Callable[[range], Iterable[int]] = iter,
) -> None:
    optimiser = Adam(weights, schedule.weight_decay)
    for step in progress(range(schedule.steps)):
        optimiser.step(next_loss(), schedule.learning_rate * rise_and_fall(step / schedule.steps))
