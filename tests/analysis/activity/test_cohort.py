import pytest

from glycast.analysis.activity.cohort import mann_whitney, summarise, wilcoxon
from glycast.analysis.activity.confusion import Confusion
from glycast.analysis.activity.gradients import Outcome


def outcome(*cells, shuffled=(5, 5, 5, 5)):
    return Outcome(Confusion(*cells), Confusion(*shuffled).scores, None)


def test_eight_people_who_are_all_mostly_right_give_the_published_statistics():
    summary = summarise([[outcome(50 + n, 4, n // 2, 20)] * 3 for n in range(8)])
    assert summary.wilcoxon == (0, 0.0078125, 1)
    assert summary.mann_whitney == pytest.approx((64, 2 / 12870, 1))
    assert summary.counts["tp"] == pytest.approx((53.5, (126 / 23) ** 0.5))


def test_imbalance_alone_passes_the_published_tests_but_not_the_one_against_chance():
    independent = [(n, 9 * n, 9 * n, 81 * n) for n in range(1, 9)]
    summary = summarise([[outcome(*cells, shuffled=cells)] for cells in independent])
    assert summary.wilcoxon.p_value < 0.01
    assert summary.against_chance is None


def test_mixed_signs_rank_by_size():
    # The ranks are +1, -2, +3 and +4; 3 of the 16 sign patterns have a sum of 2 or less.
    assert wilcoxon([1, -2, 3, 4, 0]) == pytest.approx((2, 6 / 16, 0.6))
    assert mann_whitney([1, 4], [2, 3]) == (2, 1, 0)


def test_nobody_gives_no_test():
    summary = summarise([[], [outcome(0, 0, 0, 0)]])
    assert (summary.people, summary.wilcoxon, summary.mann_whitney) == (0, None, None)
