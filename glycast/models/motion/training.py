"""Lessons as torch takes them, and the loss on them."""

import torch
from torch import Tensor

from glycast.models.forecast.inputs import Arrays


def as_tensors(inputs: Arrays) -> dict[str, Tensor]:
    return {name: torch.from_numpy(values) for name, values in inputs.items()}


def cross_entropy(scores: Tensor, is_right: Tensor) -> Tensor:
    """Where several classes are right, their probabilities count together."""
    right = scores.masked_fill(~is_right, -torch.inf)
    return (scores.logsumexp(1) - right.logsumexp(1)).mean()
