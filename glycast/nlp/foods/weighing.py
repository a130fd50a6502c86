"""The weight of an amount of a food."""

from collections.abc import Mapping
from dataclasses import replace

from glycast.nlp.foods import usda_portions
from glycast.nlp.foods.food import Food, Role
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.measures import SIZE_FACTORS, Quantity, Size, Unit, Weight
from glycast.nlp.foods.vocabulary import MINI, vocabulary

_ML_PER_CUP = 240
_ML_PER_FL_OZ = 29.57
_GRAMS_PER_OUNCE = 28.35

# For a food that lists no such portion.
_VOLUMES_ML = {
    Unit.CUP: 240, Unit.TABLESPOON: 15, Unit.TEASPOON: 5, Unit.SPOON: 12, Unit.BOWL: 320,
    Unit.PLATE: 420, Unit.GLASS: 240, Unit.MUG: 280, Unit.CAN: 330, Unit.BOTTLE: 500,
    Unit.PINT: 568, Unit.SHOT: 35, Unit.SPLASH: 30, Unit.LADLE: 120, Unit.SCOOP: 100,
    Unit.HANDFUL: 70, Unit.DOLLOP: 30, Unit.DRIZZLE: 10, Unit.PINCH: 0.5, Unit.SIP: 20,
    Unit.SPRINKLE: 8, Unit.KNOB: 12,
}  # fmt: skip
_LOCAL_VOLUMES_ML = {
    "US": {Unit.CAN: 355, Unit.BOTTLE: 591, Unit.PINT: 473, Unit.SHOT: 44},
    "AU": {Unit.CAN: 375, Unit.BOTTLE: 600, Unit.CUP: 250, Unit.TABLESPOON: 20},
    "MX": {Unit.CAN: 355, Unit.BOTTLE: 600},
    "IN": {Unit.CAN: 300, Unit.CUP: 180, Unit.BOWL: 170},
    "FR": {Unit.GLASS: 200, Unit.PINT: 500},
    "ES": {Unit.GLASS: 220, Unit.PINT: 500},
    "DE": {Unit.GLASS: 220, Unit.PINT: 500},
}
_PACKS = ("packet", "bag", "pouch", "box", "carton", "tub", "tube", "sleeve", "jar")
_PIECES = ("one", "piece", "slice", "bar", "square", "stick", "tablet", "cube")
# Where a food lacks a measure, the measures that come closest.
_ALIKE = {
    "piece": ("slice", "square", "one"),
    "slice": ("piece", "wedge"),
    "wedge": ("slice", "piece"),
    "square": ("piece", "cube"),
    "cube": ("square", "piece"),
    "strip": ("slice",),
    "whole": ("loaf", "one"),
    "loaf": ("whole",),
    "bar": ("one", "packet"),
    **dict.fromkeys(_PACKS, (*_PACKS, "bar", "bottle")),
}
_CUT_OR_COUNTED = (None, Unit.PIECE, Unit.SLICE, Unit.CONE)
_FURTHEST_FROM_BOOK, _FURTHEST_FROM_BOOK_CAKE, _FURTHEST_FROM_ALIKE = 1.9, 1.4, 3
_BITE_G = 15
_SQUARES_IN_A_ROW = 4
# The factors within which the true weight lies four times in five.
_WEIGHED, _SET_SIZE, _COUNTED, _MEASURED, _SERVED, _GUESSED = 1.02, 1.05, 1.2, 1.25, 1.4, 2.5
_LEVEL_MEASURES = (Unit.CUP, Unit.TABLESPOON, Unit.TEASPOON, Unit.CAN, Unit.PINT)


def weigh(
    food: Food, quantity: Quantity, locale: Locale, said: str = "", beside: Food | None = None
) -> Weight:
    """`said` may single out a portion, and so may the food it is `beside`: milk in tea is less."""
    count = 1 if quantity.count is None else quantity.count
    if (
        quantity.size is None
        and _is_mini(said, locale)
        and not _is_mini(food.title(locale), locale)
    ):
        quantity = replace(quantity, size=Size.MINI)
    grams, spread = _one(food, quantity, locale, said, beside)
    return Weight(count * grams, count * grams / spread, count * grams * spread)


def _is_mini(text: str, locale: Locale) -> bool:
    return MINI in vocabulary(locale.language).terms(text)


def _one(
    food: Food, quantity: Quantity, locale: Locale, said: str, beside: Food | None
) -> tuple[float, float]:
    """The weight of one of what was counted, and its spread."""
    if quantity.grams is not None:
        return quantity.grams, _WEIGHED
    if quantity.ounces is not None and food.group.role is not Role.DRINK:
        return quantity.ounces * _GRAMS_PER_OUNCE, _WEIGHED
    if ml := quantity.ml or (quantity.ounces or 0) * _ML_PER_FL_OZ:
        return ml * _grams_per_ml(food), _WEIGHED
    is_unsaid = (quantity.count, quantity.unit, quantity.size) == (None, None, None)
    if beside and is_unsaid and (grams := _beside(food, beside)):
        return grams, _SERVED
    if (grams := usda_portions.grams_of(food, quantity, said)) and _is_usual(grams, food, quantity):
        is_set = food.is_fixed or locale.is_american or quantity.unit in _VOLUMES_ML
        return grams * (1 if is_set else food.group.scale_outside_america), _spread(food, quantity)
    if quantity.unit not in (None, Unit.SERVING):
        return _measured(food, quantity, locale)
    return _counted(food, quantity)


