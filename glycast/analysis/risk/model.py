"""The chance of undiagnosed diabetes: a logistic model that takes any subset of its answers."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.analysis.risk.terms import TERMS, terms_of
from glycast.domain.risk import Answers

Floats = NDArray[np.float64]

MODEL_PATH = Path(__file__).parent / "model.json"
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(9)


class Driver(NamedTuple):
    name: str
    # What these answers multiply the odds by, against the average adult's.
    odds_ratio: float


class Risk(NamedTuple):
    probability: float
    # Strongest first, either way.
    drivers: list[Driver]


@dataclass(frozen=True)
class RiskModel:
    """Every array follows `TERMS`. Weights and correlations are of standardised terms."""

    intercept: float
    weights: Floats
    # What each weight gains for each standard deviation of the term for age.
    by_age: Floats
    means: Floats
    sds: Floats
    correlations: Floats
    # The model says nothing of values beyond those it has seen.
    lowest: Floats
    highest: Floats
    prevalence: float
    source: str

    def assess(self, answers: Answers) -> Risk:
        """An open question is averaged over the answers that similar people gave."""
        terms = np.clip(terms_of([answers])[0], self.lowest, self.highest)
        terms, given = (terms - self.means) / self.sds, ~np.isnan(terms)
        at_age = weights_at(terms[0], self.weights, self.by_age)
        guessing, doubt = conditional(self.correlations, given)
        open_weights = at_age[~given]
        parts = (at_age[given] + open_weights @ guessing) * terms[given]
        spread = np.sqrt(max(open_weights @ doubt @ open_weights, 0))
        chances = sigmoid(self.intercept + parts.sum() + spread * _NODES)
        names = np.array([term.driver for term in TERMS])[given]
        drivers = [Driver(str(n), float(np.exp(parts[names == n].sum()))) for n in np.unique(names)]
        drivers.sort(key=lambda driver: -abs(np.log(driver.odds_ratio)))
        return Risk(float(np.average(chances, weights=_NODE_WEIGHTS)), drivers)

    def to_json(self) -> str:
        fields = {
            name: value if isinstance(value, str) else np.round(value, 6).tolist()
            for name, value in vars(self).items()
        }
        fields["terms"] = [term.name for term in TERMS]
        lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"


@cache
def shipped_model() -> RiskModel:
    fields = json.loads(MODEL_PATH.read_bytes())
    del fields["terms"]
    return RiskModel(**{k: np.array(v) if isinstance(v, list) else v for k, v in fields.items()})  # type: ignore[arg-type]


def weights_at(age_term: Floats, weights: Floats, by_age: Floats) -> Floats:
    """With age a risk factor may fade to nothing, but it never turns into a protection."""
    shifted = weights + age_term * by_age
    return np.where(shifted * weights > 0, shifted, 0)


def conditional(correlations: Floats, given: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """The matrix that guesses the open terms from the given ones, and the covariance left."""
    between = correlations[np.ix_(given, ~given)]
    guessing = np.linalg.solve(correlations[np.ix_(given, given)], between).T.astype(np.float64)
    return guessing, correlations[np.ix_(~given, ~given)] - guessing @ between


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))
