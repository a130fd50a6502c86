"""Numbers that no reader explains. Beside a dose, any of them may change what was taken."""

from collections.abc import Collection

from spacy.tokens import Doc, Token

from glycast.nlp.foods.terms import word_set
from glycast.nlp.text.patterns import NUMBER, is_in_name, norm_at, value

_AFTER_A_READING = word_set("before after fasting on pre post")
_MOST_UNITS_BY_SLIP = 40


def looks_like_glucose(number: Token) -> bool:
    """Too large for a passing word about a dose, or in tenths, as pens are not."""
    return value(number) > _MOST_UNITS_BY_SLIP or (value(number) > 2 and value(number) % 0.5 > 0)


def stray_number(doc: Doc, explained: Collection[int]) -> Token | None:
    """`explained` holds the positions of the words that belong to foods."""
    unread = (t for t in doc if t.norm_ == NUMBER and not t.ent_type and t.i not in explained)
    return next((number for number in unread if not _is_harmless(number)), None)


def _is_harmless(number: Token) -> bool:
    doc, before = number.doc, norm_at(number.doc, number.i - 1)
    is_rejected = before == "not" or (norm_at(doc, number.i - 2), before) in (
        ("instead", "of"),
        ("rather", "than"),
    )
    is_reading = value(number) > 1 and norm_at(doc, number.i + 1) in _AFTER_A_READING
    return is_rejected or is_reading or is_in_name(number) or looks_like_glucose(number)
