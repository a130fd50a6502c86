"""The patient's own figures for a food, which outrank the table's unless they look misread."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from glycast.domain.draft import Choice, Item, Source
from glycast.nlp.lang import say
from glycast.nlp.meal.doubts import UNKNOWN_G, Doubt
from glycast.nlp.meal.pantry import Pantry
from glycast.nlp.meal.serving import Serving, is_stated
from glycast.nlp.meal.sums import Stated
from glycast.nlp.parsed import Nutrient
from glycast.nlp.tagger.tags import Kind

# A sum that is this many times the table's figure, or that fraction of it, is asked about.
_FAR_FROM_TABLE = 3.0
_LARGE_SUM_G = 80


def with_figures(
    item: Item, serving: Serving, stated: dict[Nutrient, Stated], pantry: Pantry
) -> tuple[Item, list[Doubt]]:
    figures: dict[str, Any] = {n.value: round(s.amount, 1) for n, s in stated.items()}
    if stated.keys() - {Nutrient.CARBS}:
        figures["macros_source"] = Source.STATED
    if (carbs := stated.get(Nutrient.CARBS)) is None:
        bases = [note for note in serving.notes if note.kind is Kind.PER]
        doubts = [Doubt(UNKNOWN_G, ("not_understood", per.said), serving) for per in bases[:1]]
        return replace(item, **figures), doubts
    spread = [carbs.amount * bound / (item.carbs_g or 1) for bound in item.carbs_range_g or ()]
    labelled = replace(
        item,
        **figures,
        said=item.said or carbs.phrase.said,
        food=item.food or (None if item.said else "Carbohydrate"),
        name=item.name or item.said or say("carbohydrate", pantry.locale.language),
        source=Source.STATED,
        amount_assumed=not carbs.is_exact,
        portion=item.portion if is_stated(serving.quantity) else None,
        carbs_range_g=None
        if carbs.is_exact or not spread
        else (round(spread[0]), round(spread[1])),
        alternatives=(),
    )
    return labelled, list(_doubts(carbs, item, serving, pantry.locale.language))


def _doubts(carbs: Stated, by_table: Item, serving: Serving, language: str) -> Iterator[Doubt]:
    phrase, amount, quantity = carbs.phrase, carbs.amount, serving.quantity
    said = by_table.said or phrase.said
    if not carbs.is_exact:
        yield Doubt(UNKNOWN_G, ("how_much", said), serving)
    if either := phrase.amount.either:
        choices = tuple(
            Choice(f"{amount * bound:.0f} g", round(amount * bound, 1)) for bound in either
        )
        yield Doubt(amount * (either[1] - either[0]), ("how_much", phrase.said), serving, choices)
    if phrase.is_doubtful and not carbs.basis:
        yes_or_no = (Choice(say("yes", language), round(amount, 1)), Choice(say("no", language), 0))
        yield Doubt(amount, ("is_carbs", phrase.said), serving, yes_or_no)
    grams, table_g = quantity.grams and by_table.grams, by_table.carbs_g
    if carbs.basis is None and not (phrase.figure and phrase.figure.is_exchange):
        # The patient may have left "each" or "per 100 g" unsaid.
        readings = {
            "for_each": amount * (quantity.count or 1),
            "per_100": amount * (grams or 100) / 100,
        }
        for code, other_g in readings.items():
            is_likelier = table_g and abs(other_g - table_g) < abs(amount - table_g) / 2
            if is_likelier or (code == "per_100" and grams and amount > grams):
                choices = tuple(
                    Choice(say(label, language), round(carbs_g, 1))
                    for label, carbs_g in (("for_all", amount), (code, other_g))
                )
                yield Doubt(
                    2 * abs(other_g - amount), ("figure_for", phrase.said), serving, choices
                )
    elif carbs.basis and table_g and not 1 / _FAR_FROM_TABLE < amount / table_g < _FAR_FROM_TABLE:
        is_weighed_out = grams and carbs.basis.amount.quantity.grams and amount <= grams
        if not is_weighed_out and amount > _LARGE_SUM_G:
            yield Doubt(UNKNOWN_G, ("how_much", said), serving)
