"""Amounts that come after their food: "(x3)", "weighing 60 g", "make that three", "ate half"."""

from dataclasses import replace

from glycast.nlp.foods.portions import Amount
from glycast.nlp.meal.amounts import completed
from glycast.nlp.meal.links import Link
from glycast.nlp.meal.phrases import Phrase
from glycast.nlp.text.patterns import NUMBER, norm_at, norms


def amended(amount: Amount, phrase: Phrase, is_next: bool) -> Amount:
    """The amount of a serving, given a later phrase that names no food."""
    later, words = phrase.amount, norms(phrase.tokens)
    doc, start = phrase.tokens[0].doc, phrase.tokens[0].i
    nearby = set(norms(doc[max(start - 3, 0) : phrase.tokens[-1].i + 2]))
    if phrase.link is Link.CORRECTION and later.is_stated:
        return _restated(amount, later)
    if NUMBER in words and nearby & {"ate", "drank", "finished", "only", "left"}:
        is_share = (later.count or 1) < 1 and words.count(NUMBER) == 1 and not later.measure
        if is_share:
            eaten = 1 - (later.count or 0) if "left" in nearby else later.count or 1
            measure = amount.measure or (None if amount.is_stated else "serving")
            is_vague = amount.is_vague or not amount.is_stated
            return replace(
                amount, count=eaten * (amount.count or 1), measure=measure, is_vague=is_vague
            )
        return amount if "left" in nearby else _restated(amount, later)
    # A bare number counts a food only where it could not be a glucose value.
    is_count = NUMBER in words and (norm_at(doc, start - 1) == "(" or "x" in words or later.measure)
    is_size = phrase.link is not Link.NEW and bool(later.sizes) and later.count is None
    if is_next and (later.is_weighed or is_count or is_size):
        return completed(amount, later, "each" in nearby)
    return amount


def _restated(amount: Amount, later: Amount) -> Amount:
    if later.is_weighed or later.measure:
        return later
    if amount.grams and amount.count is None and later.count:
        return replace(amount, grams=later.count)
    return replace(amount, count=later.count or amount.count, sizes=later.sizes or amount.sizes)
