"""The one food that several phrases describe together: "ham and cheese on rye"."""

from collections.abc import Sequence

from glycast.nlp.foods.food import Role
from glycast.nlp.foods.index import Query
from glycast.nlp.foods.portions import Amount
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.vocabulary import BROADER, is_describing
from glycast.nlp.meal.dishes import ADDING, BUNS, LISTING, Dish
from glycast.nlp.meal.links import Link, is_prose
from glycast.nlp.meal.phrases import Phrase

# How much more a longer name may leave unsaid, and still be what several phrases mean together.
MERGE_SLACK = 0.7
_MOST_PARTS = 6
_MOST_WHOLES = 6
_UNSAID_IN_A_LIST, _UNSAID_IN_ONE_DISH = 0.2, 1.0


def longest_dish(
    parts: Sequence[tuple[Phrase, Dish | None]], table: FoodTable
) -> tuple[Dish | None, int]:
    """The one food that the most of the leading phrases describe, and how many they are."""
    count = 1
    while count < min(len(parts), _MOST_PARTS) and _may_be_a_part(parts[count][0]):
        count += 1
    is_baby_food = any("babyfood" in phrase.terms for phrase, _ in parts[1:count])
    for length in range(0 if is_baby_food else count, 1, -1):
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
    if "babyfood" in later.terms[1:]:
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
    if first.query.head in BUNS and dishes[1][0].link in ADDING:
        return all(dish.is_filling and dish.role is Role.PLAIN for _, dish in dishes[1:])
    holds = last.query.head in BUNS and (last_phrase.link is Link.ON or len(last_phrase.nouns) > 1)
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
    free = _UNSAID_IN_ONE_DISH if amount.is_weighed or is_made else _UNSAID_IN_A_LIST
    slack = MERGE_SLACK * (1 if keeps_head else 3)
    return whole.match.unsaid <= max(first.match.unsaid, free) + slack


def _is_side(dish: Dish, first: Dish, phrase: Phrase, amount: Amount) -> bool:
    """The table's "curry with rice" is one cup in all; a plate of the two is a serving of each."""
    is_measured = amount.is_weighed or amount.measure is not None
    is_within = phrase.link is Link.MADE_OF or first.role is Role.SANDWICH
    return dish.role in (Role.STARCH, Role.BREAD) and not is_measured and not is_within
