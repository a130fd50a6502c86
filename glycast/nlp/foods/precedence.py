"""Which names go before others, whatever the ranker's scores."""

from typing import NamedTuple

from glycast.nlp.foods.names import Name, Origin
from glycast.nlp.foods.query import Query
from glycast.nlp.foods.vocabulary import Sense, vocabulary

_TELLING = (None, Sense.MARKED)


class Precedence(NamedTuple):
    """The lowest goes first."""

    is_partial: bool = True
    is_reworded: bool = True
    is_borrowed: bool = False
    order: int = 0


def precedence(name: Name, query: Query) -> Precedence:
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
                False, False, is_borrowed, regions.index(name.region) + 2 * is_listed_under
            )
        is_usda = name.origin is Origin.USDA and query.locale.is_american and not name.absent
        if is_usda and sorted(name.terms) == sorted(said):
            return Precedence(False, False, is_borrowed, len(regions))
    return Precedence(is_partial=not _has_same_nouns(name, query))


def _has_same_nouns(name: Name, query: Query) -> bool:
    """ "A juicy apple" is then an apple, and never USDA's "Pie, apple"."""
    senses = vocabulary(name.language).senses
    said = {said.text for said in query.said if said.sense in _TELLING and said.readings}
    makers = {term for term in name.terms if senses.get(term) is Sense.MAKER}
    return (
        bool(said)
        and said.issubset(name.terms)
        and not says_more(name, query)
        and makers <= query.makers.union(said.text for said in query.said)
    )


def says_more(name: Name, query: Query) -> bool:
    senses = vocabulary(name.language).senses
    said = {term for said in query.said for term in said.readings}
    return any(
        said.isdisjoint(terms) for _, terms in name.slots if senses.get(terms[0]) in _TELLING
    )
