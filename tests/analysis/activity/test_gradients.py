import numpy as np
import pytest

from glycast.analysis.activity.gradients import Hypothesis, Method, Threshold, analyse, gradient
from glycast.analysis.activity.windows import Statistic, Windows
from tests.support.movements import active_days, windows_of

NAN = np.nan


def matrices(activity, glucose, **method):
    series = [
        {s: np.array(values, float, ndmin=2) for s in Statistic} for values in (activity, glucose)
    ]
    found = analyse(Windows(20, *series, None, 0, None), Method(**method))
    return [found.outcomes[hypothesis].confusion for hypothesis in Hypothesis]


def test_the_published_gradient():
    assert gradient(np.array([7.0, 6.5]), 20)[1] == pytest.approx(-0.025)


@pytest.mark.parametrize(
    ("activity", "glucose", "h1", "h2"),
    [
        ([0, 9, 0], [7.0, 6.5, 5.8], (1, 0, 0, 0), (0, 0, 0, 0)),
        ([9, 0, 9], [7.0, 6.5, 5.8], (0, 0, 1, 0), (0, 0, 0, 0)),
        ([0, 9, 0], [7.0, 6.5, 6.4], (0, 1, 0, 0), (0, 0, 0, 0)),
        ([9, 0, 9], [7.0, 6.5, 6.4], (0, 0, 0, 1), (0, 0, 0, 0)),
        # Slowing is enough for H2.
        ([0, 9, 0], [6.0, 7.0, 7.5], (0, 0, 0, 0), (1, 0, 0, 0)),
        # A tie, whatever its rounding, is a response in H1 only.
        ([0, 9, 0], [0.3, 0.2, 0.1], (1, 0, 0, 0), (0, 0, 0, 0)),
        ([0, 9, 0], [0.1, 0.2, 0.3], (0, 0, 0, 0), (0, 1, 0, 0)),
        ([0, 9, 0], [6.0, 6.0, 5.0], (0, 0, 0, 0), (0, 0, 0, 0)),
        # Equal to the mean is standard.
        ([0, 5, 10], [7.0, 6.5, 5.8], (0, 0, 1, 0), (0, 0, 0, 0)),
        # Neither a gap nor a night is bridged.
        ([0, 9, NAN, 0], [7.0, 6.5, 6.0, 5.0], (0, 0, 0, 0), (0, 0, 0, 0)),
        ([[0, 9], [0, 1]], [[7.0, 6.5], [5.8, 5.0]], (0, 0, 0, 0), (0, 0, 0, 0)),
    ],
)
def test_an_event_falls_in_its_cell(activity, glucose, h1, h2):
    assert matrices(activity, glucose) == [h1, h2]


def test_the_level_can_set_the_threshold_instead_of_the_gradient():
    # The second window rose more than the others did, but is still under the mean level.
    case = [0, 5, 6, 7, 8], [7.0, 6.5, 5.8, 5.8, 5.8]
    assert matrices(*case)[0] == (1, 0, 0, 1)
    assert matrices(*case, threshold=Threshold.LEVEL)[0] == (0, 1, 1, 0)


def test_a_planted_effect_is_found_and_shuffling_removes_it():
    windows, *_ = windows_of(*active_days(14, fall_mg_dl=12), days=14)
    for outcome in analyse(windows, Method()).outcomes.values():
        assert outcome.confusion.scores.mcc > 0.2
        assert abs(outcome.shuffled.mcc) < 0.08
        assert outcome.p_value == 1 / 200


def test_without_an_effect_the_scores_are_those_of_chance():
    windows, *_ = windows_of(*active_days(30, fall_mg_dl=0), days=30)
    for outcome in analyse(windows, Method()).outcomes.values():
        assert outcome.confusion.scores.accuracy == pytest.approx(outcome.shuffled.accuracy, abs=4)
        assert outcome.p_value > 0.05
