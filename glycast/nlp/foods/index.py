"""Ranking names against the terms of a log."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.nlp.foods.food import Food
from glycast.nlp.foods.portions import PACKAGES, packages_of
from glycast.nlp.foods.rule_names import Name
from glycast.nlp.foods.rule_vocabulary import BROADER, MAKERS, UNUSUAL, VAGUE, is_describing

_RELATED_CREDIT = 0.7
_BROADER_CREDIT = 0.6
_HEAD_BONUS = 0.8
_PACKAGE_BONUS = 0.7
_CONTRADICTION_COST = 1.5
# Names that score this close to the best fit the words equally well.
_TIE = 0.12


class Query(NamedTuple):
    terms: tuple[str, ...]
    # The term that says what the food is: "milk" in "chocolate milk".
    head: str
    denied: tuple[str, ...] = ()
    # A food that comes in the measure said is the likelier one: a tube of yogurt, a can of tea.
    measure: str | None = None


class Match(NamedTuple):
    name: Name
    score: float
    # The cost of what the name says and the log does not.
    unsaid: float

    @property
    def food(self) -> Food:
        return self.name.food


class _Postings(NamedTuple):
    names: NDArray[np.intp]
    credit: NDArray[np.float64]
    refund: NDArray[np.float64]
    is_head: NDArray[np.bool_]


def _weight(term: str, query: Query) -> float:
    # Baby food is far thinner than the dish that it is named after.
    if term in (query.head, "babyfood"):
        return 3.0
    if term in MAKERS:
        return 0.25
    if term in VAGUE:
        return 0.3
    if term in UNUSUAL:
        return 2.2
    return 1.2 if is_describing(term) else 1.8


class NameIndex:
    def __init__(self, names: Iterable[Name]) -> None:
        self._names = list(names)
        self._costs = np.array([name.cost for name in self._names])
        rows: dict[str, list[tuple[int, float, float, bool]]] = defaultdict(list)
        self._absent: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(self._names):
            for term, refund in name.refunds.items():
                rows[term].append((position, 1.0, refund, term in name.heads))
            for term in name.related - name.refunds.keys():
                rows[term].append(
                    (
                        position,
                        1.0 if term in name.kinds else _RELATED_CREDIT,
                        0.0,
                        term in name.kinds,
                    )
                )
            for term in name.absent - name.refunds.keys():
                self._absent[term].append(position)
        packages = [packages_of(name.food) for name in self._names]
        self._sold_in = {kind: np.array([kind in own for own in packages]) for kind in PACKAGES}
        self._postings = {
            term: _Postings(*map(np.array, zip(*found, strict=True)))
            for term, found in rows.items()
        }
        self.frequency = {term: len(found) for term, found in rows.items()}

    def ranked(self, query: Query, limit: int) -> list[Match]:
        if query.head not in self._postings:
            return []
        unsaid = self._costs.copy()
        credit = np.zeros_like(unsaid)
        for term in dict.fromkeys(query.terms):
            credit[self._absent.get(term, [])] -= _CONTRADICTION_COST
            if found := self._postings.get(term):
                credit[found.names] += _weight(term, query) * found.credit
                unsaid[found.names] -= found.refund
        for kind in {BROADER.get(term) for term in query.terms if term != query.head} - {
            *query.terms
        }:
            if found := self._postings.get(kind or ""):
                credit[found.names] += _BROADER_CREDIT * found.credit
                unsaid[found.names] -= found.refund
        for term in query.denied:
            credit[self._absent.get(term, [])] += 0.5
            if term not in query.terms and (found := self._postings.get(term)):
                credit[found.names[found.credit == 1]] -= _CONTRADICTION_COST
        if query.measure in self._sold_in:
            credit += _PACKAGE_BONUS * self._sold_in[query.measure]
        head = self._postings[query.head]
        scores = (credit - unsaid)[head.names] + _HEAD_BONUS * head.is_head
        return [
            Match(self._names[head.names[i]], float(scores[i]), float(unsaid[head.names[i]]))
            for i in np.argsort(-scores, kind="stable")[:limit]
        ]

    def best(self, query: Query) -> Match | None:
        """Of the names that fit equally well, the one whose carbs lie in the middle."""
        matches = self.ranked(query, 15)
        tied = [match for match in matches if match.score > matches[0].score - _TIE]
        if not tied:
            return None
        carbs = [match.food.per_100_g.carbs_g for match in tied]
        return min(tied, key=lambda m: round(sum(abs(m.food.per_100_g.carbs_g - c) for c in carbs)))
