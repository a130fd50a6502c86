"""A TCN and a plain LSTM as baselines: trained on other people, then fine-tuned as ours is."""

import copy
import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from glycast.models.forecast.evaluation.baselines import HORIZONS, Baseline, Predictor, Values
from glycast.models.forecast.inputs import Arrays
from glycast.models.forecast.windows import Windows
from glycast.models.training import Adam, Schedule, minimise, repeatable

_PRETRAINING = Schedule(steps=3000, batch_size=256, learning_rate=4e-3)
_FINE_TUNING = Schedule(steps=200, batch_size=128, learning_rate=1e-3)
_RECENT_SLOTS = 24
_CHANNELS = 6
_CLOCK_WIDTH = 4
_MEAN_MG_DL, _SPREAD_MG_DL = 140, 60


class LevelLstm(nn.Module):
    """The design of the GluComp paper, which outputs the level itself."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(_CHANNELS, 48, batch_first=True)
        self.clock = nn.Sequential(nn.Linear(_CLOCK_WIDTH, 16), nn.ReLU())
        self.head = nn.Sequential(nn.Dropout(0.05), *_dense_layers(48 + 16))

    def forward(self, series: Tensor, clock: Tensor) -> Tensor:
        level: Tensor = self.head(torch.cat([self.lstm(series)[1][0][0], self.clock(clock)], 1))
        return level


class Tcn(nn.Module):
    """Causal convolutions that output the change.

    Only the last step is read, so each layer strides where a full TCN would dilate: the answer is
    the same for a fraction of the work.
    """

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            *(nn.Conv1d(_CHANNELS, 48, 3, stride=3), nn.ReLU()),
            *(layer for _ in range(3) for layer in (nn.Conv1d(48, 48, 2, stride=2), nn.ReLU())),
        )
        self.skip = nn.Linear(3 * _CHANNELS, 48)
        self.head = nn.Sequential(*_dense_layers(48 + _CLOCK_WIDTH))

    def forward(self, series: Tensor, clock: Tensor) -> Tensor:
        summary = self.convolutions(series.transpose(1, 2))[:, :, -1]
        summary = summary + self.skip(series[:, -3:].flatten(1))
        change: Tensor = self.head(torch.cat([summary, clock], 1))
        return series[:, -1, :1] + change


def neural_baseline(build: Callable[[], nn.Module], others: Sequence[Windows]) -> Baseline:
    """With nobody else to learn from, the long training runs on the person's own past."""
    with repeatable(0):
        pretrained = _trained(build(), others, _PRETRAINING) if others else None

    def fine_tune(past: Windows) -> Predictor:
        with repeatable(0):
            if pretrained is None:
                network = _trained(build(), [past], Schedule(1000, 128, 4e-3))
            else:
                network = _trained(copy.deepcopy(pretrained), [past], _FINE_TUNING)

        @torch.no_grad()
        def predict(inputs: Arrays) -> Values:
            values: Values = (network(*_scaled(inputs)) * _SPREAD_MG_DL + _MEAN_MG_DL).numpy()
            return values

        return predict

    return fine_tune


def _dense_layers(width: int) -> list[nn.Module]:
    return [nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, HORIZONS)]


def _scaled(inputs: Arrays) -> tuple[Tensor, Tensor]:
    recent = {name: torch.from_numpy(x[:, -_RECENT_SLOTS:]) for name, x in inputs.items()}
    glucose = recent["glucose"]
    channels = [
        (glucose - _MEAN_MG_DL) / _SPREAD_MG_DL,
        glucose.diff(prepend=glucose[:, :1]) / 8,
        recent["measured"],
        recent["carbs"] / 30,
        recent["bolus"] / 4,
        recent["basal"] / 2,
    ]
    angles = recent["minute_of_day"] * torch.tensor([1, 3]) * 2 * math.pi / 1440
    return torch.stack(channels, 2), torch.cat([angles.sin(), angles.cos()], 1)


def _trained(network: nn.Module, parts: Sequence[Windows], schedule: Schedule) -> nn.Module:
    series, clock = map(torch.cat, zip(*(_scaled(part.inputs) for part in parts), strict=True))
    future = torch.cat([torch.from_numpy(part.future) for part in parts])
    levels, known = ((future - _MEAN_MG_DL) / _SPREAD_MG_DL).nan_to_num(), ~future.isnan()
    # Otherwise the far horizons, whose errors are the largest, would be all that is learnt.
    weights = 6 / torch.arange(1, HORIZONS + 1)
    batches = iter(torch.randint(len(series), (schedule.steps, schedule.batch_size)))

    def next_loss() -> Tensor:
        rows = next(batches)
        squared = (network(series[rows], clock[rows]) - levels[rows]) ** 2
        return torch.mean(squared * weights * known[rows])

    minimise(next_loss, Adam(list(network.train().parameters()), schedule.weight_decay), schedule)
    return network.eval()
