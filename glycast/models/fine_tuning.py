"""Moving the general network towards one person, without letting it learn their days by heart."""

import numpy as np
import torch
from torch import Tensor

from glycast.domain.record import Record
from glycast.domain.time import DAY
from glycast.models.examples import Examples, to_examples
from glycast.models.inputs import SLOT_SECONDS, Instants
from glycast.models.network import Network
from glycast.models.training import Adam, Schedule, fit
from glycast.models.usual_day import UsualDays
from glycast.models.windows import cut_windows, forecast_origins

_BATCH_SIZE = 256
_LEARNING_RATE = 3e-3
_MOST_STEPS = 150
_MOST_PASSES = 5
_HALF_LIFE_DAYS = 30
# The background names a stretch of hours, and so would let its outcome be memorised.
FROZEN = ("lstm.", "warning.", "forecast.background.", "lows.background.")
# How much of the way from the general weights to the trained ones is kept.
KEPT_SHARE = 0.6
# Wider than the band's, since a model errs less on the days it trains on than on those to come.
TRAINED_QUANTILES = (0.085, 0.915)


def personal_examples(past: Record) -> tuple[Examples, Instants, UsualDays]:
    origins = forecast_origins(past)
    # A one-minute sensor has five times the windows, and hardly more to teach.
    _, one_a_slot = np.unique(past.reading_times[origins] // SLOT_SECONDS, return_index=True)
    windows, usual_days = cut_windows(past, origins[one_a_slot]), UsualDays(past)
    return to_examples(windows, usual_days), windows.times, usual_days


def schedule_for(windows: int) -> Schedule:
    steps = min(_MOST_STEPS, 1 + _MOST_PASSES * windows // _BATCH_SIZE)
    return Schedule(steps, _BATCH_SIZE, _LEARNING_RATE)


def recency(times: Instants) -> Tensor:
    return torch.from_numpy(0.5 ** ((times[-1] - times) / (_HALF_LIFE_DAYS * DAY)))


def fine_tune(
    network: Network,
    examples: Examples,
    times: Instants,
    frozen: tuple[str, ...] = FROZEN,
    kept_share: float = KEPT_SHARE,
) -> None:
    for name, weight in network.named_parameters():
        weight.requires_grad_(not name.startswith(frozen))
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    general = [weight.detach().clone() for weight in weights]
    schedule, optimiser = schedule_for(len(times)), Adam(weights, weight_decay=0)
    fit(network, examples, recency(times), schedule, optimiser, quantiles=TRAINED_QUANTILES)
    # Both ends lie within the bounds, and so does every point between them.
    for weight, start in zip(weights, general, strict=True):
        weight.data.lerp_(start, 1 - kept_share)
