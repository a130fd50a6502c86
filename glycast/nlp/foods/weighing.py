"""The weight of an amount of a food."""

from glycast.nlp.foods.food import Food
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.measures import Quantity, Weight
from glycast.nlp.foods.portions import MEASURES, SIZES, Amount, grams_of
from glycast.nlp.foods.terms import plain_words


def weigh(food: Food, quantity: Quantity, locale: Locale, said: str = "") -> Weight:
    """`said` may single out one of the food's portions: "a school carton of juice"."""
    size = {"mini": "miniature", "extra_large": "large"}.get(quantity.size or "", quantity.size)
    amount = Amount(
        quantity.count,
        quantity.unit if quantity.unit in MEASURES else None,
        frozenset([size] if size in SIZES and size else []),
        quantity.grams,
        quantity.ounces,
        quantity.ml,
    )
    grams = grams_of(food, amount, frozenset(plain_words(said)))
    spread = 1.0 if amount.is_weighed else 1.25 if amount.is_stated else 1.5
    return Weight(grams, grams / spread, grams * spread)
