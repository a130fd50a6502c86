"""Active Sense's four steps: outliers, min-max scaling, a Butterworth filter and PCA.

They are layers of the network, so that a phone gets them with the file.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from glycast.models.motion.body_frame import CHANNELS
from glycast.models.motion.inputs import HZ, WINDOW_SAMPLES

OUTLIER_Z = 3
_FILTER_ORDER = 3
_CUTOFF_HZ = HZ / 4
_LEAST_EIGENVALUE = 1.0
_LEAST_VARIANCE_SHARE = 0.1


@dataclass(frozen=True)
class Recipe:
    """The method's two lossy steps. A jogger's strides are outliers, and so both are off."""

    replace_outliers: bool = False
    prune_components: bool = False


class Preprocessing(nn.Module):
    mean: Tensor
    outlier_distance: Tensor
    lowest: Tensor
    extent: Tensor
    low_pass: Tensor
    centre: Tensor
    components: Tensor

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        for name in ("mean", "outlier_distance", "lowest", "extent", "centre"):
            self.register_buffer(name, torch.zeros(1, CHANNELS))
        self.register_buffer("low_pass", torch.zeros(WINDOW_SAMPLES, WINDOW_SAMPLES))
        self.register_buffer("components", torch.zeros(CHANNELS, CHANNELS))

    def fit(self, channels: list[Tensor]) -> None:
        """On training windows only."""
        from scipy.signal import butter, filtfilt

        # Filtering is linear, so filtering each unit impulse gives it as one matrix.
        coefficients = butter(_FILTER_ORDER, _CUTOFF_HZ, fs=HZ)
        responses = filtfilt(*coefficients, np.eye(WINDOW_SAMPLES), axis=0, padtype="even")
        self.low_pass = torch.tensor(np.ascontiguousarray(responses.round(8)), dtype=torch.float32)
        rows = _as_rows(channels)
        self.mean, self.outlier_distance = rows.mean(0)[None], OUTLIER_Z * rows.std(0)[None]
        rows = _as_rows(self._cleaned(channels))
        self.lowest, self.extent = rows.amin(0)[None], (rows.amax(0) - rows.amin(0))[None]
        rows = self._smoothed(channels)
        self.centre = rows.mean(0)[None]
        self.components = principal_components(rows, self.recipe.prune_components)

    def forward(self, channels: list[Tensor]) -> Tensor:
        """A row for each sample of each window."""
        return nn.functional.linear(self._smoothed(channels) - self.centre, self.components)

    def _cleaned(self, channels: list[Tensor]) -> list[Tensor]:
        if not self.recipe.replace_outliers:
            return channels
        cleaned = []
        for n, channel in enumerate(channels):
            mean, distance = self.mean[:, n : n + 1], self.outlier_distance[:, n : n + 1]
            is_kept = torch.clamp((distance - torch.abs(channel - mean)) * 1e4, 0, 1)
            cleaned.append(mean + (channel - mean) * is_kept)
        return cleaned

    def _smoothed(self, channels: list[Tensor]) -> Tensor:
        # Scaling and filtering commute, and scaling last takes one operator for all channels.
        filtered = [nn.functional.linear(x, self.low_pass) for x in self._cleaned(channels)]
        return (_as_rows(filtered) - self.lowest) / self.extent


def principal_components(rows: Tensor, prune: bool) -> Tensor:
    """Of the correlation matrix, largest first and scaled to unit variance. A pruned one is 0."""
    values, vectors = torch.linalg.eigh(torch.corrcoef(rows.double().T))
    values, vectors = values.flip(0), vectors.flip(1)
    components: Tensor = vectors.T / values.clamp(min=1e-6).sqrt()[:, None] / rows.std(0)
    if prune:
        is_kept = (values > _LEAST_EIGENVALUE) & (values / values.sum() > _LEAST_VARIANCE_SHARE)
        is_kept[0] = True
        components *= is_kept[:, None]
    return components.float().contiguous()


def _as_rows(channels: list[Tensor]) -> Tensor:
    return torch.cat([channel.reshape(-1, 1) for channel in channels], 1)
