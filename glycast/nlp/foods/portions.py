"""The weight of a household amount of a food."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from glycast.nlp.foods.food import USUAL_SERVING, Food, Portion, Role
from glycast.nlp.foods.terms import plain_words, word_set

ML_PER_CUP = 240
ML_PER_FL_OZ = 29.57
GRAMS_PER_OUNCE = 28.35

# Measures by their volume in millilitres, for a food that lists no such portion.
_VOLUMES_ML = {
    "cup": ML_PER_CUP, "tablespoon": 15, "teaspoon": 5, "spoon": 10, "bowl": 320, "plate": 420,
    "glass": 250, "mug": 300, "can": 355, "bottle": 500, "shot": 44, "splash": 30, "ladle": 120,
    "scoop": 120, "handful": 70, "dollop": 30, "drizzle": 10, "dash": 2, "pinch": 0.5, "sip": 20,
    "sprinkle": 5, "knob": 12, "bite": 20, "drop": 1, "smear": 10,
}  # fmt: skip
# Where a food lacks a measure, the measures that come closest.
_ALIKE = {
    "slice": ("piece", "wedge"), "piece": ("slice",), "wedge": ("slice", "piece"),
    "bag": ("package", "pouch", "packet"), "packet": ("package", "bag", "pouch", "container"),
    "package": ("packet", "bag", "pouch", "container"), "pouch": ("package", "packet", "bag"),
    "box": ("container", "package"), "carton": ("container", "box"),
    "tub": ("container", "order", "jar"),
    "container": ("tub", "package", "packet", "box"), "can": ("bottle",), "bottle": ("can",),
    "square": ("piece",), "bar": ("pouch",),
    "cubic": (), "surface": (), "order": (), "serving": (), "tube": (),
    "jar": ("container",),
    "stick": (), "cube": (), "pat": (), "link": (), "strip": ("slice",), "loaf": (), "cone": (),
    "ear": (), "finger": (), "sleeve": (), "tablet": (), "leaf": (), "clove": (), "spear": (),
}  # fmt: skip
PACKAGES = word_set("can bottle tube jar packet pouch bag box")
VOLUMES = frozenset(_VOLUMES_ML)
MEASURES = frozenset(_VOLUMES_ML) | frozenset(_ALIKE)
# A size that the food does not list scales its ordinary portion.
SIZES = {
    "miniature": 0.4, "fun": 0.4, "small": 0.7, "thin": 0.8, "personal": 1.0, "individual": 1.0,
    "medium": 1.0, "regular": 1.0, "thick": 1.4, "large": 1.4, "king": 1.8, "extra": 1.25,
    "footlong": 2.5, "kid": 0.6, "calorie": 0.6, "sharing": 3.0,
}  # fmt: skip
_SAME_AS = {"snack": "fun", "submarine": "sub", "child": "kid", "bite": "miniature"}
_ORDINARY = word_set("each medium regular nfs ns any full")
_PIECES = word_set("piece slice link stick strip tablet square cone")
_IDLE = word_set("or size as to of single cooked fast food fl oz ml")
_NOT_ONE_OF_IT = word_set("cup tablespoon teaspoon inch guideline yield quantity calorie")
_WEIGHT_ALONE = re.compile(r"1 (fl )?oz")
# No one means a family pie by "a pie".
_LARGEST_HELPING_G = 400


@dataclass(frozen=True, slots=True)
class Amount:
    """How much was said. Each part is missing unless it was."""

    count: float | None = None
    measure: str | None = None
    sizes: frozenset[str] = frozenset()
    # Of one, when there is a count as well.
    grams: float | None = None
    ounces: float | None = None
    ml: float | None = None
    # "Some", "a few", "2 or 3".
    is_vague: bool = False
    # "15 or 50": too far apart for the middle to do.
    is_unclear: bool = False

    @property
    def is_weighed(self) -> bool:
        return (self.grams, self.ounces, self.ml) != (None, None, None)

    @property
    def weight_g(self) -> float | None:
        """For a food whose density is not known, a millilitre is taken as a gram."""
        one_g = self.grams or self.ml or (self.ounces or 0) * GRAMS_PER_OUNCE
        return round(one_g * (self.count or 1), 1) or None

    @property
    def is_stated(self) -> bool:
        return self.is_weighed or self.count is not None or bool(self.measure or self.sizes)


def grams_of(food: Food, amount: Amount, words: frozenset[str]) -> float:
    """`words` are the food's own, which may single out a portion: "a school carton of juice"."""
    count = 1 if amount.count is None else amount.count
    if amount.grams is not None:
        return count * amount.grams
    if amount.ounces is not None and food.group.role is not Role.DRINK:
        return count * amount.ounces * GRAMS_PER_OUNCE
    if amount.is_weighed:
        return count * (amount.ml or (amount.ounces or 0) * ML_PER_FL_OZ) * _grams_per_ml(food)
    if amount.measure:
        return count * _measure_g(food, amount.measure, amount.sizes, words)
    # "A small fries" is an order of them.
    is_plural = bool(words & {"fries", "chips", "crisps"}) and food.group.role is not Role.SWEET
    if (amount.count is not None or amount.sizes) and not (is_plural and count <= 1):
        return count * _one_g(food, amount, words)
    return count * _measure_g(food, "order" if amount.sizes else "serving", amount.sizes, words)


@lru_cache(maxsize=4096)
def _words(portion_name: str) -> frozenset[str]:
    words = frozenset(word for word in plain_words(portion_name) if word.isalpha())
    return words | {_SAME_AS[word] for word in words & _SAME_AS.keys()}


