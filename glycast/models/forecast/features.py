"""Scaling and derived features. They are part of the exported graph, so phones feed plain units."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from glycast.domain.glucose import LOW_MG_DL
from glycast.models.forecast import usual_day
from glycast.models.forecast.inputs import SLOTS
from glycast.models.forecast.monotone import BLIND, FALLS, RISES

# The LSTM takes three slots a step: a third of the work of one slot a step.
STEPS = 8
SLOTS_PER_STEP = 3
_RECENT = STEPS * SLOTS_PER_STEP
_HARMONICS = 4
_BLOCKS = 12
_RECENT_BLOCKS = 4
_SPANS = (6, 24, SLOTS)
_LATEST_RATES = 12
_LATEST_FLAGS = 6
# Ages, in slots, at which carbs and insulin on board are told apart.
_ON_BOARD_AGES = (0, 2, 5, 9, 15, 24, 36, 54)

CLOCK_WIDTH = 2 * _HARMONICS
BACKGROUND_WIDTH = _BLOCKS - _RECENT_BLOCKS + 2 * len(_SPANS)
STEP_SIGNS = [BLIND] * (2 * SLOTS_PER_STEP + 1) + [RISES, FALLS, FALLS]
CONTEXT_SIGNS = (
    [BLIND] * (_LATEST_RATES + _LATEST_FLAGS + 3 + _RECENT_BLOCKS)
    + [RISES] * len(_ON_BOARD_AGES)
    + [FALLS] * 2 * len(_ON_BOARD_AGES)
)


class Features(NamedTuple):
    """`context` changes from one reading to the next, and `background` over hours."""

    steps: Tensor
    context: Tensor
    background: Tensor
    usual: Tensor
    clock: Tensor
    latest_mg_dl: Tensor
    # Where the last quarter of an hour's trend leads in the next; far off if readings are dense.
    sparse_projection_mg_dl: Tensor

    def take(self, rows: Tensor) -> "Features":
        return Features(*(column.index_select(0, rows) for column in self))


class FeatureLayer(nn.Module):
    """Has no weights to learn, so training runs it once for each window."""

    def __init__(self) -> None:
        super().__init__()
        ages = torch.arange(SLOTS - 1, -1, -1)
        spans = torch.stack([ages < span for span in _SPANS]).float()
        turns = torch.arange(1, _HARMONICS + 1).repeat(2)[:, None]
        blocks = torch.eye(_BLOCKS).repeat_interleave(SLOTS // _BLOCKS, dim=1)
        self.span_means = nn.Buffer(spans / spans.sum(1, keepdim=True))
        self.block_means = nn.Buffer(blocks / blocks.sum(1, keepdim=True))
        self.step_sums = nn.Buffer(torch.eye(STEPS).repeat_interleave(SLOTS_PER_STEP, dim=1))
        self.on_board = nn.Buffer(_triangles(ages, (*_ON_BOARD_AGES, SLOTS)))
        self.radians_per_minute = nn.Buffer(turns * 2 * math.pi / 1440)
        self.phases = nn.Buffer(torch.tensor([0, math.pi / 2]).repeat_interleave(_HARMONICS))
        self.knot_minutes = nn.Buffer(torch.tensor(usual_day.KNOT_MINUTES).float())
        # All zeros, as in the general model, says that nothing is known of the person.
        self.usual_day = nn.Buffer(torch.zeros(usual_day.WIDTH, len(self.knot_minutes)))

    def forward(self, inputs: dict[str, Tensor]) -> Features:
        glucose, measured = inputs["glucose"], inputs["measured"]
        latest = glucose[:, -1:]
        level = torch.log(glucose / 140) * 2.5
        change = _differences(glucose)
        # Squashed, so that a sensor's jump after calibration is not taken for a steep trend.
        rate = torch.tanh(change / 30) * 5
        roughness = torch.log(linear(torch.abs(_differences(change)), self.span_means) / 3 + 0.1)
        treatments = [inputs["carbs"] / 30, inputs["bolus"] / 4, inputs["basal"] / 12]
        blocks = linear(level, self.block_means)
        steps = [
            _by_step(rate),
            _by_step(measured),
            _by_step(level)[:, :, -1:],
            *(self._step_totals(amounts) for amounts in treatments),
        ]
        context = [
            rate[:, -_LATEST_RATES:],
            measured[:, -_LATEST_FLAGS:],
            level[:, -1:],
            (latest - 140) / 60,
            torch.tanh((latest - LOW_MG_DL) / 25) * 3 - 2.5,
            blocks[:, -_RECENT_BLOCKS:],
            *(_diminishing(linear(amounts, self.on_board)) for amounts in treatments),
        ]
        background = [blocks[:, :-_RECENT_BLOCKS], roughness, linear(measured, self.span_means)]
        return Features(
            steps=torch.cat(steps, 2),
            context=torch.cat(context, 1),
            background=torch.cat(background, 1),
            usual=linear(self.nearness_to_knots(inputs["minute_of_day"]), self.usual_day),
            clock=torch.sin(linear(inputs["minute_of_day"], self.radians_per_minute, self.phases)),
            latest_mg_dl=latest,
            sparse_projection_mg_dl=latest * 2 - glucose[:, -4:-3] + measured[:, -2:-1] * 1000,
        )

    def nearness_to_knots(self, minute_of_day: Tensor) -> Tensor:
        distance = torch.abs(minute_of_day - self.knot_minutes) / usual_day.KNOT_STEP_MINUTES
        return torch.relu(1 - distance)

    def _step_totals(self, amounts: Tensor) -> Tensor:
        return _diminishing(linear(amounts[:, -_RECENT:], self.step_sums)).reshape(-1, STEPS, 1)


def _by_step(series: Tensor) -> Tensor:
    return series[:, -_RECENT:].reshape(-1, STEPS, SLOTS_PER_STEP)


def _differences(series: Tensor) -> Tensor:
    return series - torch.cat([series[:, :1], series[:, :-1]], 1)


def _diminishing(amounts: Tensor) -> Tensor:
    return torch.log(amounts + 1) * 2


def _triangles(ages: Tensor, peaks: tuple[int, ...]) -> Tensor:
    """Overlapping weights by age. Sums of them draw any action curve, which training picks."""
    knots = torch.tensor([-1, *peaks])[:, None]
    before, peak, after = knots[:-2], knots[1:-1], knots[2:]
    return torch.minimum((ages - before) / (peak - before), (after - ages) / (after - peak)).relu()
