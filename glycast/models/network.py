"""An LSTM beside a time-of-day branch, joined, then dropout and two dense layers."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from glycast.domain.forecast import HORIZON_MINUTES
from glycast.domain.glucose import VALID_MG_DL
from glycast.models import monotone
from glycast.models.features import CLOCK_WIDTH, CONTEXT_SIGNS, STEP_SIGNS, FeatureLayer, Features
from glycast.models.monotone import BLIND, FALLS, RISES, unit_signs

HORIZONS = len(HORIZON_MINUTES)
# About how far glucose moves by each horizon, so that the network works in numbers near 1.
TYPICAL_CHANGE_MG_DL = 50 * (1 - torch.exp(-torch.tensor(HORIZON_MINUTES) / 55)) + 2
_NARROWEST_HALF_BAND_MG_DL = 0.5


@dataclass(frozen=True)
class Shape:
    cells: int = 32
    signed_cells: int = 4
    clock_units: int = 16
    dense_units: int = 128
    signed_dense_units: int = 32
    dropout: float = 0.1
    step_signs: tuple[int, ...] = tuple(STEP_SIGNS)
    context_signs: tuple[int, ...] = tuple(CONTEXT_SIGNS)


class Network(nn.Module):
    def __init__(self, shape: Shape = Shape()) -> None:
        super().__init__()
        cells = unit_signs(shape.cells, shape.signed_cells)
        joined = cells + [BLIND] * shape.clock_units + list(shape.context_signs)
        dense = unit_signs(shape.dense_units, shape.signed_dense_units)
        outputs = [RISES] * 3 * HORIZONS + [FALLS]
        self.features = FeatureLayer()
        self.lstm = nn.LSTM(len(shape.step_signs), len(cells), batch_first=True)
        self.clock = nn.Linear(CLOCK_WIDTH, shape.clock_units)
        self.dropout = nn.Dropout(shape.dropout)
        self.first = nn.Linear(len(joined), len(dense))
        self.second = nn.Linear(len(dense), len(dense))
        self.head = nn.Linear(len(dense), len(outputs))
        self.typical_change = nn.Buffer(TYPICAL_CHANGE_MG_DL.clone())
        self.bounds = {
            "lstm.weight_ih_l0": monotone.lstm_bounds(list(shape.step_signs), cells),
            "lstm.weight_hh_l0": monotone.lstm_bounds(cells, cells),
            "lstm.bias_ih_l0": monotone.lstm_bias_bounds(cells),
            "lstm.bias_hh_l0": monotone.lstm_bias_bounds(cells),
            "first.weight": monotone.dense_bounds(joined, dense),
            "second.weight": monotone.dense_bounds(dense, dense),
            "head.weight": monotone.dense_bounds(dense, outputs),
        }
        self.keep_monotone()

    @torch.no_grad()
    def keep_monotone(self) -> None:
        for name, bounds in self.bounds.items():
            self.get_parameter(name).clamp_(*bounds)

    def forward(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        features = self.features(inputs)
        return self.in_plain_units(self.scaled(features), features.latest_mg_dl)

    def scaled(self, features: Features) -> Tensor:
        """The value, lower and upper bound as multiples of a typical change, then a low's logit."""
        memory = self.lstm(features.steps)[1][0][0]
        branches = self.dropout(torch.cat([memory, torch.relu(self.clock(features.clock))], 1))
        hidden = torch.relu(self.first(torch.cat([branches, features.context], 1)))
        scaled: Tensor = self.head(torch.relu(self.second(hidden)))
        return scaled

    def in_plain_units(self, scaled: Tensor, latest_mg_dl: Tensor) -> dict[str, Tensor]:
        value, lower, upper = (
            scaled[:, start : start + HORIZONS] * self.typical_change + latest_mg_dl
            for start in range(0, 3 * HORIZONS, HORIZONS)
        )
        # The least or greatest of two monotone outputs is monotone too, and cannot cross.
        lower = torch.minimum(lower, value - _NARROWEST_HALF_BAND_MG_DL)
        upper = torch.maximum(upper, value + _NARROWEST_HALF_BAND_MG_DL)
        return {
            "value": torch.clamp(value, *VALID_MG_DL),
            "lower": torch.clamp(lower, *VALID_MG_DL),
            "upper": torch.clamp(upper, *VALID_MG_DL),
            "low_probability": torch.sigmoid(scaled[:, -1:]),
        }
