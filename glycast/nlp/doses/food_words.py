"""The words of a log that are surely food, and so harmless beside a dose.

A word must pass these rules, and the tagger must agree. So the tagger can add a question about a
dose, but never take one away.
"""

from collections.abc import Collection, Sequence

from glycast.nlp.lang.dictionary import is_common_english
from glycast.nlp.text.amounts import AMOUNT_WORDS, UNITS, WEIGHTS
from glycast.nlp.text.document import Token
from glycast.nlp.text.food_names import FoodNames
from glycast.nlp.text.patterns import NUMBER, norm_at, word_set
from glycast.nlp.text.tokens import UNGLOSSED

# Each is the whole name of a food, but alone more often a person or a thing.
_SELDOM_FOOD = word_set("""
    jack reese stella rose wendy ruth olive cherry basil brandy sherry candy bear ginger
    andrea austin carissa colby bailey fern heath jr table head heart lay pocket pad post
""")
# Other common words are a food's only before it: "pizza reduced 2 units".
_AFTER_A_FOOD = word_set("""
    diet dry fried baked grilled boiled toasted white black cooked raw plain light zero meal
""")
_IN_AMOUNTS = AMOUNT_WORDS | word_set("( ) - : about the some and")


def food_positions(
    runs: Sequence[Sequence[Token]], named: Collection[int], names: FoodNames
) -> set[int]:
    """`runs` are the tagger's phrases, and `named` the positions of foods' whole names."""
    found = set()
    for run in runs:
        last = max((token.i for token in run if token.i in named), default=-1)
        is_measured = any(token.norm in WEIGHTS or token.norm in UNITS for token in run)
        if len(run) == 1 and run[0].norm in _SELDOM_FOOD:
            continue
        for token in run:
            # Alone, "Grandpa's" says whose insulin it is.
            if len(run) == 1 and token.text.endswith("'s"):
                continue
            if token.i in named or _is_food(token, last, is_measured, names):
                found.add(token.i)
    return found


def _is_food(token: Token, last_named: int, is_measured: bool, names: FoodNames) -> bool:
    doc, word = token.doc, token.norm
    if word == NUMBER:
        is_counted = norm_at(doc, token.i - 1) == "x" and last_named >= 0
        after = norm_at(doc, token.i + 1)
        return token.i < last_named or is_counted or after in WEIGHTS or after in UNITS
    if word in _IN_AMOUNTS:
        return last_named >= 0 or is_measured
    if not names.has_word(token.text):
        return False
    is_rare = word.startswith(UNGLOSSED) or not is_common_english(word)
    return (token.i < last_named and not word.endswith("ing")) or word in _AFTER_A_FOOD or is_rare
