import pytest

from glycast.analysis.activity.confusion import Confusion, mean_scores


@pytest.mark.parametrize(
    ("matrix", "percentages", "f1_and_mcc"),
    [
        ((57, 11, 1, 23), (86.96, 83.82, 98.28, 67.65), (0.9048, 0.7247)),
        ((26, 4, 2, 5), (83.78, 86.67, 92.86, 55.56), (0.8966, 0.5303)),
        ((33, 2, 5, 20), (88.33, 94.29, 86.84, 90.91), (0.9041, 0.7600)),
    ],
)
def test_the_published_rows_reproduce_from_their_matrices(matrix, percentages, f1_and_mcc):
    scores = Confusion(*matrix).scores
    assert scores[:4] == pytest.approx(percentages, abs=0.005)
    assert scores[4:] == pytest.approx(f1_and_mcc, abs=0.00005)


def test_a_zero_denominator_gives_none():
    assert Confusion(0, 0, 3, 1).scores == (25, None, 0, 100, 0, None)
    assert Confusion(0, 0, 0, 0).scores == (None,) * 6


def test_means_skip_the_rows_that_lack_a_score():
    means = mean_scores([Confusion(0, 0, 3, 1).scores, Confusion(3, 1, 0, 0).scores])
    assert (means.accuracy, means.precision, means.mcc) == (50, 75, None)