def packages_of(food: Food) -> frozenset[str]:
    return PACKAGES.intersection(word for p in food.portions for word in _words(p.name))


def _with_word(portions: Sequence[Portion], word: str) -> list[Portion]:
    special = {"guideline", "calorie"} - {word}
    return [p for p in portions if word in _words(p.name) and not special & _words(p.name)]


def _grams_per_ml(food: Food) -> float:
    for start, ml in (("1 fl oz", ML_PER_FL_OZ), ("1 cup", ML_PER_CUP), ("1 tablespoon", 15)):
        for portion in food.portions:
            if portion.name.startswith(start) and "yield" not in portion.name:
                return portion.grams / ml
    return food.group.cup_g / ML_PER_CUP


def _measure_g(food: Food, measure: str, sizes: frozenset[str], words: frozenset[str]) -> float:
    if "calorie" in sizes and (counted := _with_word(food.portions + food.kindred, "calorie")):
        return counted[0].grams
    if (
        "fun" in sizes
        and not _with_word(food.portions, "fun")
        and _with_word(food.portions, "small")
    ):
        sizes = frozenset(["small"])
    is_order = measure in ("serving", "order") or (
        food.group.role is Role.DRINK and measure in ("cup", "glass")
    )
    for listed in (food.portions, food.kindred) if is_order else ():
        if sized := [p for p in listed if sizes & _words(p.name)]:
            return _closest(food, sized, sizes, words | {"drink", "order", "bag"})
    if measure == "serving":
        return food.serving_g * _scale(sizes)
    alike = (measure, *_ALIKE.get(measure, ()))
    for listed, word in product((food.portions, food.kindred), alike):
        if portions := _with_word(listed, word):
            # The kitchen's cup, not "1 medium ice cream cup".
            kitchen = [
                p for p in portions if word == "cup" and not sizes and p.name.startswith("1 cup")
            ]
            return _closest(food, kitchen or portions, sizes, words | {word})
    if measure in _VOLUMES_ML:
        return _VOLUMES_ML[measure] * _grams_per_ml(food) * _scale(sizes)
    if measure in _PIECES:
        return _one_g(food, Amount(count=1, sizes=sizes), words)
    return food.serving_g * _scale(sizes)


def _one_g(food: Food, amount: Amount, words: frozenset[str]) -> float:
    own, sizes = frozenset(plain_words(food.name)[:3]) | words, amount.sizes
    portions = [
        portion
        for portion in food.portions
        if not _words(portion.name) & (_NOT_ONE_OF_IT - ({"cup"} if sizes else set()))
        and not _WEIGHT_ALONE.match(portion.name)
    ]
    if sized := [portion for portion in portions if sizes & _words(portion.name)]:
        whole = [portion for portion in sized if not _words(portion.name) & MEASURES - own]
        if whole or food.group.role is not Role.PLAIN:
            return _closest(food, whole or sized, sizes, own)
    if each := [portion for portion in portions if portion.name == "1 each"]:
        return each[0].grams * _scale(sizes)
    if food.group.role is Role.DRINK:
        return _measure_g(food, "serving", sizes, words)
    if "whole" not in words and (amount.count or 1) >= 1:
        largest_g = max(_LARGEST_HELPING_G, 2 * food.serving_g)
        portions = [portion for portion in portions if portion.grams <= largest_g]
    ordinary = [
        p for p in portions if _words(p.name) & _ORDINARY or not _words(p.name) & SIZES.keys()
    ]
    whole = [p for p in ordinary if not _words(p.name) & MEASURES - own]
    if portions := whole or [p for p in ordinary if _words(p.name) & _PIECES]:
        return _closest(food, portions, sizes, own)
    has_serving = any(portion.name == USUAL_SERVING for portion in food.portions)
    return (food.serving_g if has_serving else food.group.piece_g) * _scale(sizes)


def _closest(
    food: Food, portions: list[Portion], sizes: frozenset[str], words: frozenset[str]
) -> float:
    def fit(portion: Portion) -> float:
        named = _words(portion.name)
        # USDA's usual serving is one or two of the usual portion.
        is_usual = food.serving_g in (portion.grams, 2 * portion.grams)
        is_ordinary = is_usual or bool(named & _ORDINARY)
        other_sizes = named & SIZES.keys() - sizes - _ORDINARY
        return (
            3 * len(named & sizes)
            + 0.8 * len(named & words - _IDLE)
            + 2 * _is_brand_said(portion, words)
            + 0.5 * is_ordinary
            + 0.4 * bool(named & {"nfs", "ns", "any"})
            + 0.6 * is_usual
            - (0.2 if is_ordinary or named & sizes else 1.5) * len(other_sizes)
            - 1.5 * ("extra" in other_sizes)
            - 0.3 * len(named - words - SIZES.keys() - _ORDINARY - _IDLE)
        )

    best = max(portions, key=fit)
    share = 0.5 if best.name.startswith(("1/2", "1 half")) else 1
    return best.grams / share * _scale(frozenset() if sizes & _words(best.name) else sizes)


def _is_brand_said(portion: Portion, words: frozenset[str]) -> bool:
    """As "1 Nabisco Chips Ahoy!" is by "Chips Ahoy". Only brands have capitals."""
    brand = _words(" ".join(word for word in portion.name.split() if word.istitle()))
    return bool(brand) and 2 * len(brand & words) > len(brand)


def _scale(sizes: frozenset[str]) -> float:
    factors = [SIZES[size] for size in sizes] or [1.0]
    return min(factors) if min(factors) < 1 else max(factors)
