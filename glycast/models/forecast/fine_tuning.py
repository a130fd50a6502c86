"""Moving the general network towards one person, without letting it learn their days by heart."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from glycast.domain.record import Record
from glycast.domain.time import DAY
from glycast.models.forecast.examples import Examples, to_examples
from glycast.models.forecast.fitting import fit, forecast_loss, low_loss
from glycast.models.forecast.inputs import SLOT_SECONDS, Indices, Instants, watched_seconds
from glycast.models.forecast.network import Network, Tower
from glycast.models.forecast.usual_day import UsualDays
from glycast.models.forecast.windows import cut_windows, forecast_origins
from glycast.models.training import Adam, Schedule

_BATCH_SIZE = 256
_LEARNING_RATE = 3.5e-3
_MOST_STEPS = 120
_MOST_PASSES = 5
_MOST_WINDOWS = 9000
_HALF_LIFE_DAYS = 30
# Few enough for the LSTM's work to stay in the processor's cache.
_WINDOWS_AT_ONCE = 512
_NEAR_LOW_MG_DL = 130
# How much of the way from the general weights to the trained ones is kept: with no days of data,
# and with endless ones. A few days are easily learnt by heart.
_KEPT_SHARES = (0.3, 0.75)
_HALFWAY_DAYS = 25
# Wider than the band's, since a model errs less on the days it trains on than on those to come.
TRAINED_QUANTILES = (0.078, 0.922)


def personal_examples(past: Record) -> tuple[Examples, Instants, UsualDays]:
    windows, usual_days = cut_windows(past, training_origins(past)), UsualDays(past)
    return to_examples(windows, usual_days), windows.times, usual_days


def training_origins(past: Record) -> Indices:
    """Evenly thinned, since a window teaches hardly more than its neighbour has."""
    origins = forecast_origins(past)
    _, one_a_slot = np.unique(past.reading_times[origins] // SLOT_SECONDS, return_index=True)
    kept = np.linspace(0, len(one_a_slot) - 1, min(len(one_a_slot), _MOST_WINDOWS), dtype=np.intp)
    return origins[one_a_slot[kept]]


def schedule_for(windows: int) -> Schedule:
    steps = min(_MOST_STEPS, 1 + _MOST_PASSES * windows // _BATCH_SIZE)
    return Schedule(steps, _BATCH_SIZE, _LEARNING_RATE)


def recency(times: Instants) -> Tensor:
    return torch.from_numpy(0.5 ** ((times[-1] - times) / (_HALF_LIFE_DAYS * DAY)))


def kept_share(past: Record) -> float:
    days, (least, most) = float(watched_seconds(past.reading_times).sum()) / DAY, _KEPT_SHARES
    return least + (most - least) * days / (days + _HALFWAY_DAYS)


def fine_tune(network: Network, examples: Examples, times: Instants, kept: float) -> None:
    network.requires_grad_(False)
    # The LSTM is frozen, so it need read each window only once.
    pieces = torch.arange(len(times)).split(_WINDOWS_AT_ONCE)
    memory = torch.cat([network.remember(examples.features.take(rows)) for rows in pieces])
    # Far from a low there is little to learn, so such windows are drawn seldom and count for more.
    interest = torch.where(examples.features.latest_mg_dl < _NEAR_LOW_MG_DL, 1, 0.1)

    def of_forecast(rows: Tensor) -> Tensor:
        batch = examples.take(rows)
        changes = network.changes(batch.features, memory.index_select(0, rows))
        return forecast_loss(changes, batch, TRAINED_QUANTILES)

    def of_lows(rows: Tensor) -> Tensor:
        batch = examples.take(rows)
        logit = network.low_logit(batch.features, memory.index_select(0, rows))
        return low_loss(logit, batch, 1 / interest[rows])

    chances, schedule = recency(times), schedule_for(len(times))
    with _learning(network.forecast, kept) as optimiser:
        fit(network, of_forecast, chances, schedule, optimiser)
    # Lows are few, and so are learnt by heart sooner.
    brief = Schedule(1 + schedule.steps // 4, _BATCH_SIZE, _LEARNING_RATE / 2)
    with _learning(network.lows, kept) as optimiser:
        fit(network, of_lows, chances * interest[:, 0], brief, optimiser)


@contextmanager
def _learning(tower: Tower, kept: float) -> Iterator[Adam]:
    # The background names a stretch of hours, and so would let its outcome be memorised.
    tower.requires_grad_(True).background.requires_grad_(False)
    weights = [weight for weight in tower.parameters() if weight.requires_grad]
    general = [weight.detach().clone() for weight in weights]
    yield Adam(weights, weight_decay=0)
    tower.requires_grad_(False)
    # Both ends lie within the bounds, and so does every point between them.
    for weight, start in zip(weights, general, strict=True):
        weight.lerp_(start, 1 - kept)
