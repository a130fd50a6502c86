"""Gradient descent, for any of our networks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias

import torch
from torch import Tensor
from torch.optim.adam import adam

Progress: TypeAlias = Callable[[range], Iterable[int]]


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.0


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """One thread, since the order of a parallel sum would change the weights."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def minimise(
    next_loss: Callable[[], Tensor],
    optimiser: "Adam",
    schedule: Schedule,
    progress: Progress = iter,
) -> None:
    for step in progress(range(schedule.steps)):
        optimiser.step(next_loss(), schedule.learning_rate * rise_and_fall(step / schedule.steps))


def rise_and_fall(done: float) -> float:
    return min(done * 20 + 0.05, 1 - done)


class Adam:
    """torch's AdamW without its optimiser class, which takes seconds to import a compiler."""

    def __init__(self, weights: Sequence[Tensor], weight_decay: float) -> None:
        self._weights = list(weights)
        self._weight_decay = weight_decay
        self._means = [torch.zeros_like(weight) for weight in weights]
        self._squares = [torch.zeros_like(weight) for weight in weights]
        self._counts = [torch.zeros(()) for _ in weights]

    def step(self, loss: Tensor, learning_rate: float) -> None:
        self._descend(list(torch.autograd.grad(loss, self._weights)), learning_rate)

    def _descend(self, gradients: list[Tensor], learning_rate: float) -> None:
        with torch.no_grad():
            adam(
                *(self._weights, gradients, self._means, self._squares, [], self._counts),
                fused=True,
                decoupled_weight_decay=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.99,
                lr=learning_rate,
                weight_decay=self._weight_decay,
                eps=1e-8,
                maximize=False,
            )
