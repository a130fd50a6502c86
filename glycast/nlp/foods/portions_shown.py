"""The household portions that a search offers for a food."""

from glycast.nlp.foods.food import USUAL_SERVING, Food, Portion
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.measures import Size, Unit

_SHOWN = frozenset([*Unit, *Size, "one"]) - {Unit.SERVING}


def portions_shown(food: Food, locale: Locale) -> list[Portion]:
    """USDA's where it lists any, and otherwise the book's, by the codes of their measures."""
    if food.portions:
        return [p for p in food.portions if p.name != USUAL_SERVING and "uideline" not in p.name]
    return [
        Portion(f"1 {name.replace('one', 'whole', name == 'one').replace('_', ' ')}", round(g, 1))
        for name, g in food.measures.items()
        if _SHOWN.issuperset(name.split())
    ]
