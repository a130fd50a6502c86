"""Phrases that name a food without adding one to the meal."""

from collections.abc import Sequence

from glycast.nlp.foods.food import Role
from glycast.nlp.foods.terms import word_set
from glycast.nlp.foods.vocabulary import BROADER
from glycast.nlp.meal.dishes import (
    ADDING,
    COMPOSITE,
    Dish,
)
from glycast.nlp.meal.links import Link
from glycast.nlp.meal.phrases import Phrase
from glycast.nlp.meal.serving import Serving
from glycast.nlp.text.patterns import norm_at, norms

_AGAIN = word_set("another more second extra again then later")
_ONLY_ATE = (["only", "ate", "the"], ["only", "had", "the"], ["ate", "only", "the"])
_HOLDERS = (Role.BREAD, Role.STARCH, Role.SANDWICH)


def weighs_the_whole(phrase: Phrase, dish: Dish, last: Serving | None) -> bool:
    """In "a burger on a bun, weighing 200 g" the weight is the burger's."""
    is_bun = dish.role is Role.BREAD and phrase.link is Link.ON and phrase.trails
    return is_bun and last is not None and last.role is Role.SANDWICH


def is_all_that_was_eaten(phrase: Phrase, servings: Sequence[Serving]) -> bool:
    """As in "got a burger and fries, but only ate the burger"."""
    first = phrase.tokens[0]
    is_known = any(set(phrase.nouns) <= set(serving.terms) for serving in servings)
    return is_known and norms(first.doc[max(first.i - 3, 0) : first.i]) in _ONLY_ATE


def is_aside(
    phrase: Phrase, dish: Dish, link: Link, host: Serving, servings: Sequence[Serving]
) -> bool:
    """Whether a food is named only as part of, or in a remark on, one already counted."""
    amount = phrase.amount
    if (
        amount.is_weighed
        or link is Link.CORRECTION
        or (amount.measure and dish.role is not Role.BREAD)
    ):
        return False
    if link is Link.MADE_OF and _is_ingredient(phrase, dish, host):
        return True
    if _is_said_again(phrase, dish, servings):
        return True
    if link is Link.REMARK:
        follows_verb = norm_at(phrase.tokens[0].doc, phrase.tokens[0].i - 1).endswith("ing")
        return amount.count is None or (amount.count == 1 and not follows_verb)
    return link in ADDING and (amount.count or 1) == 1 and _is_inside(dish, link, host)


def _is_ingredient(phrase: Phrase, dish: Dish, host: Serving) -> bool:
    first = phrase.tokens[0]
    # "Curry in a wrap" has a wrap besides, and "oats made with milk" have milk.
    is_holder = "in" in norms(first.doc[max(first.i - 2, 0) : first.i]) and dish.role in _HOLDERS
    if (
        (is_holder and host.role is not Role.SANDWICH)
        or host.role is Role.CEREAL
        or "oat" in host.terms
    ):
        return False
    is_whole = host.role in COMPOSITE or "salad" in host.terms or host.amount.is_weighed
    return is_whole and not (dish.role is Role.DRINK and phrase.amount.is_stated)


def _is_inside(dish: Dish, link: Link, host: Serving) -> bool:
    if host.dish is None or host.role not in COMPOSITE:
        return False
    if dish.role is Role.BREAD:
        return host.role is Role.SANDWICH and link is Link.ON
    name, head = host.dish.match.name, dish.query.head
    if head in name.refunds or (host.role is not Role.SWEET and name.mentions(head)):
        return True
    is_measured = host.amount.is_weighed or host.amount.measure is not None
    if host.dish.query.head in ("soup", "stew", "casserole") and is_measured:
        return head in ("potato", "vegetable", "noodle", "pasta", "bean") or dish.is_filling
    is_in_sandwich = host.role is Role.SANDWICH and dish.role is Role.PLAIN
    return dish.is_filling and (host.amount.is_weighed or is_in_sandwich)


def _is_said_again(phrase: Phrase, dish: Dish, servings: Sequence[Serving]) -> bool:
    if not servings or (phrase.amount.count or 1) != 1:
        return False
    doc, last = phrase.tokens[0].doc, servings[-1]
    between = doc[last.tokens[-1].i : phrase.tokens[0].i + 1]
    if _AGAIN & set(norms(between)):
        return False
    # "A mango, a fruit that I love."
    if phrase.link is Link.COMMA and norm_at(doc, phrase.tokens[-1].i + 1) in ("that", "which"):
        return set(phrase.nouns) <= {BROADER.get(term) for term in last.terms}
    if not (phrase.is_definite or any(token.text == "." for token in between)):
        return False
    return any(
        known.match.food is dish.match.food
        or (
            dish.query.head in known.match.name.heads
            and set(phrase.nouns) <= known.match.name.refunds.keys()
        )
        or (phrase.is_definite and set(phrase.nouns) <= set(known.query.terms))
        for known in (serving.dish for serving in servings if serving.dish)
    )
