"""Windows as the network learns from them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from glycast.models.forecast.features import FeatureLayer, Features
from glycast.models.forecast.network import TYPICAL_CHANGE_MG_DL
from glycast.models.forecast.usual_day import UsualDays
from glycast.models.forecast.windows import Windows


class Examples(NamedTuple):
    """`change` is in typical changes."""

    features: Features
    change: Tensor
    change_known: Tensor
    went_low: Tensor
    low_known: Tensor

    def take(self, rows: Tensor) -> "Examples":
        followed = (column.index_select(0, rows) for column in self[1:])
        return Examples(self.features.take(rows), *followed)


def to_examples(windows: Windows, usual_days: UsualDays) -> Examples:
    features = FeatureLayer()({name: torch.from_numpy(x) for name, x in windows.inputs.items()})
    features = features._replace(
        usual=torch.from_numpy(usual_days.known_at(windows.times)),
        latest_mg_dl=features.latest_mg_dl.clone(),
    )
    change = (torch.from_numpy(windows.future) - features.latest_mg_dl) / TYPICAL_CHANGE_MG_DL
    low = torch.from_numpy(windows.went_low)[:, None]
    return Examples(features, change.nan_to_num(), ~change.isnan(), low.nan_to_num(), ~low.isnan())


def join(parts: Sequence[Examples]) -> Examples:
    features, *followed = zip(*parts, strict=True)
    joined = Features(*map(torch.cat, zip(*features, strict=True)))
    return Examples(joined, *map(torch.cat, followed))
