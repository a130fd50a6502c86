"""Marking the words of a food's name that would otherwise be read as amounts or as prose."""

from spacy.tokens import Doc

from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.terms import plain_words
from glycast.nlp.text.patterns import IN_NAME

_CONJUNCTIONS = {"&": "and", "+": "and"}


def mark_fixed_names(doc: Doc, table: FoodTable) -> None:
    """ "Fiber One" holds no number, "Big Mac" no size and "breakfast bar" no time of day."""
    words = [
        (word, token)
        for token in doc
        if token.text != "-"
        for word in (not token.ent_type and plain_words(_CONJUNCTIONS.get(token.text, token.text)))
        or [""]
    ]
    for start, end in table.fixed_names([word for word, _ in words]):
        for _, token in words[start:end]:
            token.tag_ = IN_NAME
