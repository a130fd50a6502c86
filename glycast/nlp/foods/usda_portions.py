"""Choosing among the portions that USDA lists for a food, which it names in free text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from glycast.nlp.foods.food import Food, Portion, Role
from glycast.nlp.foods.measures import SIZE_FACTORS, Quantity, Size, Unit
from glycast.nlp.foods.terms import plain_words, word_set

# USDA's words for a unit, closest first, where they are more than the unit's own code.
_UNIT_WORDS: dict[Unit, tuple[str, ...]] = {
    Unit.SLICE: ("slice", "piece", "wedge"),
    Unit.PIECE: ("piece", "slice"),
    Unit.WEDGE: ("wedge", "slice", "piece"),
    Unit.STRIP: ("strip", "slice"),
    Unit.SQUARE: ("square", "piece"),
    Unit.BAR: ("bar", "pouch"),
    Unit.BAG: ("bag", "package", "pouch", "packet"),
    Unit.PACKET: ("packet", "package", "bag", "pouch", "container"),
    Unit.POUCH: ("pouch", "package", "packet", "bag"),
    Unit.BOX: ("box", "container", "package"),
    Unit.CARTON: ("carton", "container", "box"),
    Unit.TUB: ("container", "tub", "package", "order", "packet", "box", "jar"),
    Unit.JAR: ("jar", "container"),
    Unit.CAN: ("can", "bottle"),
    Unit.BOTTLE: ("bottle", "can"),
    Unit.WHOLE: ("whole", "loaf"),
}
_SIZE_WORDS = {Size.MINI: "miniature", Size.EXTRA_LARGE: "extra large"}
_SAME_AS = {"snack": "fun", "submarine": "sub", "child": "kid", "bite": "miniature"}
_SIZES = word_set(" ".join(_SIZE_WORDS.get(size, size) for size in Size)) | {
    "individual",
    "regular",
}
_MEASURES = frozenset(Unit) - {Unit.WHOLE} | word_set("package container order cubic surface")
_ORDINARY = word_set("each medium regular nfs ns any full")
_PIECES = word_set("piece slice link stick strip tablet square cone")
_IDLE = word_set("or size as to of single cooked fast food fl oz ml")
_NOT_ONE_OF_IT = word_set("cup tablespoon teaspoon inch guideline yield quantity calorie")
_WEIGHT_ALONE = re.compile(r"1 (fl )?oz")
_HAS_NUMBER = re.compile(r"^[^1]|^1[^ ]|^1 .*(\d|\boz\b|inch|yield)")
# This is the kind of pizza, and not the size of the piece.
_CRUST = re.compile(r"\w+[ -]crust", re.IGNORECASE)
_VOLUMES_ML = (("1 fl oz", 29.57), ("1 cup", 240), ("1 tablespoon", 15))
# No one means a family pie by "a pie".
_LARGEST_HELPING_G = 400


def grams_of(food: Food, quantity: Quantity, said: str) -> float | None:
    """One of that unit and size, if USDA lists one. `said` may single one out, as by its brand."""
    if not food.portions:
        return None
    words, size = _words(_CRUST.sub("", said)), quantity.size
    if "calorie" in words and (counted := _with_word(food.portions + food.kindred, "calorie")):
        return counted[0].grams
    if named := _named_portion(food, quantity, words):
        return named.grams
    if size is Size.FUN and (fun := _with_word(food.portions + food.kindred, "fun")):
        return fun[0].grams
    if size is Size.FUN:
        size = Size.SMALL if _with_word(food.portions, "small") else size
    if quantity.unit is not None and (grams := _measure_g(food, quantity.unit, size, words)):
        return grams
    if quantity.unit is not None and quantity.unit not in _PIECES | {Unit.WHOLE}:
        return None
    count = 1 if quantity.count is None else quantity.count
    # "A small fries" is an order of them.
    is_order = food.group.name in ("fries", "snack") and count <= 1 and quantity.unit is None
    if is_order or (quantity.count, quantity.unit, size) == (None, None, None):
        return _measure_g(food, Unit.SERVING, size, words)
    return _one_g(food, size, words, may_be_large=count < 1 or quantity.unit is Unit.WHOLE)


def grams_per_ml(food: Food) -> float | None:
    for (start, ml), portion in product(_VOLUMES_ML, food.portions):
        if portion.name.startswith(start) and "yield" not in portion.name:
            return portion.grams / ml
    return None


@lru_cache(maxsize=4096)
def _words(portion_name: str) -> frozenset[str]:
    words = frozenset(word for word in plain_words(portion_name) if word.isalpha())
    return words | {_SAME_AS[word] for word in words & _SAME_AS.keys()}


def _named_portion(food: Food, quantity: Quantity, said: frozenset[str]) -> Portion | None:
    """One that the words spell out, whatever the parser made of them: "a medium drink of cola"."""
    own = frozenset(plain_words(food.name))
    wanted = _size_words(quantity.size)
    units = _UNIT_WORDS.get(quantity.unit, (quantity.unit,)) if quantity.unit else ()

    def fit(portion: Portion) -> int:
        named = _words(portion.name) - _IDLE - _ORDINARY.difference(said)
        shared = named & said
        telling = shared.difference(own, _SIZES, units)
        if _HAS_NUMBER.search(portion.name) or not wanted <= named or not telling:
            return 0
        if (
            units
            and named.isdisjoint(units)
            and not (quantity.unit is Unit.PIECE and named <= said)
        ):
            return 0
        is_spelled_out = named <= said | own or (len(shared) > 1 and len(named - said) == 1)
        return len(shared) if is_spelled_out and (len(shared) > 1 or not units) else 0

    best = max(food.portions + food.kindred, key=fit)
    return best if fit(best) else None


def _size_words(size: Size | None) -> frozenset[str]:
    return word_set(_SIZE_WORDS.get(size, size) if size else "")


def _with_word(portions: Sequence[Portion], word: str) -> list[Portion]:
    special = {"guideline", "calorie"} - {word}
    return [p for p in portions if word in _words(p.name) and not special & _words(p.name)]


def _measure_g(food: Food, unit: Unit, size: Size | None, words: frozenset[str]) -> float | None:
    is_drunk = food.group.role is Role.DRINK and unit in (Unit.CUP, Unit.GLASS)
    for listed in (food.portions, food.kindred) if unit is Unit.SERVING or is_drunk else ():
        if sized := [p for p in listed if _size_words(size) & _words(p.name)]:
            return _closest(food, sized, size, words | {"drink", "order", "bag"})
    if unit is Unit.SERVING:
        is_listed = food.serving_g == food.usda_serving_g
        return food.serving_g * SIZE_FACTORS.get(size, 1) if is_listed else None
    for listed, word in product((food.portions, food.kindred), _UNIT_WORDS.get(unit, (unit,))):
        if portions := _with_word(listed, word):
            # The kitchen's cup, not "1 medium ice cream cup".
            is_kitchen = word == "cup" and size is None
            kitchen = [p for p in portions if is_kitchen and p.name.startswith("1 cup")]
            return _closest(food, kitchen or portions, size, words | {word})
    return None


def _one_g(food: Food, size: Size | None, said: frozenset[str], may_be_large: bool) -> float | None:
    own = frozenset(plain_words(food.name)[:3]) | said - _MEASURES
    portions = [
        portion
        for portion in food.portions
        if not _words(portion.name) & (_NOT_ONE_OF_IT - ({"cup"} if size else set()))
        and not _WEIGHT_ALONE.match(portion.name)
    ]
    if sized := [portion for portion in portions if _size_words(size) & _words(portion.name)]:
        whole = [portion for portion in sized if not _words(portion.name) & _MEASURES - own]
        if whole or food.group.role is not Role.PLAIN:
            return _closest(food, whole or sized, size, own)
    if each := [portion for portion in portions if portion.name == "1 each"]:
        return each[0].grams * SIZE_FACTORS.get(size, 1)
    if food.group.role is Role.DRINK:
        return _measure_g(food, Unit.SERVING, size, said)
    if not may_be_large:
        largest_g = max(_LARGEST_HELPING_G, 2 * food.serving_g)
        portions = [portion for portion in portions if portion.grams <= largest_g]
    ordinary = [p for p in portions if _words(p.name) & _ORDINARY or not _words(p.name) & _SIZES]
    whole = [p for p in ordinary if not _words(p.name) & _MEASURES - own]
    portions = whole or [p for p in ordinary if _words(p.name) & _PIECES]
    return _closest(food, portions, size, own) if portions else None


def _closest(
    food: Food, portions: list[Portion], size: Size | None, words: frozenset[str]
) -> float:
    sizes = _size_words(size)

    def fit(portion: Portion) -> float:
        named = _words(portion.name)
        # USDA's usual serving is one or two of the usual portion.
        is_usual = food.usda_serving_g in (portion.grams, 2 * portion.grams)
        is_ordinary = is_usual or bool(named & _ORDINARY)
        other_sizes = named & _SIZES - sizes - _ORDINARY - words
        return (
            3 * len(named & sizes)
            + 0.8 * len(named & words - _IDLE)
            + 2 * _is_brand_said(portion, words)
            + 0.5 * is_ordinary
            + (0.4 if size else 1.4) * bool(named & {"nfs", "ns", "any"})
            + 0.6 * is_usual
            - (0.2 if is_ordinary or named & sizes else 1.5) * len(other_sizes)
            - 1.5 * ("extra" in other_sizes)
            - 0.3 * len(named - words - _SIZES - _ORDINARY - _IDLE)
        )

    best = max(portions, key=fit)
    share = 0.5 if best.name.startswith(("1/2", "1 half")) else 1
    return best.grams / share * (1 if sizes & _words(best.name) else SIZE_FACTORS.get(size, 1))


def _is_brand_said(portion: Portion, words: frozenset[str]) -> bool:
    """As "1 Nabisco Chips Ahoy!" is by "Chips Ahoy". Only brands have capitals."""
    brand = _words(" ".join(word for word in portion.name.split() if word.istitle()))
    return bool(brand) and 2 * len(brand & words) > len(brand)
