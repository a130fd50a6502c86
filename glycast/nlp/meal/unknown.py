"""Telling a food that the table lacks from other words that it lacks."""

from glycast.nlp.foods.portions import Amount
from glycast.nlp.foods.terms import word_set
from glycast.nlp.foods.vocabulary import MAKERS
from glycast.nlp.meal.filler import is_common_english
from glycast.nlp.meal.links import Link, is_prose
from glycast.nlp.meal.phrases import Phrase
from glycast.nlp.text.patterns import norms
from glycast.nlp.text.stance import DOSING_VERBS

# What comes before one of these is its subject: "Sam had", "my head was".
_VERBS = DOSING_VERBS | word_set("was is am are were had has ate says said wants needs")


def names_unknown_food(phrase: Phrase, link: Link, last_amount: Amount | None) -> bool:
    """`last_amount` is that of the food before, if there is one."""
    if phrase.amount.is_weighed and (last_amount is None or last_amount.is_weighed):
        return bool(phrase.unknown or phrase.words)
    doc, first, last = phrase.tokens[0].doc, phrase.tokens[0].i, phrase.tokens[-1].i
    # Strange words right after a dose are likelier its name or its site, and must not reach an LLM.
    follows_dose = first > 0 and doc[first - 1].ent_type_ in ("DOSE", "OTHER")
    is_subject = bool(_VERBS & set(norms(doc[first : last + 2])))
    if follows_dose or is_subject or link in (Link.REMARK, Link.MADE_OF, Link.ON):
        return False
    # In a list "buffet" is a food; in prose "a reward" is not.
    has_article = phrase.is_definite or (phrase.amount.count == 1 and not phrase.amount.measure)
    is_english = phrase.unknown and all(is_common_english(t.norm_) for t in phrase.unknown)
    if is_prose(doc) and has_article and is_english:
        return False
    is_place = bool({*MAKERS, "restaurant"} & set(phrase.terms))
    is_only_candidate = last_amount is None and (is_place or bool(phrase.nouns))
    is_shaped = not is_prose(doc) and bool(phrase.words and phrase.amount.measure)
    return (
        phrase.ends_unknown
        or is_only_candidate
        or is_shaped
        or bool(phrase.unknown and phrase.nouns)
    )
