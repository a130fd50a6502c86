"""Fitting the forecaster to examples."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, huber_loss

from glycast.models.forecast.examples import Examples
from glycast.models.forecast.network import Network
from glycast.models.training import Adam, Progress, Schedule, minimise

# In typical changes. Past it, a sensor's glitch pulls no harder than a real surprise.
SQUARED_ERROR_LIMIT = 2.0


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
    optimiser: Adam,
    progress: Progress = iter,
) -> None:
    """Each example is drawn in proportion to its entry in `chances`."""
    draws = torch.multinomial(chances, schedule.steps * schedule.batch_size, replacement=True)
    batches = iter(draws.view(schedule.steps, -1))

    def next_loss() -> Tensor:
        network.keep_monotone()
        return loss_of_rows(next(batches))

    minimise(next_loss, optimiser, schedule, progress)
    network.keep_monotone()
