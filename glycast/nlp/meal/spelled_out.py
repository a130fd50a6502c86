"""One food that is spelled out over several phrases: "an egg, cheese and bacon biscuit"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile, zip_longest

from glycast.nlp.foods.food import Food, Role
from glycast.nlp.foods.plates import MEAL, WITH_FRIES
from glycast.nlp.foods.table import Candidate
from glycast.nlp.foods.vocabulary import vocabulary
from glycast.nlp.meal.pantry import Pantry
from glycast.nlp.meal.serving import is_stated, is_weighed
from glycast.nlp.parsed import Link, Phrase
from glycast.nlp.tagger.tags import Kind

_EATEN = (Kind.EAT, Kind.PART)
_MADE_UP = (Role.DISH, Role.SANDWICH)
_STAPLES = (Role.STARCH, Role.BREAD, Role.CEREAL)
_LISTED = (Link.COMMA, Link.AND, Link.NEXT)
_LONGEST_DESCRIPTION = 6
# Terms of the table's vocabulary, which every language's words are read into.
_FILLED = frozenset(["filled", "stuffed", "packed", "loaded"])
_CRUSTS = frozenset(["thincrust", "mediumcrust", "thickcrust"])
_LEAN_G = 5
_SURE = 0.4
_LEADING_WORDS = re.compile(r"[\w\s-]*")


def spelled_out(phrases: Sequence[Phrase], pantry: Pantry) -> Iterator[Phrase]:
    """The phrases again, with those that only go on describing a food taken into it."""
    rest = _without_praise(_with_late_weights(_glued(phrases, pantry), pantry), pantry)
    while rest:
        head, *rest = rest
        if head.kind in _EATEN and head.name and not pantry.own.saved(head.name):
            head = _with_crust(_as_meal(head, pantry), pantry)
            tail = _tail(head, rest[:_LONGEST_DESCRIPTION], pantry)
            head, taken = _described(head, tail, pantry)
            rest = _as_foods(rest[taken:], head, pantry)
        yield head


def _as_foods(rest: list[Phrase], head: Phrase, pantry: Pantry) -> list[Phrase]:
    """Only a made-up dish has contents to weigh: "71 g of tortilla filled with 28 g of ham"."""
    food = pantry.food(head.name)
    if food is None or not (is_weighed(head.amount.quantity) or food.group.name == "flatbread"):
        return rest
    if head.kind is Kind.PART or food.is_made_up or food.group.role is Role.CEREAL:
        return rest
    parts = [*takewhile(lambda phrase: phrase.kind is Kind.PART, rest)]
    return [*(replace(part, kind=Kind.EAT) for part in parts), *rest[len(parts) :]]


def _glued(phrases: Sequence[Phrase], pantry: Pantry) -> list[Phrase]:
    """A hyphen never parts two foods: "a custard-filled doughnut"."""
    found: list[Phrase] = []
    for phrase in phrases:
        last = found[-1] if found and found[-1].kind in _EATEN else None
        if last and phrase.name and not is_weighed(phrase.amount.quantity):
            joint = re.escape(phrase.joint).replace(r"\ ", r"\s*")
            written = re.search(
                rf"{re.escape(last.said)}\s*{joint}\s*{re.escape(phrase.said)}", pantry.text
            )
            gap = written[0][len(last.said) - 1 :] if written else ""
            if written and re.match(r"\w-\w|-\w", gap) and not is_stated(phrase.amount.quantity):
                name = " ".join(
                    f"{last.name} {phrase.joint} {phrase.name}".replace("-", " ").split()
                )
                phrase = replace(found.pop(), said=written[0], name=name, trailing=phrase.trailing)
        found.append(phrase)
    return found


def _with_late_weights(phrases: list[Phrase], pantry: Pantry) -> list[Phrase]:
    """In "a cup of coffee, weighing 360 g" the weight is the coffee's."""
    found: list[Phrase] = []
    for phrase, following in zip_longest(phrases, phrases[1:]):
        last = found[-1] if found and found[-1].kind in _EATEN else None
        is_loose = is_weighed(phrase.amount.quantity) and _is_praise(phrase, pantry)
        is_before_food = following and not is_stated(following.amount.quantity)
        if last and is_loose and not (is_before_food or is_weighed(last.amount.quantity)):
            amount = replace(phrase.amount, quantity=replace(phrase.amount.quantity, count=None))
            phrase = replace(found.pop(), amount=amount, portion=phrase.portion)
        found.append(phrase)
    return found


def _as_meal(head: Phrase, pantry: Pantry) -> Phrase:
    """A chain's "meal" has fries, whether or not the tagger took the word for part of the name."""
    terms = vocabulary(pantry.locale.language).terms
    words = f"{head.joint.rpartition(' ')[2]} {head.said} {head.trailing.partition(' ')[0]}"
    if MEAL not in terms(words) or MEAL in terms(head.name):
        return head
    meal = pantry.food(name := f"{head.name} {MEAL}")
    return replace(head, name=name) if meal and meal.name.endswith(WITH_FRIES) else head


