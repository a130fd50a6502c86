"""One hypothesis over many people: mean scores, and the tests of right against wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glycast.analysis.activity.confusion import Confusion, Scores, mean_scores
from glycast.analysis.activity.gradients import Outcome

# Beyond this the exact distributions take long, and the normal one is as good.
_MOST_FOR_AN_EXACT_TEST = 50


class RankTest(NamedTuple):
    """Two-sided. `rank_biserial` is 1 when the first series wins every comparison."""

    statistic: float
    p_value: float
    rank_biserial: float


class Spread(NamedTuple):
    mean: float
    sd: float | None


@dataclass(frozen=True, slots=True)
class Summary:
    people: int
    # Over the rows, of which each person has one for each length of window.
    scores: Scores
    shuffled: Scores
    counts: dict[str, Spread]
    # Each person's correct against their incorrect events, pooled over the lengths of window.
    wilcoxon: RankTest | None
    mann_whitney: RankTest | None
    # Each person's MCC against their own with shuffled days. Imbalanced classes cannot pass this.
    against_chance: RankTest | None


def summarise(people: Sequence[Sequence[Outcome]]) -> Summary:
    people = [rows for person in people if (rows := [row for row in person if any(row.confusion)])]
    rows = [row for person in people for row in person]
    correct = [sum(row.confusion.correct for row in person) for person in people]
    incorrect = [sum(row.confusion.incorrect for row in person) for person in people]
    cells = zip(Confusion._fields, zip(*(row.confusion for row in rows), strict=True), strict=False)
    return Summary(
        people=len(people),
        scores=mean_scores([row.confusion.scores for row in rows]),
        shuffled=mean_scores([row.shuffled for row in rows]),
        counts={name: _spread(values) for name, values in cells},
        wilcoxon=wilcoxon(np.subtract(correct, incorrect).tolist()),
        mann_whitney=mann_whitney(correct, incorrect),
        against_chance=wilcoxon([_gain_over_chance(person) for person in people]),
    )


def wilcoxon(differences: Sequence[float]) -> RankTest | None:
    signed = np.array([difference for difference in differences if difference])
    if not len(signed):
        return None
    from scipy import stats

    ranks, test = (
        stats.rankdata(np.abs(signed)),
        stats.wilcoxon(signed, method=_method(signed.size)),
    )
    rank_biserial = ranks @ np.sign(signed) / ranks.sum()
    return RankTest(float(test.statistic), float(test.pvalue), float(rank_biserial))


def mann_whitney(first: Sequence[float], second: Sequence[float]) -> RankTest | None:
    if not (first and second):
        return None
    from scipy import stats

    u, p_value = map(float, stats.mannwhitneyu(first, second, method=_method(len(first))))
    return RankTest(u, p_value, 2 * u / (len(first) * len(second)) - 1)


def _method(people: int) -> str:
    return "exact" if people <= _MOST_FOR_AN_EXACT_TEST else "asymptotic"


def _spread(values: Sequence[int]) -> Spread:
    return Spread(float(np.mean(values)), float(np.std(values, ddof=1)) if values[1:] else None)


def _gain_over_chance(rows: Sequence[Outcome]) -> float:
    pairs = ((row.confusion.scores.mcc, row.shuffled.mcc) for row in rows)
    gains = [real - chance for real, chance in pairs if real is not None and chance is not None]
    return float(np.mean(gains)) if gains else 0.0
