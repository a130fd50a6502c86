"""Which of a log's words may leave the server."""

import re

from glycast.domain.draft import Draft, Item, Source, Topic
from glycast.nlp.doses.insulin import INSULIN, merge_insulins
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.text.amounts import WEIGHTS
from glycast.nlp.text.document import Doc, Token
from glycast.nlp.text.patterns import NUMBER, norm_at
from glycast.nlp.text.tokens import document, split

# As the glossaries give them, so these hold in every language.
_TREATMENT = frozenset([INSULIN, "unit", "insulin", "bolus", "basal", "dose", "bg", "mmol", "mgdl"])
_OWN = (Source.STATED, Source.SAVED, Source.MEMORY, Source.LABEL, Source.OPEN_FOOD_FACTS)


def is_own(item: Item) -> bool:
    """Its carbs are the patient's or a packet's figure, which no LLM can better."""
    return item.source in _OWN


def words_to_send(text: str, draft: Draft, table: FoodTable, locale: Locale) -> str | None:
    """The log without its insulin, and without any number that is not an amount of food.

    None if the LLM has nothing to add, or if it is not sure which of the words are a dose.
    """
    if not may_be_bettered(draft):
        return None

    def is_food_word(word: str) -> bool:
        return table.has_word(word, locale)

    doc = document(split(text, is_food_word), draft.language)
    merge_insulins(doc, is_food_word)
    items = draft.meal.items if draft.meal else ()
    spans = [found.span() for item in items for found in re.finditer(re.escape(item.said), text)]
    kept = [
        token.text + " " * token.has_space if _may_leave(token, doc, spans, draft) else " "
        for token in doc
    ]
    words = " ".join("".join(kept).split()).strip(" ,.;")
    return words if items or table.name_spans(words.split(), locale) else None


def may_be_bettered(draft: Draft) -> bool:
    if any(question.about is Topic.DOSE for question in draft.questions):
        return False
    meal = draft.meal
    return meal is None or (meal.stated_carbs_g is None and not all(map(is_own, meal.items)))


def _may_leave(token: Token, doc: Doc, foods: list[tuple[int, int]], draft: Draft) -> bool:
    following = norm_at(doc, token.i + 1)
    if token.norm in _TREATMENT:
        return False
    if token.norm != NUMBER and not any(map(str.isdigit, token.text)):
        return True
    if following in _TREATMENT:
        return False
    is_in_food = any(start <= token.offset < end for start, end in foods)
    is_share = token.norm == NUMBER and token.meaning < 1 and not (draft.doses or draft.events)
    return is_in_food or is_share or following in WEIGHTS
