"""Which names go before others, whatever the ranker's scores."""

from collections.abc import Sequence
from typing import NamedTuple

from glycast.nlp.foods.food import Food, Role, groups
from glycast.nlp.foods.names import Name, Origin, Place
from glycast.nlp.foods.query import MISTYPED_QUALITY, Query
from glycast.nlp.foods.vocabulary import Sense, vocabulary

_SORTED = frozenset([Role.CEREAL, Role.DRINK])
_TELLING = (None, Sense.MARKED, Sense.UNUSUAL)


class Precedence(NamedTuple):
    """The lowest goes first."""

    # It lacks what the food was said to be, or is dry, diet or the like without that being said.
    is_astray: bool = False
    is_partial: bool = True
    is_reworded: bool = True
    is_borrowed: bool = False
    order: int = 0


def precedences(names: Sequence[Name], foods: Sequence[Food], query: Query) -> list[Precedence]:
    """USDA lists "Cheerios" under a bar too, so the book says what kind of food a name is."""
    places = [precedence(name, query, food) for name, food in zip(names, foods, strict=True)]
    said = {said.text for said in query.said if said.sense is not Sense.MAKER}
    in_book = [
        (food.group.role, len(said.intersection(name.terms)))
        for name, food, place in zip(names, foods, places, strict=True)
        if name.origin is Origin.BOOK and not place.is_partial
    ]
    head = query.head.readings if query.head else {}
    # Whatever ends in "cereal" or "juice" is one.
    sorts = {g.role for g in groups().values() if not g.called.isdisjoint(head)} & _SORTED

    def is_astray(name: Name, food: Food) -> bool:
        senses = vocabulary(name.language).senses
        unsaid = (terms[0] for _, terms in name.slots if said.isdisjoint(terms))
        lacks_head = name.related.union(name.terms).isdisjoint(head) and says_more(name, query)
        is_other_sort = bool(sorts) and food.group.role not in sorts
        return (
            lacks_head or is_other_sort or any(senses.get(term) is Sense.MARKED for term in unsaid)
        )

    def is_other_kind(name: Name, food: Food) -> bool:
        roles = {role for role, shared in in_book if shared >= len(said.intersection(name.terms))}
        return bool(roles) and food.group.role not in roles

    return [
        Precedence(is_astray(name, food))
        if place.is_partial or is_other_kind(name, food)
        else place
        for name, food, place in zip(names, foods, places, strict=True)
    ]


def is_far_fetched(name: Name, query: Query) -> bool:
    """One mistyped word, or one word of a brand, is too little to stand for a longer name."""
    nouns = [said for said in query.said if said.sense is None and said.readings]
    if len(nouns) != 1 or not says_more(name, query):
        return False
    return name.origin is Origin.USDA_BRAND or max(nouns[0].readings.values()) <= MISTYPED_QUALITY


def is_in_book_as(name: Name, query: Query) -> bool:
    """Whether it is the book's name for what the food was said to be, or for a kind of that."""
    has_head = query.head and not query.head.readings.keys().isdisjoint(name.terms)
    is_local = name.region in (None, *query.locale.regions) and "(" not in name.text
    return bool(has_head) and name.origin is Origin.BOOK and is_local and not says_more(name, query)


def precedence(name: Name, query: Query, food: Food | None = None) -> Precedence:
    """A name that is said word for word wins, and then one that has just the nouns that were said.

    Among the first, the country's own name goes before the book's common one. In America, USDA's
    analysis of the very food goes before an entry that it is only listed under.
    """
    regions, said = (*query.locale.regions, None), tuple(said.text for said in query.said)
    if name.region not in regions or name.is_joined < query.is_joined:
        return Precedence()
    is_borrowed = name.language != query.locale.language
    if not (query.makers or query.denied):
        if name.origin is Origin.BOOK and name.terms == said:
            is_listed_under = not (name.region or name.is_first) or name.is_joined > query.is_joined
            return Precedence(
                False, False, False, is_borrowed, regions.index(name.region) + 2 * is_listed_under
            )
        is_usda = name.origin is Origin.USDA and query.locale.is_american and not name.absent
        if is_usda and sorted(name.terms) == sorted(said):
            return Precedence(False, False, False, is_borrowed, len(regions))
    is_partial = not _has_same_nouns(name, query, food)
    if name.origin is Origin.USDA_ALSO and not is_partial and len(name.terms) == 1:
        # USDA lists "tangerine" under canned oranges, among much else.
        return Precedence(is_partial=False, order=1)
    is_local = name.region is not None and not (is_partial or query.makers)
    return Precedence(is_partial=is_partial, order=-(is_local and len(name.terms) == _nouns(query)))


def _nouns(query: Query) -> int:
    return sum(said.sense not in (Sense.USUAL, Sense.MAKER) for said in query.said)


def _has_same_nouns(name: Name, query: Query, food: Food | None) -> bool:
    """ "A juicy apple" is then an apple, and never USDA's "Pie, apple"."""
    senses = vocabulary(name.language).senses
    said = {said.text for said in query.said if said.sense in _TELLING and said.readings}
    makers = {term for term in name.terms if senses.get(term) is Sense.MAKER}
    return (
        bool(said)
        and _has_same_head(name, query)
        and said.issubset(
            [*name.terms, *(food.group.called if food and not query.is_joined else ())]
        )
        and not says_more(name, query)
        and makers <= query.makers.union(said.text for said in query.said)
    )


def _has_same_head(name: Name, query: Query) -> bool:
    """Chocolate milk is not milk chocolate. USDA's names are in an order of their own."""
    if name.origin is not Origin.BOOK or name.is_joined or not query.head:
        return True
    if name.language != query.locale.language or query.head.text not in name.terms:
        return True
    return (Place.HEAD, (query.head.text,)) in name.slots


def says_more(name: Name, query: Query) -> bool:
    senses = vocabulary(name.language).senses
    said = {term for said in query.said for term in said.readings}
    return any(
        said.isdisjoint(terms) for _, terms in name.slots if senses.get(terms[0]) in _TELLING
    )
