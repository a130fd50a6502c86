"""Fitting the network to examples."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, huber_loss
from torch.optim.adam import adam

from glycast.models.examples import Examples
from glycast.models.network import Network

Progress: TypeAlias = Callable[[range], Iterable[int]]

# In typical changes. Past it, a sensor's glitch pulls no harder than a real surprise.
SQUARED_ERROR_LIMIT = 2.0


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


def forecast_loss(changes: Tensor, batch: Examples, quantiles: tuple[float, float]) -> Tensor:
    """Squared error for the value, and quantile loss for the band."""
    squared = huber_loss(changes[:, 0], batch.change, reduction="none", delta=SQUARED_ERROR_LIMIT)
    miss = batch.change[:, None] - changes[:, 1:]
    pinball = (miss * (torch.tensor(quantiles)[:, None] - (miss < 0).float())).sum(1)
    return torch.mean((squared + pinball) * batch.change_known)


def low_loss(logit: Tensor, batch: Examples, weights: Tensor | float = 1.0) -> Tensor:
    return binary_cross_entropy_with_logits(logit, batch.went_low, batch.low_known * weights)


def fit(
    network: Network,
    loss_of_rows: Callable[[Tensor], Tensor],
    chances: Tensor,
    schedule: Schedule,
    optimiser: "Adam",
    progress: Progress = iter,
) -> None:
    """Each example is drawn in proportion to its entry in `chances`."""
    draws = torch.multinomial(chances, schedule.steps * schedule.batch_size, replacement=True)
    batches = draws.view(schedule.steps, -1)
    for step in progress(range(schedule.steps)):
        rate = schedule.learning_rate * rise_and_fall(step / schedule.steps)
        optimiser.step(loss_of_rows(batches[step]), rate)
        network.keep_monotone()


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
