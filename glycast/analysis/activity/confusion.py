"""A confusion matrix and its metrics."""

import math
from typing import NamedTuple


class Scores(NamedTuple):
    """The first four in percent. None where a denominator is zero."""

    accuracy: float | None
    precision: float | None
    sensitivity: float | None
    specificity: float | None
    f1: float | None
    mcc: float | None


class Confusion(NamedTuple):
    """Positive is non-standard activity, and true is a response to it or none without it."""

    tp: int
    fp: int
    fn: int
    tn: int

    @property
    def correct(self) -> int:
        return self.tp + self.tn

    @property
    def incorrect(self) -> int:
        return self.fp + self.fn

    @property
    def scores(self) -> Scores:
        tp, fp, fn, tn = self
        margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
        return Scores(
            accuracy=_ratio(100 * self.correct, sum(self)),
            precision=_ratio(100 * tp, tp + fp),
            sensitivity=_ratio(100 * tp, tp + fn),
            specificity=_ratio(100 * tn, tn + fp),
            f1=_ratio(2 * tp, 2 * tp + fp + fn),
            mcc=_ratio(tp * tn - fp * fn, math.sqrt(margins)),
        )


def mean_scores(rows: list[Scores]) -> Scores:
    """Unweighted, each over the rows that have it."""
    known = ([row[n] for row in rows if row[n] is not None] for n in range(len(Scores._fields)))
    return Scores._make(_ratio(math.fsum(values), len(values)) for values in known)  # type: ignore[arg-type]


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
