"""The table's food for a phrase."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from glycast.nlp.foods.food import Role, data_rows
from glycast.nlp.foods.index import Match, Query
from glycast.nlp.foods.portions import MEASURES, Amount
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.terms import terms, word_set
from glycast.nlp.foods.vocabulary import MAKERS, is_describing
from glycast.nlp.meal.filler import is_common_english, is_filler
from glycast.nlp.meal.links import Link
from glycast.nlp.meal.phrases import Phrase

COMPOSITE = (Role.DISH, Role.SANDWICH, Role.SWEET)
ADDING = (Link.WITH, Link.MADE_OF, Link.ON)
LISTING = (Link.AND, Link.COMMA)
# In English the last noun says what a food is, so an earlier one must fit this much better.
_EARLIER_HEAD_COST = 2.0
_FORMS = word_set("bar cone stick tablet tube")
SHAPES = (MEASURES - _FORMS) | word_set("patty fruit heart fillet root grain")
_DRY_GOODS = word_set(
    "rice pasta spaghetti noodle lentil chickpea quinoa couscous bulgur barley millet"
)
# "Banana toast" has banana on it, unlike banana bread.
ON_TOAST = word_set("banana egg cheese")
BUNS = word_set("bun biscuit roll muffin bagel croissant sub")
# What goes into a dish without changing its carbs much.
_FILLING_CARBS_PER_100_G = 12
BASES = (Role.BREAD, Role.STARCH, Role.CEREAL)
_MAINS = (Role.DISH, Role.SANDWICH)
_NAMED_AFTER_THEIR_USE = word_set("sauce seasoning dip dressing syrup filling")


class Dish(NamedTuple):
    query: Query
    match: Match

    @property
    def role(self) -> Role:
        return self.match.food.group.role

    @property
    def is_filling(self) -> bool:
        is_light = self.match.food.per_100_g.carbs_g < _FILLING_CARBS_PER_100_G
        return self.role is Role.TOPPING or (self.role is Role.PLAIN and is_light)


@cache
def _british_terms() -> dict[str, list[str]]:
    return {row["word"]: terms(row["meaning"]) for row in data_rows("british_terms.csv")}


def dish_of(phrase: Phrase, table: FoodTable, is_british: bool) -> Dish | None:
    said, measure = phrase.terms, phrase.amount.measure
    # "Chocolate-covered" alone describes the food before it.
    is_afterthought = phrase.link in (Link.COMMA, Link.CORRECTION) and phrase.tokens[0].i > 1
    is_unmeasured = phrase.amount in (Amount(), Amount(count=1))
    if is_afterthought and is_unmeasured and phrase.is_adjective:
        return None
    if is_british and len(phrase.nouns) == 1 and measure not in ("bag", "packet", "package"):
        said = [local for term in said for local in _british_terms().get(term, [term])]
    if "toast" in phrase.words and "toasted" in said:
        said = [term for term in said if term not in ON_TOAST]
    if _DRY_GOODS & set(said):
        said = ["dry" if term in ("raw", "dried") else term for term in said]
    if measure in _FORMS and said:
        said = [measure, *said] if phrase.nouns else [*said, measure]
    nouns = list(dict.fromkeys(term for term in reversed(said) if not is_describing(term)))
    if nouns == ["spread"] and len(said) == 1:
        return None
    # "Cucumber slices" are cucumber.
    nouns.sort(key=lambda noun: noun in SHAPES)
    found = []
    for position, head in enumerate(nouns[:4]):
        query = Query(tuple(said), head, measure=measure)
        match = table.match(query)
        # "Lightly salted" is a brand of peanuts, but not in passing.
        if (
            match
            and match.name.is_brand
            and all(map(is_filler, nouns))
            and not phrase.amount.is_stated
        ):
            continue
        if match and (
            _is_brand_in_full(match, said) or match.unsaid < _most_unsaid(phrase, head, table)
        ):
            # A brand may come before its flavour: "Cheerios Apple Cinnamon".
            is_form_of_it = nouns[0] in _FORMS and match.name.is_everyday and match.unsaid < 0
            is_early = position > 0 and not (is_form_of_it or _is_brand_in_full(match, said))
            found.append((match.score - _EARLIER_HEAD_COST * is_early, Dish(query, match)))
    best = max(found, key=lambda scored: scored[0])[1] if found else None
    if (
        best
        and phrase.amount.count
        and measure in (None, "slice", "bowl")
        and not phrase.amount.is_weighed
    ):
        return next((dish for _, dish in found if _is_what_is_counted(dish, best)), best)
    return best


def _is_what_is_counted(base: Dish, last: Dish) -> bool:
    """In "2 toast butter" it is the toast."""
    is_apart = not last.match.name.mentions(base.query.head) and stands_beside(base, last)
    return is_apart and base.role in BASES and last.role in (Role.TOPPING, Role.DRINK)


def _is_brand_in_full(match: Match, said: Sequence[str]) -> bool:
    brand = match.name.refunds.keys() - MAKERS
    return match.name.is_brand and brand <= set(said) and not all(map(is_filler, brand))


def _most_unsaid(phrase: Phrase, head: str, table: FoodTable) -> float:
    """A word from a longer name does not stand for it, least of all beside a strange word."""
    if phrase.unknown or (is_filler(head) and len(phrase.nouns) == 1):
        return 1.2
    # A rare word is no accident: "pozole" means "Soup, pozole".
    return 4.5 if table.is_food(head) or not is_common_english(head) else 1.9


def stands_beside(other: Dish, dish: Dish) -> bool:
    """ "Burger fries coke" is three foods; "burger sauce" and "oreo milkshake" are one."""
    if other.match.food is dish.match.food or dish.query.head in _NAMED_AFTER_THEIR_USE:
        return False
    beside = {
        Role.TOPPING: (*_MAINS, *BASES, Role.SWEET),
        Role.DRINK: (*_MAINS, *BASES),
        Role.SWEET: _MAINS,
        Role.CEREAL: (Role.DRINK,),
    }
    return dish.role in (Role.PLAIN, Role.BREAD, Role.STARCH) or other.role in beside.get(
        dish.role, ()
    )
