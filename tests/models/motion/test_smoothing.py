from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glycast.models.motion import smoothing
from glycast.models.motion.inputs import CLASSES


def windows(*runs):
    """Each run is a count, and the probabilities of the first classes."""
    rows = [np.pad(chances, (0, len(CLASSES) - len(chances))) for _, chances in runs]
    return np.repeat(rows, [count for count, _ in runs], axis=0)


def test_one_odd_window_is_smoothed_away_and_a_real_change_is_kept():
    chances = windows((9, [1, 0]), (1, [0, 1]), (9, [1, 0]), (5, [0, 1]))
    assert smoothing.label_windows(chances).tolist() == [0] * 19 + [1] * 5


def test_an_unsure_stretch_is_unknown():
    assert set(smoothing.label_windows(windows((9, [0.35, 0.33, 0.32])))) == {smoothing.UNKNOWN}


@pytest.mark.slow
@given(st.integers(0, 999))
def test_the_path_is_the_likeliest_of_all(seed):
    evidence = np.random.default_rng(seed).normal(0, 5, (5, 3))

    def score(path):
        changes = np.count_nonzero(np.diff(path))
        return evidence[range(5), path].sum() + changes * np.log(smoothing.CHANCE_OF_CHANGE)

    assert tuple(smoothing._likeliest_path(evidence)) == max(product(range(3), repeat=5), key=score)
