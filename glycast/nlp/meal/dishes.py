"""The table's food for a phrase, or for several phrases that describe one dish."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from glycast.nlp.foods.food import Role, data_rows
from glycast.nlp.foods.index import Match, Query
from glycast.nlp.foods.portions import MEASURES, Amount
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.terms import terms, word_set
from glycast.nlp.foods.vocabulary import BROADER, MAKERS, is_describing
from glycast.nlp.meal.filler import is_filler
from glycast.nlp.meal.links import Link, is_prose
from glycast.nlp.meal.phrases import Phrase

COMPOSITE = (Role.DISH, Role.SANDWICH, Role.SWEET)
ADDING = (Link.WITH, Link.MADE_OF, Link.ON)
LISTING = (Link.AND, Link.COMMA)
# How much more a longer name may leave unsaid, and still be what several phrases mean together.
MERGE_SLACK = 0.7
_MOST_PARTS = 6
_MOST_WHOLES = 6
# In English the last noun says what a food is, so an earlier one must fit this much better.
_EARLIER_HEAD_COST = 2.0
_FORMS = word_set("bar cone stick tablet tube")
SHAPES = (MEASURES - _FORMS) | word_set("patty fruit heart fillet root grain")
_DRY_GOODS = word_set(
    "rice pasta spaghetti noodle lentil chickpea quinoa couscous bulgur barley millet"
)
# "Banana toast" has banana on it, unlike banana bread.
ON_TOAST = word_set("banana egg cheese")
_BUNS = word_set("bun biscuit roll muffin bagel croissant sub")
# What goes into a dish without changing its carbs much.
_FILLING_CARBS_PER_100_G = 12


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
        if match and (
            _is_brand_in_full(match, said) or match.unsaid < _most_unsaid(phrase, head, table)
        ):
            # A brand may come before its flavour: "Cheerios Apple Cinnamon".
            is_early = position > 0 and not _is_brand_in_full(match, said)
            found.append((match.score - _EARLIER_HEAD_COST * is_early, Dish(query, match)))
    return max(found, key=lambda scored: scored[0])[1] if found else None


def _is_brand_in_full(match: Match, said: Sequence[str]) -> bool:
    brand = match.name.refunds.keys() - MAKERS
    return match.name.is_brand and brand <= set(said) and not all(map(is_filler, brand))


def _most_unsaid(phrase: Phrase, head: str, table: FoodTable) -> float:
    """A word from a longer name does not stand for it, least of all beside a strange word."""
    if phrase.unknown or (is_filler(head) and len(phrase.nouns) == 1):
        return 1.2
    return 4.5 if table.is_food(head) else 1.9


def longest_dish(
    parts: Sequence[tuple[Phrase, Dish | None]], table: FoodTable
) -> tuple[Dish | None, int]:
    """The one food that the most of the leading phrases describe, and how many they are."""
    count = 1
    while count < min(len(parts), _MOST_PARTS) and _may_be_a_part(parts[count][0]):
        count += 1
    for length in range(count, 1, -1):
        if parts[0][1] and parts[length - 1][1] and (dish := _as_one(parts[:length], table)):
            return dish, length
    for length in range(2, count + 1):
        *contents, (last, whole) = parts[:length]
        if whole and all(_is_contents(*part, last, whole) for part in contents):
            return whole, length
        if last.link not in LISTING:
            break
    return parts[0][1], 1


def _is_contents(phrase: Phrase, dish: Dish | None, later: Phrase, whole: Dish) -> bool:
    """ "A ham and pickle sandwich" is a sandwich, though the table has none with both."""
    if not dish or later.link is not Link.AND:
        return False
    if "baby" in later.terms[1:]:
        return phrase.amount.measure in (None, "jar", "pouch", "container", "serving", "tub")
    if len(later.nouns) < 2:
        return False
    is_contents = dish.is_filling or (dish.role is Role.PLAIN and whole.query.head == "soup")
    is_counted = (phrase.amount.count or 1) > 1 and not phrase.amount.measure
    return is_contents and not is_counted and whole.role in (Role.DISH, Role.SANDWICH)


def _may_be_a_part(phrase: Phrase) -> bool:
    if phrase.saved is not None or phrase.link not in ADDING + LISTING:
        return False
    is_single = phrase.amount.count in (None, 1) and not (
        phrase.amount.measure or phrase.amount.is_weighed
    )
    has_own_amount = phrase.amount.is_stated and not (is_single and phrase.link in ADDING)
    return not has_own_amount or (
        phrase.link is Link.ON and phrase.amount.is_weighed and phrase.trails
    )


def _as_one(parts: Sequence[tuple[Phrase, Dish | None]], table: FoodTable) -> Dish | None:
    dishes = [(phrase, dish) for phrase, dish in parts if dish]
    (first_phrase, first), (last_phrase, last) = dishes[0], dishes[-1]
    said = tuple(t for phrase, dish in parts for t in (dish.query.terms if dish else phrase.terms))
    queries = [Query(said, first.query.head)]
    # "Ham and cheese sandwich"
    is_listed = all(phrase.link in LISTING for phrase, _ in parts[1:])
    if (is_listed or (last.query.head == "soup" and first.is_filling)) and len(
        last_phrase.nouns
    ) > 1:
        queries.append(Query(said, last.query.head))
    if _is_in_a_bun(dishes):
        queries.append(Query((*said, "sandwich"), "sandwich"))
    found = [
        Dish(query, match)
        for query in queries
        for match in filter(None, (table.match(query), *table.ranked(query, _MOST_WHOLES)))
    ]
    fitting = [dish for dish in found if _means_all(dish, dishes, first_phrase.amount)]
    return max(fitting, key=lambda dish: round(dish.match.score * 4), default=None)


def _is_in_a_bun(dishes: Sequence[tuple[Phrase, Dish]]) -> bool:
    """ "Egg and bacon on a biscuit", "a bagel filled with ham": a sandwich by another name."""
    (_, first), *_, (last_phrase, last) = dishes
    if first.query.head in _BUNS and dishes[1][0].link in ADDING:
        return all(dish.is_filling and dish.role is Role.PLAIN for _, dish in dishes[1:])
    holds = last.query.head in _BUNS and (last_phrase.link is Link.ON or len(last_phrase.nouns) > 1)
    return holds and all(dish.is_filling for _, dish in dishes[:-1])


def _means_all(whole: Dish, dishes: Sequence[tuple[Phrase, Dish]], amount: Amount) -> bool:
    name, first = whole.match.name, dishes[0][1]
    keeps_head = whole.query.head == first.query.head
    if whole.query.head not in name.heads and not (
        keeps_head and whole.query.head not in first.match.name.heads
    ):
        return False
    kept = [t for t in first.query.terms if t in first.match.name.refunds and not is_describing(t)]
    if not all(map(name.mentions, kept)):
        return False
    # Milk in tea is not chai.
    if first.query.head in ("tea", "coffee") and not amount.is_weighed:
        return False
    is_added = is_made = False
    for position, (phrase, dish) in enumerate(dishes[1:], 2):
        is_added |= phrase.link in ADDING
        is_made |= phrase.link is Link.MADE_OF
        head = dish.query.head
        is_apposed = (
            phrase.link is Link.COMMA and amount.is_weighed and is_prose(phrase.tokens[0].doc)
        )
        # What is in a dish or in a weight is part of it; what goes on yogurt or potatoes is extra.
        is_within = whole.role in (Role.DISH, Role.SANDWICH) or amount.is_weighed or is_made
        if head not in name.refunds and not is_within:
            return False
        if not name.mentions(head):
            if position == len(dishes) or not dish.is_filling:
                return False
        elif keeps_head:
            # "Coffee and cake" is not coffee cake.
            is_joined = is_added or is_apposed or {head, BROADER.get(head)} & name.joined
            is_plateful = name.is_everyday and head in name.joined
            if not is_joined or (_is_side(dish, first, phrase, amount) and not is_plateful):
                return False
    return whole.match.unsaid <= max(
        first.match.unsaid, 0.2 if not amount.is_weighed else 0.7
    ) + MERGE_SLACK * (1 if keeps_head else 3)


def _is_side(dish: Dish, first: Dish, phrase: Phrase, amount: Amount) -> bool:
    """The table's "curry with rice" is one cup in all; a plate of the two is a serving of each."""
    is_measured = amount.is_weighed or amount.measure is not None
    is_within = phrase.link is Link.MADE_OF or first.role is Role.SANDWICH
    return dish.role in (Role.STARCH, Role.BREAD) and not is_measured and not is_within
