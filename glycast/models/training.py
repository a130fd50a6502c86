"""Fitting the network to windows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, huber_loss
from torch.optim.adam import adam

from glycast.models.features import FeatureLayer, Features
from glycast.models.network import HORIZONS, TYPICAL_CHANGE_MG_DL, Network
from glycast.models.scores import BAND_QUANTILES
from glycast.models.windows import Windows

_QUANTILES = torch.tensor(BAND_QUANTILES)[:, None]


class Examples(NamedTuple):
    """Windows as the network learns from them: its features, then what followed."""

    steps: Tensor
    context: Tensor
    clock: Tensor
    latest_mg_dl: Tensor
    scaled_change: Tensor
    change_known: Tensor
    went_low: Tensor
    low_known: Tensor

    @property
    def features(self) -> Features:
        return Features(self.steps, self.context, self.clock, self.latest_mg_dl)

    def take(self, rows: Tensor) -> "Examples":
        return Examples(*(column.index_select(0, rows) for column in self))


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.0


def to_examples(windows: Windows) -> Examples:
    features = FeatureLayer()({name: torch.from_numpy(x) for name, x in windows.inputs.items()})
    change = (torch.from_numpy(windows.future) - features.latest_mg_dl) / TYPICAL_CHANGE_MG_DL
    low = torch.from_numpy(windows.went_low)
    followed = (change.nan_to_num(), ~change.isnan(), low.nan_to_num(), ~low.isnan())
    return Examples._make((*features, *followed))


def join(parts: Sequence[Examples]) -> Examples:
    return Examples(*(torch.cat(columns) for columns in zip(*parts, strict=True)))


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


def loss(scaled: Tensor, batch: Examples) -> Tensor:
    """Squared error for the value, quantile loss for the band, log loss for the chance of a low."""
    value, band, low = scaled.split([HORIZONS, 2 * HORIZONS, 1], dim=1)
    squared = huber_loss(value, batch.scaled_change, reduction="none", delta=2.0)
    miss = batch.scaled_change[:, None] - band.reshape(-1, 2, HORIZONS)
    pinball = (miss * (_QUANTILES - (miss < 0).float())).sum(1)
    lows = binary_cross_entropy_with_logits(low[:, 0], batch.went_low, batch.low_known.float())
    return torch.mean((squared + pinball) * batch.change_known) + lows


def fit(
    network: Network,
    examples: Examples,
    chances: Tensor,
    schedule: Schedule,
    progress: Callable[[range], Iterable[int]] = iter,
) -> None:
    """Each example is drawn in proportion to its entry in `chances`."""
    draws = torch.multinomial(chances, schedule.steps * schedule.batch_size, replacement=True)
    batches = draws.view(schedule.steps, -1)
    optimiser = Adam(list(network.parameters()), schedule.weight_decay)
    network.train()
    for step in progress(range(schedule.steps)):
        batch = examples.take(batches[step])
        rate = schedule.learning_rate * rise_and_fall(step / schedule.steps)
        optimiser.step(loss(network.scaled(batch.features), batch), rate)
        network.keep_monotone()
    network.eval()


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
        gradients = list(torch.autograd.grad(loss, self._weights))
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