def _tail(head: Phrase, rest: list[Phrase], pantry: Pantry) -> list[Phrase]:
    """After a bare "sandwich", whatever the sentence goes on to name says which."""
    food = pantry.food(head.name)
    is_bare = (
        food and food.group.role is Role.SANDWICH and head.name.split()[-1] in food.group.called
    )
    if rest and is_bare and rest[0].link is Link.NEW and rest[0].joint.replace(" ", "").isalpha():
        rest = [replace(rest[0], link=Link.WITH, joint=""), *rest[1:]]
    return list(takewhile(_may_describe, rest))


def _without_praise(phrases: list[Phrase], pantry: Pantry) -> list[Phrase]:
    """In "a hearty dinner of stew" there is one food."""
    found: list[Phrase] = []
    for phrase in phrases:
        last = found[-1] if found else None
        is_food = phrase.name and phrase.kind in _EATEN and phrase.link is not Link.AND
        is_apart = last and is_weighed(last.amount.quantity) and phrase.amount.quantity.unit
        if last and is_food and not is_apart and _is_praise(last, pantry):
            found.pop()
            is_its_weight = is_weighed(last.amount.quantity) and not is_weighed(
                phrase.amount.quantity
            )
            kept = last if is_its_weight else phrase
            phrase = replace(
                phrase, kind=last.kind, link=last.link, amount=kept.amount, portion=kept.portion
            )
        found.append(phrase)
    return found


def _is_praise(phrase: Phrase, pantry: Pantry) -> bool:
    is_named = pantry.candidates(phrase.name) or pantry.own.has_word(phrase.name)
    words = phrase.name.split()
    is_known = bool(words) and all(pantry.table.has_word(word, pantry.locale) for word in words)
    is_known &= not pantry.names_maker(phrase.name)
    return (
        phrase.kind in _EATEN and is_known and not (is_named or pantry.changes_carbs(phrase.name))
    )


def _may_describe(phrase: Phrase) -> bool:
    quantity = phrase.amount.quantity
    if phrase.kind not in _EATEN or not phrase.name or is_weighed(quantity):
        return False
    if phrase.kind is Kind.PART:
        return quantity.count is None or (quantity.unit is None and quantity.count == 1)
    if not is_stated(quantity):
        return phrase.link not in (Link.NEW, Link.PLUS, Link.INSTEAD)
    # "On a white bun", "with a thin crust".
    return (
        phrase.link in (Link.ON, Link.WITH)
        and quantity.unit is None
        and quantity.count in (None, 1)
    )


def _described(head: Phrase, tail: list[Phrase], pantry: Pantry) -> tuple[Phrase, int]:
    """The head with all of its tail that describes it, and how many phrases that is."""
    name, taken = head.name, 0
    for count in range(len(tail), -1, -1) if pantry.locale.is_american else ():
        if whole := _as_analysed([head, *tail[:count]], pantry):
            name, taken = whole, count
            break
    if not taken and head.is_in_prose:
        name, taken = _ending_in_dish(head, tail, pantry) or (name, 0)
    food = pantry.food(name)
    if food and is_weighed(head.amount.quantity):
        taken += len([*takewhile(lambda phrase: _is_in(food, phrase, pantry), tail[taken:])])
    elif food and food.is_made_up and tail and _says_filled(tail[0].joint, pantry):
        taken += len([*takewhile(lambda phrase: _is_filling(phrase, pantry), tail[taken:])])
    elif food and food.is_made_up:
        taken += len([*takewhile(lambda phrase: _is_on(food, phrase, pantry), tail[taken:])])
    run = [head, *tail[:taken]]
    said = " ".join([head.said, *(f"{p.joint} {p.said}".strip() for p in run[1:])])
    return replace(head, name=name, said=said.replace(" ,", ","), trailing=run[-1].trailing), taken


def _ending_in_dish(head: Phrase, tail: list[Phrase], pantry: Pantry) -> tuple[str, int] | None:
    """A list of foods may all describe its last: "a cup of ham, noodle and vegetable soup"."""
    alone = pantry.food(head.name)
    if not is_stated(head.amount.quantity) or (alone and alone.group.role in _MADE_UP):
        return None
    listed = [*takewhile(lambda phrase: phrase.link in _LISTED and phrase.kind in _EATEN, tail)]
    for count, last in enumerate(listed, 1):
        if is_stated(last.amount.quantity):
            break
        words = (f"{_known(phrase.joint, pantry)} {phrase.name}" for phrase in listed[:count])
        name = " ".join(" ".join([head.name, *words]).split())
        best = next(iter(pantry.candidates(name)), None)
        is_dish = best and (best.food.is_made_up or best.food.group.name == "baby food")
        if best and is_dish and not best.unmatched and last.name.split()[-1] not in best.unnamed:
            return name, count
    return None


