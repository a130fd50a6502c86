"""An LSTM beside a time-of-day branch, joined, then dropout and two dense layers.

The forecast and the chance of a low each have their own time branch and dense layers, so that
either can be kept without the other.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from glycast.domain.forecast import HORIZON_MINUTES
from glycast.domain.glucose import URGENT_LOW_MG_DL
from glycast.models.forecast import features, monotone, usual_day
from glycast.models.forecast.features import FeatureLayer, Features
from glycast.models.forecast.monotone import BLIND, FALLS, RISES, unit_signs
from glycast.models.forecast.safety import WARNING_LOGIT, SafetyLayer

HORIZONS = len(HORIZON_MINUTES)
# About how far glucose moves by each horizon, so that the network works in numbers near 1.
TYPICAL_CHANGE_MG_DL = 50 * (1 - torch.exp(-torch.tensor(HORIZON_MINUTES) / 55)) + 2
# Straight lines join these, so that the path is smooth and a 15-minute sensor trains all of it.
_CORNER_MINUTES = (5, 15, 30, 45, 60, 90, 120)
_CLOCK_UNITS = 16
_DROPOUT = 0.1


@dataclass(frozen=True)
class Shape:
    cells: int = 32
    signed_cells: int = 4
    forecast_units: int = 128
    low_units: int = 64
    context_signs: tuple[int, ...] = tuple(features.CONTEXT_SIGNS)
    background_width: int = features.BACKGROUND_WIDTH


class Tower(nn.Module):
    def __init__(self, signs: list[int], background: int, units: int, outputs: list[int]) -> None:
        super().__init__()
        joined, dense = [BLIND] * _CLOCK_UNITS + signs, unit_signs(units, signed=units // 4)
        self.clock = nn.Linear(features.CLOCK_WIDTH, _CLOCK_UNITS)
        self.dropout = nn.Dropout(_DROPOUT)
        self.first = nn.Linear(len(joined), units)
        self.background = nn.Linear(background, units)
        self.second = nn.Linear(units, units)
        self.head = nn.Linear(units, len(outputs))
        self.background.weight.data *= 0.3
        self.head.weight.data *= 0.3
        self.bounds = {
            "first.weight": monotone.dense_bounds(joined, dense),
            "background.weight": monotone.dense_bounds([BLIND] * background, dense),
            "second.weight": monotone.dense_bounds(dense, dense),
            "head.weight": monotone.dense_bounds(dense, outputs),
        }

    def forward(self, memory: Tensor, clock: Tensor, context: Tensor, background: Tensor) -> Tensor:
        branches = self.dropout(torch.cat([torch.relu(self.clock(clock)), memory], 1))
        hidden = self.first(torch.cat([branches, context], 1)) + self.background(background)
        outputs: Tensor = self.head(torch.relu(self.second(torch.relu(hidden))))
        return outputs


class Network(nn.Module):
    def __init__(self, shape: Shape = Shape()) -> None:
        super().__init__()
        cells = unit_signs(shape.cells, shape.signed_cells)
        signs, background = cells + list(shape.context_signs), shape.background_width
        corners = [RISES] * 3 * len(_CORNER_MINUTES)
        self.features = FeatureLayer()
        self.safety = SafetyLayer()
        self.lstm = nn.LSTM(len(features.STEP_SIGNS), len(cells), batch_first=True)
        self.forecast = Tower(signs, background + usual_day.WIDTH, shape.forecast_units, corners)
        self.lows = Tower(signs, background, shape.low_units, [FALLS])
        # Lows are rare, and starting from that spares the first steps of training.
        self.lows.head.bias.data -= 4
        self.typical_change = nn.Buffer(TYPICAL_CHANGE_MG_DL.clone())
        self.between_corners = nn.Buffer(_between_corners())
        self.bounds = {
            "lstm.weight_ih_l0": monotone.lstm_bounds(features.STEP_SIGNS, cells),
            "lstm.weight_hh_l0": monotone.lstm_bounds(cells, cells),
            "lstm.bias_ih_l0": monotone.lstm_bias_bounds(cells),
            "lstm.bias_hh_l0": monotone.lstm_bias_bounds(cells),
        }
        for tower in ("forecast", "lows"):
            self.bounds |= {f"{tower}.{name}": x for name, x in getattr(self, tower).bounds.items()}
        self._bounded = [(self.get_parameter(name), x) for name, x in self.bounds.items()]
        self.keep_monotone()

    @torch.no_grad()
    def keep_monotone(self) -> None:
        for weight, bounds in self._bounded:
            if weight.requires_grad:
                weight.clamp_(*bounds)

    def forward(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        clock = self.features.nearness_to_knots(inputs["minute_of_day"])
        outputs: dict[str, Tensor] = self.safety(inputs, clock, self.learnt(self.features(inputs)))
        return outputs

    def remember(self, seen: Features) -> Tensor:
        memory: Tensor = self.lstm(seen.steps)[1][0][0]
        return memory

    def changes(self, seen: Features, memory: Tensor) -> Tensor:
        """The value, lower and upper bound at each horizon, in typical changes."""
        background = torch.cat([seen.background, seen.usual], 1)
        corners = self.forecast(memory, seen.clock, seen.context, background)
        paths = linear(corners.reshape(-1, len(_CORNER_MINUTES)), self.between_corners)
        return paths.reshape(-1, 3, HORIZONS)

    def low_logit(self, seen: Features, memory: Tensor) -> Tensor:
        logit: Tensor = self.lows(memory, seen.clock, seen.context, seen.background)
        return logit

    def learnt(self, seen: Features) -> dict[str, Tensor]:
        """The band in mg/dL and the logit of a low, before the safety layer."""
        memory = self.remember(seen)
        changes, low_logit = self.changes(seen, memory), self.low_logit(seen, memory)
        mg_dl = (changes * self.typical_change).reshape(-1, 3 * HORIZONS) + seen.latest_mg_dl
        names = enumerate(("value", "lower", "upper"))
        band = {name: mg_dl[:, i * HORIZONS : (i + 1) * HORIZONS] for i, name in names}
        return band | {"low_logit": torch.maximum(low_logit, _sparse_fall(seen))}


def _sparse_fall(seen: Features) -> Tensor:
    """Warns of a fall towards an urgent low when the next reading may come too late."""
    past_urgent = (URGENT_LOW_MG_DL - seen.sparse_projection_mg_dl) / 10
    return torch.minimum(past_urgent / 4, past_urgent * 4) + WARNING_LOGIT


def _between_corners() -> Tensor:
    typical = TYPICAL_CHANGE_MG_DL.numpy()
    corners_mg_dl = np.diag(np.interp(_CORNER_MINUTES, HORIZON_MINUTES, typical))
    lines = [
        np.interp(HORIZON_MINUTES, _CORNER_MINUTES, mg_dl) / typical for mg_dl in corners_mg_dl
    ]
    return torch.tensor(np.column_stack(lines), dtype=torch.float32)
