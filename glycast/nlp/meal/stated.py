"""Nutrients that the patient states, for the meal or from a label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from spacy.tokens import Doc, Span

from glycast.domain.draft import Item, Source
from glycast.nlp.foods.portions import MEASURES
from glycast.nlp.foods.terms import word_set
from glycast.nlp.meal.servings import Serving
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
)
from glycast.nlp.text.stance import CLAUSE_BREAKS

_FIELDS = {
    "carbs": "carbs_g",
    "c": "carbs_g",
    "protein": "protein_g",
    "fat": "fat_g",
    "kcal": "kcal",
}
_ONE = "|".join([*MEASURES, "one", "portion", "pot", "biscuit", "cookie", "item", "#"])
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
_LABEL_WORDS = frozenset(["label", "packet", "package", "says", "wrapper", "("])


@dataclass(frozen=True, slots=True)
class Statement:
    span: Span
    # The field of `Item` that it gives; None for a figure that is uncertain, or not in grams.
    field: str | None
    amount: float
    per_grams: float | None = None
    is_each: bool = False


def read_statements(doc: Doc) -> list[Statement]:
    found = []
    for span in leftmost(filter(_is_figure, _STATEMENTS.every(doc))):
        label = span.label_
        is_unsure = span[0].norm_ == NUMBER and follows_alternative(span[0])
        span = doc[span.start - 2 * is_unsure : span.end]
        claim(span, "NUTRIENT")
        words, numbers = norms(span), numbers_in(span)
        field = next((_FIELDS[word] for word in words if word in _FIELDS), None)
        if label == "exchange" or is_unsure:
            found.append(Statement(span, None, numbers[0]))
        elif label == "label_first":
            found.append(Statement(span, field, numbers[1], numbers[0]))
        elif field:
            per_grams = numbers[1] if len(numbers) > 1 and words[-1] in ("g", "ml") else None
            is_each = not per_grams and bool({"each", "apiece", "per", "a", "/"} & set(words))
            found.append(Statement(span, field, numbers[0], per_grams, is_each))
    return found


def _is_figure(span: Span) -> bool:
    doc, last = span.doc, span[-1]
    before, after = norm_at(doc, span.start - 1), norm_at(doc, span.end)
    # "A 100 calorie pack" is a portion, and "30 g of protein powder" a food.
    if last.norm_ == "kcal":
        return before not in ("a", "an")
    if last.norm_ in _IN_FOOD_NAMES:
        return after in _AFTER_FIGURE and not is_in_name(last)
    # "1 c rice" is a cup.
    if last.norm_ == "c":
        return numbers_in(span)[0] >= 10
    # In "insulin 4 carbs 40" and "carbs, 4 units" the number is the dose.
    return not (before == "<insulin>" and after == NUMBER and len(span) == 2) and not (
        last.norm_ == NUMBER and after == "unit"
    )


def bare_grams(doc: Doc) -> list[Statement]:
    """In a log that names no food, "45 g" is carbs."""
    return [Statement(span, "carbs_g", numbers_in(span)[0]) for span in _BARE_GRAMS.longest(doc)]


def with_statements(
    items: Sequence[Item], servings: Sequence[Serving], statements: Sequence[Statement]
) -> tuple[list[Item], float | None]:
    """The items with their stated figures, and the carbs stated for the whole meal."""
    items, total = list(items), None
    carb_figures = sum(statement.field == "carbs_g" for statement in statements)
    for statement in statements:
        index = _subject(statement, servings, is_only_figure=carb_figures == 1)
        is_carbs = statement.field == "carbs_g"
        if statement.field is None:
            continue
        if index is not None:
            items[index] = _with_figure(items[index], servings[index], statement)
        elif is_carbs and servings and not _stands_alone(statement):
            total = statement.amount
        elif is_carbs and not statement.per_grams:
            items.append(
                Item(
                    statement.span.text,
                    "Carbohydrate",
                    carbs_g=statement.amount,
                    source=Source.STATED,
                )
            )
        elif items and not servings:
            items[-1] = replace(
                items[-1], **{statement.field: statement.amount}, macros_source=Source.STATED
            )  # type: ignore[arg-type]
    return items, total


def _stands_alone(statement: Statement) -> bool:
    doc, span = statement.span.doc, statement.span
    beside = {norm_at(doc, span.start - 1), norm_at(doc, span.end)}
    is_total = "total" in norms(doc[max(span.start - 3, 0) : span.end + 3])
    return not is_total and bool(
        beside & {"plus", "+", "another", "extra"}
        or (norm_at(doc, span.end) == "and" and span.start < 3)
    )


def _subject(statement: Statement, servings: Sequence[Serving], is_only_figure: bool) -> int | None:
    """The index of the serving that a figure is about, if it is about just one."""
    doc, span = statement.span.doc, statement.span
    earlier = [i for i, serving in enumerate(servings) if serving.tokens[0].i < span.start]
    later = [i for i in range(len(servings)) if i not in earlier]
    nearby = set(norms(doc[max(span.start - 3, 0) : span.end + 3]))
    if _stands_alone(statement):
        return None
    if len(servings) == 1:
        return 0
    if nearby & {"total", "altogether", "overall", "all"}:
        return None
    if later and norm_at(doc, span.end) in ("of", "from"):
        return later[0]
    is_of_one = statement.is_each or statement.per_grams or nearby & _LABEL_WORDS
    if is_of_one or not is_only_figure or (earlier and later):
        return earlier[-1] if earlier else later[0] if later else None
    return None


def _with_figure(item: Item, serving: Serving, statement: Statement) -> Item:
    amount = statement.amount
    if statement.per_grams:
        if item.grams is None:
            return item
        amount *= item.grams / statement.per_grams
    elif statement.is_each:
        amount *= serving.amount.count or 1
    if statement.field == "carbs_g":
        is_assumed = item.amount_assumed and bool(statement.per_grams)
        return replace(
            item, carbs_g=round(amount, 1), source=Source.STATED, amount_assumed=is_assumed
        )
    return replace(item, **{statement.field or "": round(amount, 1)}, macros_source=Source.STATED)  # type: ignore[arg-type]
