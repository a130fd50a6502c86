"""Fitting the risk model to a survey, and measuring it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from glycast.analysis.risk.model import Floats, RiskModel, conditional, sigmoid
from glycast.analysis.risk.terms import terms_of
from glycast.domain.errors import InvalidInputError
from glycast.domain.risk import Respondent

_FEWEST_CASES = 100
_RIDGE = 2.0
_NEWTON_STEPS = 12
_SOURCE = (
    "Fitted on {people:,} adults without a diagnosis of diabetes in the National Health and "
    "Nutrition Examination Survey, {first} to {last} (National Center for Health Statistics, US "
    "CDC; public domain)."
)


def fit(survey: Sequence[Respondent]) -> RiskModel:
    people = [person for person in survey if not person.diagnosed]
    positive = np.array([person.tests_positive for person in people])
    if positive.sum() < _FEWEST_CASES:
        raise InvalidInputError(f"the survey needs {_FEWEST_CASES} undiagnosed cases or more")
    terms = terms_of([person.answers for person in people])
    lowest, highest = np.nanquantile(terms, [0.002, 0.998], axis=0)
    terms = np.clip(terms, lowest, highest)
    means, sds = np.nanmean(terms, axis=0), np.nanstd(terms, axis=0)
    terms = (terms - means) / sds
    given = ~np.isnan(terms)
    correlations = np.cov(terms[given.all(axis=1)].T)
    for pattern in np.unique(given, axis=0):
        rows = (given == pattern).all(axis=1)
        guessing, _ = conditional(correlations, pattern)
        terms[np.ix_(rows, ~pattern)] = terms[np.ix_(rows, pattern)] @ guessing.T
    cycles = np.array([person.cycle for person in people])
    weights = _calibrated(terms, positive, is_latest=cycles == max(cycles))
    source = _SOURCE.format(people=len(people), first=min(cycles)[:4], last=max(cycles)[-4:])
    return RiskModel(
        *(float(weights[0]), weights[1:], means, sds, correlations, lowest, highest),
        prevalence=float(positive.mean()),
        source=source,
    )


def _calibrated(terms: Floats, positive: NDArray[np.bool_], is_latest: NDArray[np.bool_]) -> Floats:
    """A fit is too sure of itself in later years. The latest cycle shows by how much."""
    weights = logistic_regression(terms, positive, _RIDGE)
    if min(positive[is_latest].sum(), positive[~is_latest].sum()) < _FEWEST_CASES:
        return weights
    earlier = logistic_regression(terms[~is_latest], positive[~is_latest], _RIDGE)
    weights[1:] *= logistic_regression(terms[is_latest] @ earlier[1:], positive[is_latest])[1]
    for _ in range(_NEWTON_STEPS):
        chances = sigmoid(weights[0] + terms @ weights[1:])
        weights[0] += (positive - chances).sum() / (chances * (1 - chances)).sum()
    return weights


def logistic_regression(terms: Floats, positive: NDArray[np.bool_], ridge: float = 0) -> Floats:
    """The intercept, then a weight for each column."""
    design = np.column_stack([np.ones(len(terms)), terms])
    weights, penalty = np.zeros(design.shape[1]), np.diag([0] + [ridge] * (design.shape[1] - 1))
    for _ in range(_NEWTON_STEPS):
        chances = sigmoid(design @ weights)
        curvature = design.T * (chances * (1 - chances)) @ design + penalty
        weights += np.linalg.solve(curvature, design.T @ (positive - chances) - penalty @ weights)
    return weights
