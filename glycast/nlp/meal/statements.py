"""Nutrients that the patient states: "45 g of carbs", "12 g per 100 g", "19 carbs each"."""

from dataclasses import dataclass, replace

from spacy.tokens import Doc, Span

from glycast.nlp.foods.portions import MEASURES
from glycast.nlp.foods.terms import word_set
from glycast.nlp.text.patterns import (
    NUMBER,
    Patterns,
    claim,
    follows_alternative,
    is_in_name,
    leftmost,
    norm_at,
    norms,
    numbers_in,
    value,
)
from glycast.nlp.text.stance import CLAUSE_BREAKS

NUTRIENT = "NUTRIENT"
CARBS = "carbs_g"
_FIELDS = {"carbs": CARBS, "c": CARBS, "protein": "protein_g", "fat": "fat_g", "kcal": "kcal"}
_ONE = "|".join([*MEASURES, "portion", "pot", "biscuit", "cookie", "item", NUMBER])
_FIGURES = [
    "about? # g? of? net|total? carbs",
    "net|total? carbs :|=|-|was|is|were|are|of? about? # g?",
    "about? # g of? protein|fat|fiber|fibre",
    "protein|fat|fiber|fibre :|= # g",
    "about? # kcal",
    "# c",
]
_PER = ["", "each|apiece", f"per|a|/|in|for each|every? {_ONE}", "per|/|in|for every? # g|ml"]
_STATEMENTS = Patterns(
    figure=[f"{figure} {per}" for figure in _FIGURES for per in _PER],
    label_first="per # g|ml :|,|is|its? # g? of? carbs",
    exchange=["# carbs portions|exchanges|choices|servings|points", "# cp|cps|exchanges"],
)
_BARE_GRAMS = Patterns(figure="# g")
_IN_FOOD_NAMES = word_set("protein fat fiber fibre")
_AFTER_FIGURE = CLAUSE_BREAKS | word_set("and in for with ) ( + # <duration>") | {""}


@dataclass(frozen=True, slots=True)
class Statement:
    span: Span
    # The field of `Item` that it gives; None for a figure that is uncertain, or not in grams.
    field: str | None
    amount: float
    per_grams: float | None = None
    is_each: bool = False


def read_statements(doc: Doc, corrections: list[Span]) -> list[Statement]:
    replacement_starts = {cue.start: cue.end for cue in corrections}
    found: list[Statement] = []
    for span in leftmost(filter(_is_figure, _STATEMENTS.every(doc))):
        statement = _claimed(span)
        if statement and found and replacement_starts.get(found[-1].span.end) == span.start:
            found[-1] = replace(statement, span=found[-1].span)
        elif statement:
            found.append(statement)
    return [_with_later_number(s, replacement_starts.get(s.span.end)) for s in found]


def bare_grams(doc: Doc) -> list[Statement]:
    """In a log that names no food, "45 g" is carbs, unlike "45 g of Total"."""
    spans = (span for span in _BARE_GRAMS.longest(doc) if norm_at(doc, span.end) != "of")
    return [Statement(span, CARBS, numbers_in(span)[0]) for span in spans]


def _is_figure(span: Span) -> bool:
    doc, last = span.doc, span[-1]
    before, after = norm_at(doc, span.start - 1), norm_at(doc, span.end)
    # "A 100 calorie pack" is a portion, "30 g of protein powder" a food and "1 c rice" a cup.
    if last.norm_ == "kcal":
        return before not in ("a", "an")
    if last.norm_ in _IN_FOOD_NAMES:
        return after in _AFTER_FIGURE and not is_in_name(last)
    if last.norm_ == "c":
        return numbers_in(span)[0] >= 10
    # In "insulin 4 carbs 40" and "no carbs 4 units" the 4 is the dose.
    is_dose_first = before == "<insulin>" and after == NUMBER and len(span) == 2
    return not is_dose_first and not (last.norm_ == NUMBER and after == "unit")


def _claimed(span: Span) -> Statement | None:
    words, numbers = norms(span), numbers_in(span)
    field = next((_FIELDS[word] for word in words if word in _FIELDS), None)
    is_unsure = words[0] == NUMBER and follows_alternative(span[0])
    whole = span.doc[span.start - 2 * is_unsure : span.end]
    claim(whole, NUTRIENT)
    if span.label_ == "exchange" or is_unsure:
        return Statement(whole, None, numbers[0])
    if span.label_ == "label_first":
        return Statement(span, field, numbers[1], numbers[0])
    per_grams = numbers[1] if len(numbers) > 1 and words[-1] in ("g", "ml") else None
    is_each = not per_grams and bool({"each", "apiece", "per", "a", "/"} & set(words))
    return Statement(span, field, numbers[0], per_grams, is_each) if field else None


def _with_later_number(statement: Statement, position: int | None) -> Statement:
    """ "60 carbs, sorry, 70"."""
    doc = statement.span.doc
    if position is None or norm_at(doc, position) != NUMBER or doc[position].ent_type:
        return statement
    end = position + 1 + (norm_at(doc, position + 1) == "g")
    if norm_at(doc, end) not in _AFTER_FIGURE:
        return statement
    claim(doc[position:end], NUTRIENT)
    return replace(statement, amount=value(doc[position]))
