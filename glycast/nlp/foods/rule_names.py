"""What a food's name says, as terms that a log may or may not mention."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from glycast.nlp.foods.food import Food, Role
from glycast.nlp.foods.rule_vocabulary import (
    BROADER,
    GRAMMAR,
    MAKERS,
    UNUSUAL,
    USUAL,
    is_describing,
)
from glycast.nlp.foods.terms import terms, word_set

# USDA files a food under a class that people leave unsaid: "Fish, salmon".
_CLASSES = word_set("""
    fish cheese cookie candy softdrink bread cereal coffee nut seed spice beverage snack melon
    crustacean mollusk lettuce squash restaurant alcoholic roll cracker wine beef
""")
_FLAVOURED = word_set("cookie bread roll cracker")
_FLAVOURS = {*BROADER, *BROADER.values()} | word_set("""
    potato egg rice oatmeal raisin pumpkin butter sugar milk water soy barley coconut cinnamon or
    chocolate peanutbutter sweetpotato granola applesauce tea sandwich marshmallow dough oyster bar
""")
_SAYS_NOTHING = re.compile(r"\bNFS\b|\bNS as to[^,;]*|\bOS\b|\(Includes foods[^)]*\)|\ball flavors")
_BRAND = re.compile(
    r"\(([A-Z][^)]*)\)"
    r"|^Candies, (?:[A-Z&' ]+, (?=\S+[A-Z]))?((?:\d+ )?[A-Z][A-Z']{2,}(?: [A-Z][A-Z']+)*)"
)
_SEGMENT_BREAK = re.compile(r"[,;()]")
_JOINS = word_set("with and on in from")
_FILLED = word_set("sandwich salad casserole dip smoothie dressing sauce spread bar juice")
_DENIES = word_set("no not without excluding than except")
_NOT_A_NAME = re.compile(r"(\w+ or|with|without|made|any|all|from|no|not|NS|in|on|for|includ\w+)\b")

# What it costs a name that the log does not mention one of its terms.
_HEAD_COST = 2.2
_LEADING_COST = 1.0
_DETAIL_COST = 0.5
_CLASS_COST = 0.3
_USUAL_COST = 0.05
_UNUSUAL_COST = 1.3
_DENIAL_COST = 0.45
_WHOLE_NAME_COST = 1.0
_ORIGIN_COST = 0.2
_OTHER_NAME_COST = 0.5
_GENERIC_BONUS = 0.1


@dataclass(slots=True)
class Name:
    """One way to call a food. `cost` is how badly it fits a log that mentions none of its terms."""

    food: Food
    cost: float = 0
    # How much of the cost each term takes away by being mentioned.
    refunds: dict[str, float] = field(default_factory=dict)
    # Terms that fit the food without being part of this name.
    related: frozenset[str] = frozenset()
    heads: set[str] = field(default_factory=set)
    # Terms that follow "with" or "and".
    joined: set[str] = field(default_factory=set)
    absent: set[str] = field(default_factory=set)
    is_brand: bool = False
    is_everyday: bool = False
    # For a brand, what kind of food it is: "Cheerios" are a cereal.
    kinds: frozenset[str] = frozenset()

    def require_whole(self) -> None:
        """For a name that means its food only when said in full: "dairy milk" is not any milk."""
        for term in self.refunds:
            if term not in MAKERS:
                self.refunds[term] += _WHOLE_NAME_COST
                self.cost += _WHOLE_NAME_COST

    def mentions(self, term: str) -> bool:
        return term in self.refunds or term in self.related or BROADER.get(term) in self.refunds


def brands_in(food_name: str) -> list[str]:
    """FNDDS brackets its brands, and SR Legacy writes those of sweets in capitals."""
    return [first or second for first, second in _BRAND.findall(food_name)]


def names_of(food: Food) -> Iterator[Name]:
    """Its name in the table, then the brands and other names that the table lists for it."""
    own = parse_name(food.name, food)
    others = [(text, parse_name(text, food)) for text in (*food.other_names, *brands_in(food.name))]
    # A brand's words fit the food only together, as the brand.
    plain = (other for text, other in others if not text[:1].isupper())
    own.related = frozenset(term for other in plain for term in other.refunds) - own.absent
    # SR Legacy does not always say that a grain is dry, but its carbs do.
    is_grain = food.group.role is Role.STARCH or "raw" in own.refunds
    if is_grain and food.per_100_g.carbs_g > 58 and not UNUSUAL & own.refunds.keys():
        own.refunds |= dict.fromkeys(("dry", "raw"), _UNUSUAL_COST)
        own.cost += _UNUSUAL_COST
        own.absent |= {"cooked", "boiled", "steamed"}
    yield own
    for text, other in others:
        is_brand = text[:1].isupper()
        if other.heads and not _NOT_A_NAME.match(text) and (is_brand or " " in text):
            other.cost += _OTHER_NAME_COST + own.cost / 5
            if not is_brand:
                other.cost += _UNUSUAL_COST * len(
                    UNUSUAL & own.refunds.keys() - other.refunds.keys()
                )
            # A bar that is named after a cereal is meant only when the log says "bar".
            if "bar" in own.heads - other.refunds.keys() and "cereal" in own.refunds:
                other.cost += _DETAIL_COST
            other.require_whole()
            other.is_brand = is_brand
            other.kinds = frozenset(
                own.heads | ({"bar"} if {"candy", "chocolate"} <= own.refunds.keys() else set())
            )
            other.related = other.kinds.union(own.refunds)
            yield other


# USDA's names repeat their segments many times over.
_segment_terms = cache(terms)


def parse_name(text: str, food: Food) -> Name:
    name = Name(food)
    said, generic_marks = _SAYS_NOTHING.subn("", text)
    name.cost -= _GENERIC_BONUS * bool(generic_marks)
    parts = _SEGMENT_BREAK.split(
        said.replace(" / coating", "").replace("and/or", "or").replace("/", " or ")
    )
    segments = [segment for part in parts if (segment := _segment_terms(part.strip()))]
    is_classed = len(segments) > 1 and len(segments[0]) == 1 and segments[0][0] in _CLASSES
    is_joined = False
    for position, segment in enumerate(segments):
        kept = _without_denied(segment, name)
        is_leading = position == 0 or (position == 1 and is_classed)
        is_joined = _add_segment(kept, name, is_leading, position == 0, is_joined)
    # "Naan" is "Bread, naan", but "cheese" is not "Bread, cheese".
    is_flavour = is_classed and segments[0][0] in _FLAVOURED and set(segments[1]) <= _FLAVOURS
    if is_classed and not is_flavour and len(name.heads) > 1 and segments[0][0] in name.refunds:
        kind = segments[0][0]
        name.cost -= name.refunds[kind] - _CLASS_COST
        name.refunds[kind] = _CLASS_COST
    return name


def _without_denied(segment: list[str], name: Name) -> list[str]:
    denial = next((i for i, term in enumerate(segment) if term in _DENIES), None)
    if denial is None:
        return segment
    # "Skin not eaten" denies what comes before.
    start = 0 if segment[denial + 1 :] == ["eaten"] else denial
    name.absent |= set(segment[start:]) - _DENIES - GRAMMAR - {"eaten", "added"}
    name.cost += _USUAL_COST * 2 if segment[-1] in ("fat", "salt") else _DENIAL_COST
    return segment[:start]


def _add_segment(
    segment: list[str], name: Name, is_leading: bool, is_first: bool, is_joined: bool
) -> bool:
    # Alternatives ("chicken or turkey") share a slot, so either one pays for both.
    slots: list[list[str]] = []
    head: list[str] = []
    for previous, term in zip(["", *segment], segment, strict=False):
        is_joined |= term in _JOINS
        if term in GRAMMAR or term.isdigit():
            continue
        if previous == "or" and slots:
            slots[-1].append(term)
        else:
            slots.append([term])
        if is_joined:
            name.joined.add(term)
        elif is_leading and not is_describing(term):
            head = slots[-1]
    # In "Peanut butter and jelly sandwich" the "and" joins fillings, not the food and its extras.
    if is_first and slots and slots[-1][0] in _FILLED and not set(segment) & (_JOINS - {"and"}):
        head = slots[-1]
    name.heads.update(head)
    for slot in slots:
        if new := [term for term in slot if term not in name.refunds]:
            usual = _HEAD_COST if slot is head else _LEADING_COST if is_first else _DETAIL_COST
            cost = min(_term_cost(term, usual) for term in slot)
            name.cost += cost
            name.refunds.update(dict.fromkeys(new, cost))
    return is_joined


@cache
def _term_cost(term: str, otherwise: float) -> float:
    if term in MAKERS or term in ("restaurant", "homemade", "skin", "peel", "mediumcrust"):
        return _ORIGIN_COST
    if term in UNUSUAL:
        return max(_UNUSUAL_COST, otherwise)
    return _USUAL_COST if term in USUAL and otherwise == _DETAIL_COST else otherwise
