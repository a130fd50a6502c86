import numpy as np
import pytest
import torch

from glycast.models.motion.body_frame import CHANNELS
from glycast.models.motion.preprocessing import Preprocessing, Recipe, principal_components

SECONDS = torch.arange(120) / 20


def fitted(recipe=Recipe()):  # noqa: B008
    channels = list(torch.randn(CHANNELS, 200, 120, generator=torch.Generator().manual_seed(0)))
    preprocessing = Preprocessing(recipe)
    preprocessing.fit(channels)
    return preprocessing, channels


@pytest.mark.parametrize(("hz", "gain"), [(1, 1), (5, 0.5), (9, 0)])
def test_the_filter_is_a_butterworth_at_a_quarter_of_the_rate_run_both_ways(hz, gain):
    wave = torch.sin(2 * np.pi * hz * SECONDS)
    filtered = fitted()[0].low_pass @ wave
    assert filtered[20:100] == pytest.approx(gain * wave[20:100], abs=0.01)


def test_training_data_comes_out_uncorrelated_with_unit_variance():
    preprocessing, channels = fitted()
    assert torch.cov(preprocessing(channels).T) == pytest.approx(torch.eye(CHANNELS), abs=1e-3)


@pytest.mark.parametrize("replaces", [True, False])
def test_an_outlier_becomes_the_mean_only_when_asked(replaces):
    preprocessing, _ = fitted(Recipe(replace_outliers=replaces))
    calm = [mean.repeat(1, 120) for mean in preprocessing.mean[0]]
    spiked = [channel + 4 * (SECONDS == 3) for channel in calm]
    assert torch.allclose(preprocessing(spiked), preprocessing(calm), atol=1e-4) is replaces


def test_pruning_keeps_components_with_an_eigenvalue_over_one_and_a_tenth_of_the_variance():
    sources = torch.randn(5000, 24, generator=torch.Generator().manual_seed(0))
    # Groups of 12, 4 and 2 alike, and 6 alone: eigenvalues near 12, 4, 2 and 1, of 24 in all.
    rows = sources[:, [0] * 12 + [1] * 4 + [2] * 2 + [*range(3, 9)]] + 0.01 * sources.flip(0)
    assert principal_components(rows, prune=True).any(dim=1).tolist() == [True] * 2 + [False] * 22
    assert principal_components(sources, prune=True).any(dim=1).sum() == 1
