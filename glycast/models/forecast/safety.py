"""The graph's last layer: the path if nothing is eaten, the insulin warning, and their agreement.

It has no weights to learn. Each step takes the least or the greatest of two things that rise with
carbs and fall with insulin, so the network's guarantee of direction holds for every output.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from glycast.domain.forecast import HORIZON_MINUTES, LOW_WARNING_THRESHOLD, PATH_MINUTES
from glycast.domain.glucose import LOW_MG_DL, VALID_MG_DL
from glycast.domain.insulin import Therapy
from glycast.models.forecast.physiology import model
from glycast.models.forecast.physiology.model import CORNER_MINUTES, Constants
from glycast.models.forecast.sense import LEAST_CHANCES, SOON

WARNING_LOGIT = math.log(LOW_WARNING_THRESHOLD / (1 - LOW_WARNING_THRESHOLD))

_TORCH = model.Operations(linear, torch.relu, torch.exp)
_HORIZONS = len(HORIZON_MINUTES)
_HANDOVER = HORIZON_MINUTES.index(model.HANDOVER_MINUTES) + 1
_SENSOR_FLOOR_MG_DL = 40
_CLEARLY_LOW_MG_DL = LOW_MG_DL - 5
_NARROWEST_HALF_BAND_MG_DL = 0.5
# The expected path keeps to physiology once eventual glucose is this far past the usual limit.
# Short of that, food or insulin that nobody logged is the likelier story.
_CERTAIN_PAST_MG_DL = 150
_LEEWAY_PER_MG_DL = 0.6
# Makes a limit that must hold on one side of a threshold irrelevant just across it.
_STEEP = 10
# A low is likelier the further under 70 a quantile is.
_MG_DL_PER_LOGIT = {"lower": 16, "value": 8, "upper": 8}


def _buffer(values: np.typing.ArrayLike) -> Tensor:
    return nn.Buffer(torch.tensor(np.asarray(values), dtype=torch.float32))


def _least(columns: Tensor) -> Tensor:
    return torch.amin(columns, 1, keepdim=True)


class SafetyLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        minutes = np.array(PATH_MINUTES, np.float64)
        self.person = nn.Module()
        for name, values in model.constants_of(Therapy())._asdict().items():
            setattr(self.person, name, _buffer(values))
        self.to_slots = _buffer(model.blocks_to_slots())
        corners = np.eye(len(CORNER_MINUTES))
        later = minutes[_HANDOVER:]
        lines = [np.interp(later, CORNER_MINUTES, corner) for corner in corners]
        self.between_corners = _buffer(np.column_stack(lines))
        self.drained = _buffer(model.drained_by(later))
        self.share_of_handover = _buffer(minutes[:_HANDOVER] / model.HANDOVER_MINUTES)
        self.share_of_soon = _buffer(np.minimum(minutes[:_HORIZONS] / 30, 1))
        self.past_soon = _buffer(np.maximum(minutes[:_HORIZONS] - 30, 0))
        self.share_of_fall = _buffer((1 - np.cos(np.pi * minutes / minutes[-1])) / 2)
        # Food on board may still lift glucose for a while before it falls.
        self.room_to_rise = _buffer(100 * np.sin(np.pi * minutes / minutes[-1]))
        # The band of a forecast that is held to physiology. Only a fall has a narrow side,
        # which is below it, since an overdose may yet be met by food.
        self.narrow_side = _buffer(np.interp(HORIZON_MINUTES, (0, 30, 120), (0, 10, 20)))
        self.wide_side = _buffer(np.interp(HORIZON_MINUTES, (0, 30, 120), (5, 35, 90)))

    def forward(
        self, inputs: dict[str, Tensor], clock: Tensor, learnt: dict[str, Tensor]
    ) -> dict[str, Tensor]:
        """`learnt` is the network's own `value`, `lower`, `upper` and `low_logit`."""
        person = Constants(*(getattr(self.person, name) for name in Constants._fields))
        glucose = inputs["glucose"]
        latest = glucose[:, -1:]
        given = model.treatments(_TORCH, person, inputs, clock, self.to_slots)
        eventual = model.eventual_mg_dl(_TORCH, person, given, glucose)
        above_limits = eventual - person.lowest_usual
        # The warning is on at 0 and under.
        margin = _least(above_limits + model.awaited_meal_mg_dl(_TORCH, person, given))
        unless_warned = torch.relu(margin) * _STEEP

        fall, rise = model.effects(_TORCH, person, given, clock)
        path = self._path(glucose, learnt["value"], rise - fall)
        # The warning's more cautious sensitivity finds a low, so the path must not deny it.
        warned = latest - torch.relu(latest - _CLEARLY_LOW_MG_DL) * self.share_of_fall
        path = torch.minimum(path, warned + self.room_to_rise + unless_warned)
        floor = latest - torch.relu(latest - _SENSOR_FLOOR_MG_DL)
        path = torch.clamp(torch.maximum(path, floor), *VALID_MG_DL)

        near = path[:, :_HORIZONS]
        below_limit = person.highest_usual - eventual[:, :1]
        # A rate is too often wrong to overrule the network by itself.
        by_boluses = above_limits + model.extra_basal_mg_dl(_TORCH, person, given)
        band = self._held_to_physiology(
            learnt, near, _least(by_boluses + person.unlogged_food), below_limit
        )
        band["lower"] = torch.minimum(band["lower"], near + unless_warned)
        low_logit = self._no_less_than_the_band_says(learnt["low_logit"], band)
        band["lower"] = torch.minimum(band["lower"], self._reaching_a_low(latest, low_logit))
        chance = torch.sigmoid(low_logit)
        return {name: torch.clamp(x, *VALID_MG_DL) for name, x in band.items()} | {
            "low_probability": chance,
            # The input contract names it, and a file cannot give one tensor two names.
            "low_warning_score": chance * 1,
            "if_nothing_eaten": path,
            "insulin_warning_score": torch.sigmoid(margin / -50),
        }

    def _path(self, glucose: Tensor, expected: Tensor, net_rise: Tensor) -> Tensor:
        latest = glucose[:, -1:]
        # The network expects a low to be treated, so near one only a rise that has begun goes on.
        begun = torch.relu(latest - glucose[:, -1 - _HANDOVER : -_HANDOVER])
        unaided = latest + (begun + torch.relu(latest - LOW_MG_DL)) * self.share_of_handover
        start = torch.minimum(expected[:, :_HANDOVER], unaided)
        net_rise = linear(net_rise, self.between_corners)
        return torch.cat([start, model.path_from(_TORCH, start[:, -1:], net_rise, self.drained)], 1)

    def _held_to_physiology(
        self, learnt: dict[str, Tensor], path: Tensor, above_lowest: Tensor, below_highest: Tensor
    ) -> dict[str, Tensor]:
        """The network has seen too few accidents to know how far one moves glucose."""
        most = path + torch.relu(above_lowest + _CERTAIN_PAST_MG_DL) * _LEEWAY_PER_MG_DL
        least = path - torch.relu(below_highest + _CERTAIN_PAST_MG_DL) * _LEEWAY_PER_MG_DL
        value = torch.minimum(torch.maximum(learnt["value"], least), most)
        lower = torch.maximum(learnt["lower"], least - self.wide_side)
        upper = torch.maximum(learnt["upper"], least + self.wide_side)
        lower = torch.minimum(lower, most - self.narrow_side)
        upper = torch.minimum(upper, most + self.wide_side)
        return {
            "value": value,
            # Clipped around the value, the quantiles cannot cross.
            "lower": torch.minimum(lower, value - _NARROWEST_HALF_BAND_MG_DL),
            "upper": torch.maximum(upper, value + _NARROWEST_HALF_BAND_MG_DL),
        }

    def _no_less_than_the_band_says(self, low_logit: Tensor, band: dict[str, Tensor]) -> Tensor:
        for name, chance in LEAST_CHANCES.items():
            under = LOW_MG_DL - _least(band[name][:, :SOON])
            beyond = torch.minimum(under / _MG_DL_PER_LOGIT[name], under)
            low_logit = torch.maximum(low_logit, beyond + math.log(chance / (1 - chance)))
        return low_logit

    def _reaching_a_low(self, latest: Tensor, low_logit: Tensor) -> Tensor:
        """While a low is likely enough to warn of, the band's foot must touch one."""
        foot = latest - (latest - (LOW_MG_DL - 1)) * self.share_of_soon + self.past_soon
        return foot + torch.relu(WARNING_LOGIT - low_logit) * _STEEP**2
