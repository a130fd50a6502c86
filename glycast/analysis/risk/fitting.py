"""Fitting the risk model to a survey."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glycast.analysis.risk.model import Floats, RiskModel, conditional, sigmoid, weights_at
from glycast.analysis.risk.terms import terms_of
from glycast.domain.errors import InvalidInputError
from glycast.domain.risk import DIABETES_FASTING_MG_DL, DIABETES_HBA1C_PERCENT, Respondent

_FEWEST_CASES = 100
_RIDGE, _RIDGE_BY_AGE = 30, 200
_NEAR_HBA1C_PERCENT, _NEAR_FASTING_MG_DL = 0.2, 6
_NEWTON_STEPS = 12
_SOURCE = (
    "Fitted on {people:,} adults without a diagnosis of diabetes in the National Health and "
    "Nutrition Examination Survey, {first} to {last} (National Center for Health Statistics, US "
    "CDC; public domain)."
)


def fit(survey: Sequence[Respondent]) -> RiskModel:
    people = [person for person in survey if not person.diagnosed]
    positive = np.array([person.tests_positive for person in people])
    cycles = [person.cycle for person in people]
    is_latest = np.isin(cycles, max(cycles, default=""))
    if min(np.count_nonzero(positive[rows]) for rows in (is_latest, ~is_latest)) < _FEWEST_CASES:
        raise InvalidInputError(
            f"the survey needs {_FEWEST_CASES} undiagnosed cases or more in its latest cycle, "
            "and as many before it"
        )
    terms = terms_of([person.answers for person in people])
    if np.isfinite(terms).all(axis=1).sum() < _FEWEST_CASES:
        raise InvalidInputError(f"the survey needs {_FEWEST_CASES} people with every answer")
    lowest, highest = np.nanquantile(terms, [0.002, 0.998], axis=0)
    terms = np.clip(terms, lowest, highest)
    means, sds = np.nanmean(terms, axis=0), np.nanstd(terms, axis=0)
    terms, correlations = _with_gaps_filled((terms - means) / sds)
    closeness = np.array([_closeness(person) for person in people])
    weights = _weights(terms, closeness)
    weights *= _later_slope(terms, closeness, positive, is_latest)
    return RiskModel(
        *(_intercept(_log_odds(terms, weights), positive), weights[0], weights[1]),
        *(means, sds, correlations, lowest, highest),
        prevalence=float(positive.mean()),
        source=_SOURCE.format(people=len(people), first=min(cycles)[:4], last=max(cycles)[-4:]),
    )


def _with_gaps_filled(terms: Floats) -> tuple[Floats, Floats]:
    """And the correlations by which they were."""
    given = ~np.isnan(terms)
    correlations = np.cov(terms[given.all(axis=1)].T)
    for pattern in np.unique(given, axis=0):
        rows = (given == pattern).all(axis=1)
        guessing, _ = conditional(correlations, pattern)
        terms[np.ix_(rows, ~pattern)] = terms[np.ix_(rows, pattern)] @ guessing.T
    return terms, correlations


def _closeness(person: Respondent) -> Floats:
    """From 0 to 1, and a half at the threshold. Cases are few, and near misses teach as well."""
    by_hba1c = (person.hba1c_percent - DIABETES_HBA1C_PERCENT) / _NEAR_HBA1C_PERCENT
    by_glucose = ((person.fasting_mg_dl or 0) - DIABETES_FASTING_MG_DL) / _NEAR_FASTING_MG_DL
    return sigmoid(np.asarray(max(by_hba1c, by_glucose)))


def _weights(terms: Floats, closeness: Floats) -> Floats:
    """Two rows: the weights at the average age, and what age does to them."""
    count = terms.shape[1]
    design = np.hstack([terms, terms[:, :1] * terms[:, 1:]])
    ridges = np.repeat([_RIDGE, _RIDGE_BY_AGE], [count, count - 1])
    found = logistic_regression(design, closeness, ridges)[1:]
    return np.insert(found, count, 0).reshape(2, count)


def _log_odds(terms: Floats, weights: Floats) -> Floats:
    return np.asarray((terms * weights_at(terms[:, :1], *weights)).sum(axis=1))


def _later_slope(
    terms: Floats, closeness: Floats, positive: NDArray[np.bool_], is_latest: NDArray[np.bool_]
) -> float:
    """A fit is too sure of itself in later years. The latest cycle shows by how much."""
    earlier = _weights(terms[~is_latest], closeness[~is_latest])
    return float(logistic_regression(_log_odds(terms[is_latest], earlier), positive[is_latest])[1])


def _intercept(log_odds: Floats, positive: NDArray[np.bool_]) -> float:
    """The one at which the mean chance is the share of cases."""
    from scipy.optimize import brentq

    return float(brentq(lambda at: np.mean(sigmoid(at + log_odds) - positive), -20, 20))


def logistic_regression(
    terms: Floats, outcome: Floats | NDArray[np.bool_], ridge: ArrayLike = 0
) -> Floats:
    """The intercept, then a weight for each column. An outcome may lie between 0 and 1."""
    design = np.column_stack([np.ones(len(terms)), terms])
    weights = np.zeros(design.shape[1])
    penalty = np.diag(np.append(0, np.broadcast_to(ridge, len(weights) - 1)))
    for _ in range(_NEWTON_STEPS):
        chances = sigmoid(design @ weights)
        curvature = design.T * (chances * (1 - chances)) @ design + penalty
        weights += np.linalg.solve(curvature, design.T @ (outcome - chances) - penalty @ weights)
    return weights
