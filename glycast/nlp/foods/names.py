"""What a food's name says, as terms that a log may or may not mention."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache

from glycast.nlp.foods.book import BookName, entries
from glycast.nlp.foods.food import Food
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.vocabulary import GRAMMAR, Sense, vocabulary

_SAYS_NOTHING = re.compile(r"\bNFS\b|\bNS as to[^,;]*|\ball flavors")
_BRAND = re.compile(r"\(([A-Z][^)]*)\)")
_SEGMENT_BREAK = re.compile(r"[,;()]")
# USDA's additional descriptions that are remarks on a food, not names for it.
_REMARK = re.compile(r"(\w+ or|with|without|made|any|all|from|no|not|NS|in|on|for|includ\w+)\b")


class Place(IntEnum):
    """Where a term stands in a name: "Bread, rye, toasted, with butter"."""

    HEAD = 0
    # The first word of USDA's "Fish, salmon", which people may leave unsaid.
    CLASS = 1
    LEADING = 2
    DETAIL = 3
    JOINED = 4


class Origin(IntEnum):
    BOOK = 0
    USDA = 1
    # One of the other descriptions or brands that USDA lists under a food.
    USDA_ALSO = 2
    USDA_BRAND = 3


@dataclass(slots=True)
class Name:
    """One way to call a food."""

    # A key of the book, or USDA's name.
    food: str
    origin: Origin
    text: str
    terms: tuple[str, ...]
    # Alternatives ("chicken or turkey") share a slot, which either one fills.
    slots: list[tuple[Place, tuple[str, ...]]] = field(default_factory=list)
    # Terms that fit the food without being part of this name.
    related: frozenset[str] = frozenset()
    absent: frozenset[str] = frozenset()
    # USDA's food for when no more was said.
    is_generic: bool = False
    is_first: bool = False
    is_joined: bool = False
    language: str = "en"
    region: str | None = None


def book_name(key: str, name: BookName, language: str, is_first: bool) -> Name:
    linked = segments_of(entries()[key].usda_name or "")
    senses = vocabulary(language).senses
    nouns = [term for term in name.terms if term not in senses] or list(name.terms)
    head = nouns[-1 if Locale(language).puts_head_last else 0]
    slots = [(Place.HEAD if term == head else Place.LEADING, (term,)) for term in name.terms]
    return Name(
        key,
        Origin.BOOK,
        name.text,
        name.terms,
        list(slots),
        frozenset(term for terms in linked for term in terms),
        is_first=is_first,
        is_joined=name.is_joined,
        language=language,
        region=name.region,
    )


def usda_texts(food: Food) -> Iterator[tuple[Origin, str]]:
    yield Origin.USDA, food.name
    for text in (*food.other_names, *_BRAND.findall(food.name)):
        if text and not _REMARK.match(text):
            yield Origin.USDA_BRAND if text[0].isupper() else Origin.USDA_ALSO, text


@cache
def segment_terms(segment: str) -> list[str]:
    """USDA's names repeat their segments many times over."""
    return vocabulary("en").terms(segment)


def segments_of(text: str) -> list[list[str]]:
    said = _SAYS_NOTHING.sub("", text).replace("and/or", "or").replace("/", " or ")
    return [terms for part in _SEGMENT_BREAK.split(said) if (terms := segment_terms(part.strip()))]


def usda_name(food: Food, origin: Origin, text: str) -> Name:
    senses = vocabulary("en").senses
    segments = segments_of(text)
    is_classed = len(segments) > 1 and len(segments[0]) == 1 and len(segments[1]) <= 3
    slots: list[tuple[Place, tuple[str, ...]]] = []
    absent: set[str] = set()
    is_joined = False
    for position, segment in enumerate(segments):
        denial = next((i for i, t in enumerate(segment) if senses.get(t) is Sense.DENIAL), None)
        if denial is not None:
            # "Skin not eaten" denies what comes before.
            start = 0 if segment[denial + 1 :] == ["eaten"] else denial
            absent |= {term for term in segment[start:] if senses.get(term) not in GRAMMAR}
            segment = segment[:start]
        for previous, term in zip(["", *segment], segment, strict=False):
            is_joined |= senses.get(term) is Sense.JOIN
            if senses.get(term) in GRAMMAR or term.isdigit():
                continue
            if previous == "or" and slots:
                slots[-1] = (slots[-1][0], (*slots[-1][1], term))
            elif not any(term in terms for _, terms in slots):
                place = Place.JOINED if is_joined else Place.DETAIL if position else Place.LEADING
                slots.append((place, (term,)))
    leading = [i for i, (place, _) in enumerate(slots) if place is Place.LEADING]
    if nouns := [i for i in leading if slots[i][1][0] not in senses] or leading:
        is_class = is_classed and len(slots) > 1 and slots[1][1][0] not in senses
        slots[nouns[-1]] = (Place.CLASS if is_class else Place.HEAD, slots[nouns[-1]][1])
    # A brand's words fit the food only together, as the brand.
    others = [food.name, *(other for other in food.other_names if not other[:1].isupper())]
    related = {term for other in others for segment in segments_of(other) for term in segment}
    return Name(
        food.name,
        origin,
        text,
        tuple(term for _, terms in slots for term in terms),
        slots,
        frozenset(related - absent),
        frozenset(absent - {"eaten", "added"}),
        is_joined=is_joined,
        is_generic=bool(_SAYS_NOTHING.search(food.name)),
    )
