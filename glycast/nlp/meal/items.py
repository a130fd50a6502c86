"""A serving as an item of the draft, with the table's numbers."""

from dataclasses import replace
from typing import Any

from glycast.domain.draft import Item, SavedFood, Source
from glycast.nlp.foods.food import Food, Nutrients, Role
from glycast.nlp.foods.portions import SIZES, VOLUMES, Amount, grams_of
from glycast.nlp.foods.terms import singular, word_set
from glycast.nlp.meal.amounts import measure_of
from glycast.nlp.meal.serving import Serving

_MILK_IN_A_DRINK_G = 30
_MILK_ON_CEREAL_G = 150
# Of nuts or dried fruit, on porridge or yogurt.
_SPRINKLE_G, _DRY_FOOD_KCAL = 15, 230
_COUNTED_DISHES = word_set("enchiladas fajitas quesadillas samosas tamales scones waffles")
_COOKING_STATES = frozenset(["dry", "raw", "dried", "cooked", "boiled", "steamed", "fried"])


def said_of(serving: Serving) -> str:
    """The serving's own words. What another reader claimed, such as a dose, is left out."""
    positions = [token.i for token in serving.tokens]
    span = serving.tokens[0].doc[min(positions) : max(positions) + 1]
    said = "".join(" " if token.ent_type else token.text_with_ws for token in span)
    return " ".join(said.split()) + ")" * (said.count("(") > said.count(")"))


def item_of(serving: Serving) -> Item:
    amount = serving.amount
    is_assumed = amount.is_vague or not amount.is_stated
    if serving.saved:
        item, is_assumed = _saved_item(serving, serving.saved)
    elif serving.dish:
        item = _table_item(serving, serving.dish.match.food)
    else:
        item = Item(said_of(serving), grams=amount.weight_g)
    weight = amount.grams or amount.ounces or amount.ml
    return replace(
        item,
        quantity=weight * (amount.count or 1) if weight else amount.count,
        amount_assumed=is_assumed,
        grams_source=Source.STATED if weight and item.grams else item.grams_source,
    )


def _saved_item(serving: Serving, food: SavedFood) -> tuple[Item, bool]:
    """Also says whether its amount is assumed, as it is when a weight cannot be applied."""
    one, amount = food.as_item(said_of(serving)), serving.amount
    if amount.weight_g and food.grams:
        return one.scaled(amount.weight_g / food.grams), False
    return one.scaled(amount.count or 1), amount.count is None or amount.is_weighed


def _table_item(serving: Serving, food: Food) -> Item:
    item = food.as_item(said_of(serving), _grams(serving, food))
    for part in serving.left_out:
        bread = part.match.food
        item = _without(item, bread, bread.serving_g * (serving.amount.count or 1))
    return item


def _without(item: Item, bread: Food, bread_g: float) -> Item:
    part = bread.as_item("", min(bread_g, (item.grams or 0) / 2))
    left: dict[str, Any] = {
        field: round(max(getattr(item, field) - getattr(part, field), 0), 1)
        for field in ("grams", *Nutrients._fields)
    }
    return replace(item, food=f"{item.food}, without the bread", **left)


def may_be_dry_weight(serving: Serving) -> bool:
    """Rice and pasta are weighed dry as often as cooked, and dry has over twice the carbs."""
    amount, said = serving.amount, set(serving.terms)
    is_grain = bool(said & {"rice", "pasta", "spaghetti", "noodle", "couscous", "quinoa"})
    is_cooked = bool(serving.dish and serving.dish.match.food.per_100_g.carbs_g < 40)
    is_unsaid = amount.grams is not None and not said & _COOKING_STATES
    return is_grain and is_cooked and is_unsaid and serving.role is Role.STARCH


def is_wrongly_sugared(serving: Serving) -> bool:
    """Whether it was said to be sugar-free, and the table has only the ordinary kind."""
    if not serving.dish or "diet" not in serving.terms:
        return False
    name = serving.dish.match.name
    is_sweet = (
        serving.role in (Role.DRINK, Role.SWEET, Role.TOPPING) and name.food.per_100_g.carbs_g > 5
    )
    return is_sweet and not any(map(name.mentions, ("diet", "light", "reducedsugar")))


def _grams(serving: Serving, food: Food) -> float:
    host = serving.host
    if host and not serving.amount.is_stated:
        if food.group.role is Role.DRINK and "milk" in serving.terms:
            by_host = {Role.DRINK: _MILK_IN_A_DRINK_G, Role.CEREAL: _MILK_ON_CEREAL_G}
            return by_host.get(host.role or Role.PLAIN, food.serving_g)
        is_sprinkled = food.group.role is Role.PLAIN and food.per_100_g.kcal > _DRY_FOOD_KCAL
        if is_sprinkled and host.role in (Role.CEREAL, Role.SWEET):
            return min(food.serving_g, _SPRINKLE_G)
        per_slice = [portion for portion in food.portions if "per slice" in portion.name]
        on_sandwich = [p for p in food.portions if p.name.endswith("on regular sandwich")]
        if on_sandwich and host.role is Role.SANDWICH:
            return on_sandwich[0].grams
        if per_slice and host.role is Role.BREAD:
            return per_slice[0].grams * (host.amount.count or 1)
    said = {token.norm_ for token in serving.tokens}
    words = frozenset([*serving.terms, *(w for w in said if not measure_of(w) and w not in SIZES)])
    grams = grams_of(food, _as_sold(serving), words)
    if not serving.amount.is_stated and _is_plural(serving):
        grams = max(grams, grams_of(food, Amount(count=2), words))
    if not serving.amount.is_stated and _is_one_of_a_pair(serving, food):
        grams /= 2
    is_exact = serving.amount.is_weighed or serving.amount.measure in VOLUMES
    return grams * (food.group.british_scale if serving.is_british and not is_exact else 1)


def _as_sold(serving: Serving) -> Amount:
    """ "A Milky Way" is a bar, though "a chocolate" is a piece."""
    amount, name = serving.amount, serving.dish.match.name if serving.dish else None
    is_bar = name and name.is_brand and "bar" in name.kinds and (amount.count or 1) <= 2
    return (
        replace(amount, measure="bar")
        if is_bar and not (amount.measure or amount.sizes)
        else amount
    )


def _is_one_of_a_pair(serving: Serving, food: Food) -> bool:
    """A serving of biscuits is two, but "chocolate biscuit" is one."""
    word = serving.tokens[-1].norm_
    comes_in_pairs = ("1 each", food.serving_g / 2) in food.portions
    return comes_in_pairs and serving.role is Role.SWEET and singular(word) == word


def _is_plural(serving: Serving) -> bool:
    """ "Tacos" are at least two, though USDA's usual serving is one."""
    word = serving.tokens[-1].norm_
    is_counted = serving.role in (Role.SANDWICH, Role.BREAD) or word in _COUNTED_DISHES
    return is_counted and singular(word) != word
