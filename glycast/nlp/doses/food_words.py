"""The words of a log that are surely food.

The meal reader finds a food in nearly anything, as losing one undercounts. That "max" and "drops"
occur in the table's names does not make them harmless beside a dose.
"""

from collections.abc import Sequence

from spacy.tokens import Token

from glycast.nlp.foods.table import FoodTable, query_for
from glycast.nlp.foods.terms import terms, word_set
from glycast.nlp.foods.vocabulary import MAKERS, VAGUE, is_describing
from glycast.nlp.meal.filler import is_common_english
from glycast.nlp.meal.own_foods import OWN_FOOD
from glycast.nlp.meal.phrases import Phrase
from glycast.nlp.meal.serving import Serving

# How much of a food's name may go unsaid.
_MOST_UNSAID = 0.95
# Each is the whole name of a food, but alone more often a person or a thing.
_SELDOM_FOOD = word_set("""
    jack reese stella rose wendy ruth olive cherry basil brandy sherry candy bear
    andrea austin carissa colby bailey fern heath jr table head heart lay pocket pad post
""")
# Everyday words that are no food's whole name, but in a log can mean nothing else.
_ONLY_FOOD = word_set("""
    finger fillet breast broth cinnamon vanilla truffle lemonade loaf seafood sesame soy spice
    sponge squash squid stuffing prune peppermint maple mash roast veggie vegan vegetarian soda
    platter barbecue bake bite ball crumb herb malt jacket
""")
# Other adjectives are a food's only before it: "pizza reduced 2 units".
_AFTER_A_FOOD = VAGUE | MAKERS | word_set("diet dry fried baked grilled boiled toasted white black")


def food_positions(
    phrases: Sequence[Phrase], servings: Sequence[Serving], table: FoodTable
) -> set[int]:
    tokens = [token for serving in servings for token in _in_matched_name(serving)]
    served = {t.i for serving in servings if serving.dish or serving.saved for t in serving.tokens}
    for phrase in phrases:
        is_amount = phrase.amount.grams or phrase.tokens[0].i in served
        is_own = phrase.saved is not None or phrase.tokens[-1].tag_ == OWN_FOOD
        if is_own or (_names_a_food(phrase, table) if phrase.words else is_amount):
            tokens += (token for token in phrase.tokens if token not in phrase.unknown)
        tokens += (t for t in phrase.tokens if t.tag_ == OWN_FOOD or _is_maker(t))
    found = {token.i for token in tokens}
    alone = (token for token in tokens if found.isdisjoint((token.i - 1, token.i + 1)))
    return found - {token.i for token in alone if token.norm_ in _SELDOM_FOOD}


def _is_maker(token: Token) -> bool:
    return MAKERS.issuperset(terms(token.text) or [""])


def _in_matched_name(serving: Serving) -> list[Token]:
    """For a name that spans phrases: "sweet and sour pork"."""
    if serving.dish is None or serving.dish.match.unsaid >= _MOST_UNSAID:
        return []
    mentions = serving.dish.match.name.mentions
    return [token for token in serving.tokens if all(map(mentions, terms(token.text) or [""]))]


def _names_a_food(phrase: Phrase, table: FoodTable) -> bool:
    said, nouns = phrase.terms, phrase.nouns
    if not nouns:
        return False
    last = max(place for place, term in enumerate(said) if not is_describing(term))
    doubted = nouns + [term for term in said[last + 1 :] if term not in _AFTER_A_FOOD]
    if whole := table.match(query_for(said)):
        in_name = [term for term in said if whole.name.mentions(term)]
        if whole.unsaid < _MOST_UNSAID or len(in_name) > 1:
            doubted = [term for term in doubted if term not in in_name]
    return all(_is_food(term, len(phrase.tokens) == 1, table) for term in doubted)


def _is_food(term: str, is_alone: bool, table: FoodTable) -> bool:
    if term in _ONLY_FOOD or is_describing(term):
        return term in _ONLY_FOOD
    # A rare word that the table knows has no other sense, but alone it may be a name.
    if (table.is_food(term) or not is_alone) and not any(
        map(is_common_english, (term, f"{term}s"))
    ):
        return True
    match = table.match(query_for([term]))
    return bool(match and match.unsaid < _MOST_UNSAID)
