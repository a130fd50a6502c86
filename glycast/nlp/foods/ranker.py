"""A small learnt network that says how well a name fits the words of a log."""

import json
from collections.abc import Sequence
from functools import cache
from math import log, log1p
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.nlp.foods.book import linked_names
from glycast.nlp.foods.data_files import DATA
from glycast.nlp.foods.food import Food, Role
from glycast.nlp.foods.lexicon import Lexicon
from glycast.nlp.foods.names import Name, Origin, Place
from glycast.nlp.foods.query import Query
from glycast.nlp.foods.vocabulary import Sense, vocabulary

WEIGHTS = DATA / "ranker.json"
_SENSES = (None, Sense.USUAL, Sense.MARKED, Sense.UNUSUAL, Sense.DESCRIBING, Sense.MAKER)
_SENSE_INDEX = {sense: position for position, sense in enumerate(_SENSES)}
_ROLE_INDEX = {role: position for position, role in enumerate(Role)}

Matrix = NDArray[np.float32]


class Fit(NamedTuple):
    score: float
    # The chance that the food meant has about this one's carbs.
    confidence: float


def features(
    query: Query, names: Sequence[Name], foods: Sequence[Food], lexicons: Sequence[Lexicon]
) -> list[list[float]]:
    """Counts and flags alone, never a word, so that what is learnt holds in every language."""
    rarities = [
        1 / log(2 + sum(lexicon.frequency(term) for lexicon in lexicons for term in said.readings))
        for said in query.said
    ]
    shares = [_share_explained(query, name, rarities) for name in names]
    carbs = [log1p(food.per_100_g.carbs_g) for food in foods]
    # Among names that fit alike, one whose carbs are typical of them is the safer.
    typical = median(c for c, share in zip(carbs, shares, strict=True) if share == max(shares))
    is_only_reading = len({name.food for name in names}) == 1
    return [
        [*_own(query, name, food), share, max(shares) - share, abs(c - typical), is_only_reading]
        for name, food, share, c in zip(names, foods, shares, carbs, strict=True)
    ]


def _share_explained(query: Query, name: Name, rarities: Sequence[float]) -> float:
    """Of the terms that name a food or change its carbs, the rarer counting for more."""
    explained = name.related.union(name.terms)
    telling = [
        (rarity, not explained.isdisjoint(said.readings))
        for said, rarity in zip(query.said, rarities, strict=True)
        if said.sense in (None, Sense.MARKED) and said.readings
    ]
    return sum(r for r, is_explained in telling if is_explained) / (sum(r for r, _ in telling) or 1)


def _own(query: Query, name: Name, food: Food) -> list[float]:
    words = vocabulary(query.locale.language)
    matched, related, missing = ([0.0] * len(_SENSES) for _ in range(3))
    mentioned = set(query.makers)
    in_order, quality, joined_missing, unknown = [], 1.0, 0, 0
    for said in query.said:
        sense = _SENSE_INDEX[said.sense]
        if shared := [term for term in said.readings if term in name.terms]:
            matched[sense] += 1
            quality = min(quality, max(said.readings[term] for term in shared))
            mentioned.update(shared)
            in_order.append(shared[0])
        elif not name.related.isdisjoint(said.readings):
            related[sense] += 1
        elif said.sense is None and not said.readings:
            unknown += 1
        elif said.sense is None and said.is_joined:
            joined_missing += 1
        elif words.matters(said.text, food.group.name):
            missing[sense] += 1
        else:
            missing[_SENSE_INDEX[Sense.DESCRIBING]] += 1
    senses = vocabulary(name.language).senses
    unsaid_nouns, unsaid_others = [0.0] * len(Place), [0.0] * len(_SENSES)
    head = query.head.readings if query.head else {}
    head_place = [0.0] * len(Place)
    for place, terms in name.slots:
        if mentioned.isdisjoint(terms):
            if sense := _SENSE_INDEX.get(senses.get(terms[0]), 0):
                unsaid_others[sense] += 1
            else:
                unsaid_nouns[place] += 1
        elif any(term in head for term in terms):
            head_place[place] = 1
    is_all_said = not any(unsaid_nouns) and not any(unsaid_others)
    regions = query.locale.regions
    is_book = name.origin is Origin.BOOK
    said_terms = {said.text for said in query.said}
    role = [0.0] * len(Role)
    role[_ROLE_INDEX[food.group.role]] = 1
    return [
        *matched,
        *related,
        *missing,
        *unsaid_nouns,
        *unsaid_others[1:],
        *head_place,
        *role,
        *(name.origin is origin for origin in Origin),
        quality,
        joined_missing,
        unknown,
        not name.related.isdisjoint(head),
        is_all_said,
        is_all_said and len(in_order) == len(query.said),
        is_all_said and tuple(in_order) == name.terms,
        len(query.makers.intersection(name.terms)),
        len(name.absent & said_terms),
        len(name.absent & query.denied),
        len(name.absent - query.denied) > 0,
        len(query.denied.intersection(name.terms) - said_terms),
        name.is_generic,
        name.is_first,
        name.is_joined,
        query.is_joined,
        name.language == query.locale.language,
        name.region is not None and name.region in regions,
        name.region == regions[0],
        name.region is not None and name.region not in regions,
        query.locale.is_american,
        query.locale.is_american and is_book,
        name.food in linked_names(),
        bool(food.portions),
        food.group.name == "baby food",
        food.group.comes_in_flavours,
        log1p(food.per_100_g.carbs_g) / 4,
        log1p(len(food.other_names)),
    ]


@cache
def _layers() -> list[tuple[Matrix, Matrix]]:
    stored = json.loads(WEIGHTS.read_text(encoding="utf-8"))["layers"]
    return [(np.array(w, np.float32), np.array(b, np.float32)) for w, b in stored]


def fits(rows: Sequence[Sequence[float]]) -> list[Fit]:
    *hidden, (last_weights, last_bias) = _layers()
    values = np.array(rows, np.float32)
    for weights, bias in hidden:
        values = np.maximum(values @ weights + bias, 0)
    scores, logits = (values @ last_weights + last_bias).T
    chances = 1 / (1 + np.exp(-np.clip(logits, -20, 20)))
    return list(map(Fit, scores.tolist(), chances.tolist()))