def _is_usual(usda_g: float, food: Food, quantity: Quantity) -> bool:
    """USDA's "1 piece" may be a crumb or a shop's slab, which the book's own piece shows up."""
    book_g = food.measures.get(quantity.unit or "one")
    if (
        quantity.size
        or not book_g
        or quantity.count is None
        or quantity.unit not in _CUT_OR_COUNTED
    ):
        return True
    furthest = _FURTHEST_FROM_ALIKE if food.has_borrowed_measures else _FURTHEST_FROM_BOOK
    furthest = _FURTHEST_FROM_BOOK_CAKE if food.group.name == "cake" else furthest
    return 1 / furthest < usda_g / book_g < furthest


def _beside(food: Food, host: Food) -> float | None:
    hosts = [host.group.name, host.group.role, "bread" * (host.group.role is Role.SANDWICH)]
    hosts.append("dessert" * (host.group.name in ("yogurt", "porridge")))
    return next(filter(None, (food.measures.get(f"with {name}") for name in hosts)), None)


def _spread(food: Food, quantity: Quantity) -> float:
    if quantity.unit in _LEVEL_MEASURES:
        return _COUNTED if quantity.unit is Unit.CUP else _SET_SIZE
    if quantity.unit in _VOLUMES_ML and food.group.role is not Role.DRINK:
        return _SERVED
    is_said = quantity.count is not None or quantity.unit is not None or quantity.size is not None
    if food.is_fixed:
        return _SET_SIZE if is_said or food.serving_g == food.measures.get("one") else _MEASURED
    if not is_said or quantity.unit is Unit.SERVING:
        return _MEASURED if food.serving_g == food.measures.get("one") else _SERVED
    return _COUNTED if quantity.count is not None else _MEASURED


def _measured(food: Food, quantity: Quantity, locale: Locale) -> tuple[float, float]:
    unit, size, measures = quantity.unit, quantity.size, food.measures
    assert unit
    spread, factor = _spread(food, quantity), SIZE_FACTORS.get(size, 1)
    if f"{size} {unit}" in measures:
        return measures[f"{size} {unit}"], spread
    is_order = unit in (Unit.WHOLE, Unit.BAG, Unit.BOX, Unit.PACKET, Unit.TUB, Unit.BAR) or (
        unit is Unit.CUP and food.group.role is Role.DRINK
    )
    if is_order and size and size in measures:
        return measures[size], spread
    if grams := _first(measures, (unit, *_ALIKE.get(unit, ()))):
        return grams * factor, spread
    if unit is Unit.ROW and (grams := _first(measures, ("square", "one"))):
        return _SQUARES_IN_A_ROW * grams, _SERVED
    if unit is Unit.BITE:
        return min(_BITE_G, food.serving_g / 3), _SERVED
    if unit in (Unit.PLATE, Unit.BOWL) and food.group.role in (
        Role.DISH,
        Role.SWEET,
        Role.SANDWICH,
    ):
        return food.serving_g * factor, _SERVED
    if unit in _VOLUMES_ML:
        local = (_LOCAL_VOLUMES_ML.get(region, {}).get(unit) for region in locale.regions)
        return next(filter(None, local), _VOLUMES_ML[unit]) * _grams_per_ml(food) * factor, spread
    if unit in _PACKS:
        return food.serving_g * factor, spread if food.is_fixed else _SERVED
    return _counted(food, quantity, is_piece=True)


def _counted(food: Food, quantity: Quantity, is_piece: bool = False) -> tuple[float, float]:
    count, size, measures = quantity.count, quantity.size, food.measures
    spread, factor = _spread(food, quantity), SIZE_FACTORS.get(size, 1)
    if size and size in measures:
        return measures[size], spread
    if food.is_fixed and food.group.role is Role.SANDWICH and size in (Size.SMALL, Size.LARGE):
        # A chain's burger comes in one size, so the size is that of its fries or drink.
        factor = 1
    if count is not None and count < 1 and "one" not in measures and "whole" in measures:
        return measures["whole"] * factor, _SERVED
    one_g = _first(measures, _PIECES)
    if quantity.unit is Unit.SERVING or (one_g is None and not is_piece):
        # Several of a dish that is not known to come in pieces are hardly that many servings.
        is_doubtful = (
            quantity.unit is None and (count or 1) > 2 and food.group.role is not Role.DRINK
        )
        return food.serving_g * factor, _GUESSED if is_doubtful else max(spread, _MEASURED)
    if one_g is None:
        return min(food.group.piece_g, food.serving_g) * factor, _GUESSED
    is_one_of_many = one_g < food.serving_g / 3.1
    if count is None and not is_piece:
        is_serving = quantity.is_plural or is_one_of_many or one_g > food.serving_g
        is_serving |= food.group.role in (Role.BREAD, Role.STARCH, Role.DISH)
        is_serving &= size is None or is_one_of_many or one_g <= food.serving_g
    else:
        # "A small fries" is an order of them.
        is_order = quantity.is_plural or size is not None or food.group.name in ("fries", "pasta")
        is_serving = is_one_of_many and is_order and (count or 1) <= 1 and not is_piece
    return (food.serving_g if is_serving else one_g) * factor, spread


def _first(measures: Mapping[str, float], names: tuple[str, ...]) -> float | None:
    return next((measures[name] for name in names if name in measures), None)


def _grams_per_ml(food: Food) -> float:
    if density := usda_portions.grams_per_ml(food):
        return density
    if food.group.role is Role.DRINK:
        # The book gives a drink's figures for 100 ml, as labels do.
        return 1
    return food.measures.get("cup", food.group.cup_g) / _ML_PER_CUP
