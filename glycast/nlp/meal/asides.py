"""Phrases that name a food without adding one to the meal."""

from collections.abc import Sequence
from itertools import takewhile

from glycast.nlp.foods.food import Role
from glycast.nlp.foods.portions import Amount
from glycast.nlp.foods.terms import terms, word_set
from glycast.nlp.foods.vocabulary import BROADER, is_describing
from glycast.nlp.meal.dishes import (
    ADDING,
    COMPOSITE,
    LISTING,
    Dish,
)
from glycast.nlp.meal.links import MAKING_VERBS, Link, is_prose
from glycast.nlp.meal.phrases import Phrase
from glycast.nlp.meal.serving import Serving
from glycast.nlp.text.patterns import norm_at, norms

_AGAIN = word_set("another more second extra again then later")
_ONLY_ATE = (["only", "ate", "the"], ["only", "had", "the"], ["ate", "only", "the"])
_MIXTURE_CARBS_PER_100_G = 5
_CONFECTIONS = word_set("candy chocolate cookie bar doughnut pastry dulce")
_BAKED = word_set("muffin scone pastry turnover strudel")
_MIXED_IN = word_set("nut cereal caramel chocolate coconut raisin icing cream sugar chip toffee")
_ASSEMBLED = word_set("smoothie shake salad omelet cereal oatmeal stirfry parfait soup")
_HOLDERS = (Role.BREAD, Role.STARCH, Role.SANDWICH)


def weighs_the_whole(phrase: Phrase, dish: Dish, last: Serving | None) -> bool:
    """In "a burger on a bun, weighing 200 g" the weight is the burger's."""
    is_bun = dish.role is Role.BREAD and phrase.link is Link.ON and phrase.trails
    return is_bun and last is not None and last.role is Role.SANDWICH


def names_more_closely(serving: Serving, last: Serving) -> bool:
    """As in "I warmed up with a cup of soup, New England clam chowder"."""
    if not (serving.dish and last.dish and is_prose(serving.tokens[0].doc)):
        return False
    name, nouns = serving.dish.match.name, [t for t in last.terms if not is_describing(t)]
    is_same_sort = last.dish.query.head in name.heads and all(map(name.mentions, nouns))
    return is_same_sort and last.amount.is_stated and not serving.amount.is_stated


def is_all_that_was_eaten(phrase: Phrase, servings: Sequence[Serving]) -> bool:
    """As in "got a burger and fries, but only ate the burger"."""
    first = phrase.tokens[0]
    is_known = any(set(phrase.nouns) <= set(serving.terms) for serving in servings)
    return is_known and norms(first.doc[max(first.i - 3, 0) : first.i]) in _ONLY_ATE


def is_recipe_of(host: Serving, link: Link, parts: Sequence[tuple[Phrase, Dish | None]]) -> bool:
    """Whether the phrases measure out a dish just named: "a sandwich of two slices of rye, ..."."""
    first = parts[0][0].tokens[0]
    is_colon = norm_at(first.doc, first.i - 1) == ":"
    nouns = [term for term in host.terms if not is_describing(term)]
    is_bare = len(nouns) == 1 and not (host.amount.is_weighed or (host.amount.count or 1) > 1)
    if not is_bare or not (is_colon or link in (Link.MADE_OF, Link.WITH)):
        return False
    listed = [parts[0], *takewhile(lambda part: part[0].link in ADDING + LISTING, parts[1:])]
    measured = [dish for phrase, dish in listed if dish and _is_measured(phrase.amount)]
    if host.role is Role.SANDWICH:
        return len(listed) > 1 and any(dish.role is Role.BREAD for dish in measured)
    is_assembled = nouns[0] in _ASSEMBLED and (is_colon or link is Link.MADE_OF)
    return is_assembled and len(measured) > 1 and parts[0][0].amount.is_stated


def _is_measured(amount: Amount) -> bool:
    return amount.is_weighed or amount.measure is not None or (amount.count or 1) > 1


def is_aside(
    phrase: Phrase, dish: Dish, link: Link, host: Serving, servings: Sequence[Serving]
) -> bool:
    """Whether a food is named only as part of, or in a remark on, one already counted."""
    amount = phrase.amount
    if amount.is_weighed or link is Link.CORRECTION:
        return False
    if amount.measure and dish.role is not Role.BREAD:
        return False
    if link is Link.MADE_OF and _is_ingredient(phrase, dish, host):
        return True
    if _is_said_again(phrase, dish, link, servings):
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
    # Tea "made with sugar" and a bun "filled with ham" have no such thing in their own figures.
    is_made = bool(MAKING_VERBS & set(norms(first.doc[host.tokens[-1].i : first.i])))
    holds_it = host.dish and host.dish.match.food.per_100_g.carbs_g >= _MIXTURE_CARBS_PER_100_G
    is_mixture = is_made and bool(holds_it) and host.role is not Role.BREAD
    is_whole = (
        is_mixture or host.role in COMPOSITE or "salad" in host.terms or host.amount.is_weighed
    )
    return is_whole and not (dish.role is Role.DRINK and phrase.amount.is_stated)


def _is_inside(dish: Dish, link: Link, host: Serving) -> bool:
    if host.dish is None:
        return False
    if host.dish.query.head == "salad" or "omelet" in host.terms:
        return dish.role is Role.PLAIN and (dish.is_filling or dish.query.head == "vegetable")
    if host.role not in COMPOSITE:
        return False
    if dish.role is Role.BREAD:
        return host.role is Role.SANDWICH and link is Link.ON
    name, head = host.dish.match.name, dish.query.head
    if head in name.refunds or (host.role is not Role.SWEET and name.mentions(head)):
        return True
    if _BAKED & host.dish.match.name.heads and "fruit" in (head, BROADER.get(head)):
        return True
    if _CONFECTIONS & host.dish.match.name.heads:
        return bool({head, BROADER.get(head)} & _MIXED_IN)
    is_measured = host.amount.is_weighed or host.amount.measure is not None
    if host.dish.query.head in ("soup", "stew", "casserole") and is_measured:
        return head in ("potato", "vegetable", "noodle", "pasta", "bean") or dish.is_filling
    is_in_sandwich = host.role is Role.SANDWICH and dish.role is Role.PLAIN
    return dish.is_filling and (host.amount.is_weighed or is_in_sandwich)


def _is_kind_of(phrase: Phrase, last: Serving) -> bool:
    """Whether the phrase says no more than what sort of thing the serving is."""
    if not last.dish or not phrase.nouns or not is_prose(phrase.tokens[0].doc):
        return False
    name = last.dish.match.name
    kinds = name.heads | name.kinds | {last.dish.query.head, *terms(name.food.name)[:1], last.role}
    return phrase.nouns[-1] in kinds and all(
        name.mentions(noun) or noun in kinds for noun in phrase.nouns
    )


def _is_said_again(phrase: Phrase, dish: Dish, link: Link, servings: Sequence[Serving]) -> bool:
    if not servings or (phrase.amount.count or 1) != 1:
        return False
    doc, last = phrase.tokens[0].doc, servings[-1]
    between = doc[last.tokens[-1].i : phrase.tokens[0].i + 1]
    if _AGAIN & set(norms(between)):
        return False
    # "A mango, a fruit that I love."
    if phrase.link is Link.COMMA and norm_at(doc, phrase.tokens[-1].i + 1) in ("that", "which"):
        return set(phrase.nouns) <= {BROADER.get(term) for term in last.terms}
    # "A sandwich cookie, eating the whole sandwich", "a cup of pho, a lovely soup".
    if link not in (Link.AND, Link.NONE) and _is_kind_of(phrase, last):
        return True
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
