"""Phrases that name a food without adding one to the meal."""

from collections.abc import Sequence
from itertools import takewhile

from glycast.nlp.foods.food import Role
from glycast.nlp.foods.portions import Amount
from glycast.nlp.foods.terms import word_set
from glycast.nlp.foods.vocabulary import BROADER, is_describing
from glycast.nlp.meal.dishes import ADDING, BUNS, COMPOSITE, LISTING, Dish
from glycast.nlp.meal.links import MAKING_VERBS, Link
from glycast.nlp.meal.phrases import Phrase
from glycast.nlp.meal.restatements import is_kind_of, is_said_again
from glycast.nlp.meal.serving import Serving
from glycast.nlp.text.patterns import norm_at, norms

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
    phrase: Phrase, dish: Dish, link: Link, host: Serving | None, servings: Sequence[Serving]
) -> bool:
    """Whether a food is named only as part of, or in a remark on, one already counted."""
    amount = phrase.amount
    if amount.is_weighed or link is Link.CORRECTION:
        return False
    if host is None:
        return bool(servings) and not amount.is_stated and is_kind_of(phrase, servings[-1])
    # "An ice cream in a waffle cone" is one ice cream, though the table has both.
    if link is Link.MADE_OF and host.dish and host.dish.match.name.heads & dish.match.name.heads:
        return (amount.count or 1) == 1
    if amount.measure and dish.role is not Role.BREAD:
        return False
    if link is Link.MADE_OF and _is_ingredient(phrase, dish, host):
        return True
    if is_said_again(phrase, dish, link, servings):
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
    # Nor does a potato "filled with beans".
    is_mixture &= host.role is not Role.STARCH or dish.is_filling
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
    if dish.role is Role.BREAD or (dish.query.head in BUNS and link is Link.ON):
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
