"""Which food, if not the whole meal, a stated figure is about."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from glycast.domain.draft import Item, Source
from glycast.nlp.foods.terms import word_set
from glycast.nlp.meal.serving import Serving
from glycast.nlp.meal.statements import CARBS, Statement
from glycast.nlp.text.patterns import norm_at, norms

_LABEL_WORDS = word_set("label packet package says wrapper (")
_TOTAL_WORDS = word_set("total altogether overall all")
_ADDING_WORDS = word_set("plus + another extra")


def with_statements(
    items: Sequence[Item], servings: Sequence[Serving], statements: Sequence[Statement]
) -> tuple[list[Item], dict[str, Any]]:
    """The items with their stated figures, and the fields of `DraftMeal` for stated totals."""
    items, totals = list(items), {}
    for statement in statements:
        if statement.field is None:
            continue
        is_only_figure = sum(other.field == statement.field for other in statements) == 1
        stands_alone = _stands_alone(statement)
        index = None if stands_alone else _subject(statement, servings, is_only_figure)
        if index is not None:
            items[index] = _with_figure(items[index], servings[index], statement)
        elif statement.per_grams:
            continue
        elif statement.field == CARBS and (stands_alone or not servings):
            said = statement.span.text
            items.append(Item(said, "Carbohydrate", carbs_g=statement.amount, source=Source.STATED))
        else:
            totals[f"stated_{statement.field}"] = statement.amount
    return items, totals


def _nearby(statement: Statement) -> set[str]:
    span = statement.span
    return set(norms(span.doc[max(span.start - 3, 0) : span.end + 3]))


def _stands_alone(statement: Statement) -> bool:
    """ "30 carbs plus a banana"."""
    doc, span = statement.span.doc, statement.span
    before, after = norm_at(doc, span.start - 1), norm_at(doc, span.end)
    is_added = {before, after} & _ADDING_WORDS or (after == "and" and span.start < 3)
    return bool(is_added) and not _nearby(statement) & _TOTAL_WORDS


def _subject(statement: Statement, servings: Sequence[Serving], is_only_figure: bool) -> int | None:
    """The index of the serving that a figure is about, if it is about just one."""
    span, nearby = statement.span, _nearby(statement)
    earlier = sum(serving.tokens[0].i < span.start for serving in servings)
    has_later = earlier < len(servings)
    if len(servings) == 1:
        return 0
    if not servings or nearby & _TOTAL_WORDS:
        return None
    if has_later and norm_at(span.doc, span.end) in ("of", "from"):
        return earlier
    is_of_one = statement.is_each or statement.per_grams or nearby & _LABEL_WORDS
    is_between = earlier and has_later
    return max(earlier - 1, 0) if is_of_one or is_between or not is_only_figure else None


def _with_figure(item: Item, serving: Serving, statement: Statement) -> Item:
    amount = statement.amount
    if statement.per_grams:
        if item.grams is None:
            return item
        amount *= item.grams / statement.per_grams
    elif statement.is_each:
        amount *= serving.amount.count or 1
    figure: dict[str, Any] = {str(statement.field): round(amount, 1)}
    if statement.field != CARBS:
        return replace(item, **figure, macros_source=Source.STATED)
    is_assumed = item.amount_assumed and bool(statement.per_grams)
    return replace(item, **figure, source=Source.STATED, amount_assumed=is_assumed)