def _as_analysed(run: list[Phrase], pantry: Pantry) -> str | None:
    """All their words, if USDA has analysed just such a dish."""
    head, last = run[0], run[-1]
    words = [head.name, *(f"{_known(p.joint, pantry)} {p.name}" for p in run[1:])]
    trailing = _LEADING_WORDS.match(last.trailing)
    after = _known(trailing[0], pantry, is_leading=True) if trailing else ""
    for name in dict.fromkeys(" ".join(" ".join([*words, end]).split()) for end in (after, "")):
        best = next(iter(pantry.candidates(name)), None)
        if name != head.name and best and _is_that_dish(best, run, name, pantry):
            return name
    return None


def _is_that_dish(best: Candidate, run: list[Phrase], name: str, pantry: Pantry) -> bool:
    head, alone = run[0], pantry.food(run[0].name)
    ends = set(f"{head.name} {run[-1].name} {name.rpartition(' ')[2]}".split())
    # Coffee with cream is no frozen coffee drink, and USDA has no burger without its bun.
    left_out = (pantry.food(phrase.name) for phrase in run if phrase.kind is Kind.WITHOUT)
    if any(food and food.group.role in _STAPLES for food in left_out):
        return False
    if alone and alone.group.role is Role.DRINK and len(run) > 1 and best.says_more:
        return False
    if best.unmatched or not ends.isdisjoint(best.unnamed) or not best.food.portions:
        return False
    if any(not _is_lean(pantry.food(word), pantry) for word in best.unnamed):
        return False
    if alone is None:
        return True
    if alone.is_fixed and not best.food.is_fixed:
        return False
    role, quantity = best.food.group.role, head.amount.quantity
    if len(run) == 1:
        return not best.says_more or role is alone.group.role
    # "200 g of rice with chicken" weighs the rice, and "3 eggs on toast" counts the eggs.
    if (quantity.count or 1) > 1 and quantity.unit is None and role is not alone.group.role:
        return False
    if alone.group.role in _STAPLES and role is not alone.group.role:
        is_filled = role is Role.SANDWICH and (run[1].kind is Kind.PART or is_weighed(quantity))
        is_sauced = alone.group.name == "pasta" and not pantry.changes_carbs(head.name)
        return is_filled or is_sauced
    if is_weighed(quantity):
        return True
    is_same_dish = role is alone.group.role and role is not Role.DRINK
    return is_same_dish or (not best.says_more and best.confidence > _SURE)


def _is_in(dish: Food, phrase: Phrase, pantry: Pantry) -> bool:
    """A dish that was weighed was weighed with what is in it."""
    content = pantry.food(phrase.name)
    if dish.group.role in _STAPLES:
        return False
    if phrase.kind is Kind.PART or (content and content.group == dish.group):
        return phrase.kind is Kind.PART or phrase.link is Link.NEXT
    if dish.group.role not in _MADE_UP or content is None:
        return False
    is_its_bread = content.group.role is Role.BREAD and phrase.link is Link.ON
    # USDA's dishes are analysed with their vegetables and beans.
    is_filling = bool(dish.portions) and content.group.role is Role.PLAIN
    return is_its_bread or is_filling or phrase.is_crust or _is_lean(content, pantry)


def _is_on(dish: Food, phrase: Phrase, pantry: Pantry) -> bool:
    """USDA's pizzas and sandwiches are analysed with their vegetables."""
    content = pantry.food(phrase.name)
    is_topped = dish.portions and (dish.group.role is Role.SANDWICH or dish.group.name == "pizza")
    return phrase.is_crust or bool(is_topped and content and content.group.name == "vegetable")


def _says_filled(joint: str, pantry: Pantry) -> bool:
    return not _FILLED.isdisjoint(vocabulary(pantry.locale.language).terms(joint))


def _is_filling(phrase: Phrase, pantry: Pantry) -> bool:
    content = pantry.food(phrase.name)
    is_plain = content is None or content.group.role is Role.PLAIN
    return phrase.is_crust or (is_plain and not is_stated(phrase.amount.quantity))


def _with_crust(head: Phrase, pantry: Pantry) -> Phrase:
    """The "thick" of "thick crust" tells the kind of pizza, and not the size of the piece."""
    terms = vocabulary(pantry.locale.language).terms
    crusts = _CRUSTS.intersection(terms(head.said)).difference(terms(head.name))
    if not crusts:
        return head
    amount = replace(head.amount, quantity=replace(head.amount.quantity, size=None))
    is_its_size = f"{head.amount.quantity.size}crust" in crusts
    return replace(
        head, name=f"{min(crusts)} {head.name}", amount=amount if is_its_size else head.amount
    )


def _is_lean(food: Food | None, pantry: Pantry) -> bool:
    return food is None or pantry.carbs_g(food, food.serving_g) < _LEAN_G


def _known(words: str, pantry: Pantry, is_leading: bool = False) -> str:
    """Those that the food table has a use for."""

    def is_known(word: str) -> bool:
        return pantry.table.has_word(word, pantry.locale)

    parts = words.replace("-", " ").replace(",", " ").split()
    return " ".join(takewhile(is_known, parts) if is_leading else filter(is_known, parts))
