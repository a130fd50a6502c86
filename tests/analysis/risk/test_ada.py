import pytest

from glycast.analysis.risk.ada import ada_test
from glycast.domain.risk import Answers, Sex


@pytest.mark.parametrize(
    ("answers", "score"),
    [
        (Answers(39, Sex.FEMALE, 24.9, False, False), 0),
        (Answers(40, Sex.MALE, 25, True, False), 4),
        (Answers(50, Sex.FEMALE, 30, False, True), 5),
        (Answers(60, Sex.FEMALE, 40, True, True, None, True, physically_active=False), 10),
        (Answers(30, Sex.FEMALE, 20, False, False, vigorous_min_week=70, moderate_min_week=0), 1),
        (Answers(30, Sex.FEMALE, 20, False, False, vigorous_min_week=75, moderate_min_week=0), 0),
    ],
)
def test_points(answers, score):
    assert (ada_test(answers).score, ada_test(answers).at_risk) == (score, score >= 5)
