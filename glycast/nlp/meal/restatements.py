"""Phrases that name again a food that is already counted."""

from collections.abc import Sequence

from glycast.nlp.foods.terms import terms, word_set
from glycast.nlp.foods.vocabulary import BROADER, is_describing
from glycast.nlp.meal.dishes import Dish
from glycast.nlp.meal.links import Link, is_prose
from glycast.nlp.meal.phrases import Phrase
from glycast.nlp.meal.serving import Serving
from glycast.nlp.text.patterns import norm_at, norms

_AGAIN = word_set("another more second extra again then later")
_ONLY_ATE = (["only", "ate", "the"], ["only", "had", "the"], ["ate", "only", "the"])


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


def is_kind_of(phrase: Phrase, last: Serving) -> bool:
    """Whether the phrase says no more than what sort of thing the serving is."""
    if not last.dish or not phrase.nouns or not is_prose(phrase.tokens[0].doc):
        return False
    if _AGAIN & set(norms(phrase.tokens[0].doc[last.tokens[-1].i : phrase.tokens[-1].i + 2])):
        return False
    name = last.dish.match.name
    kinds = name.heads | name.kinds | {last.dish.query.head, *terms(name.food.name)[:1], last.role}
    if phrase.link is Link.REMARK and set(phrase.nouns) <= set(last.terms):
        return True
    # A list would go on to an "and".
    rest = phrase.tokens[0].doc[phrase.tokens[-1].i :]
    is_apposed = phrase.link is Link.COMMA and "and" not in norms(rest) and phrase.amount.count == 1
    adds_nothing = all(name.mentions(noun) or noun in kinds for noun in phrase.nouns)
    return phrase.nouns[-1] in kinds and (adds_nothing or is_apposed)


def is_said_again(phrase: Phrase, dish: Dish, link: Link, servings: Sequence[Serving]) -> bool:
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
    if link not in (Link.AND, Link.NONE) and is_kind_of(phrase, last):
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
