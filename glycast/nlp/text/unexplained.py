"""Words that are in no phrase, and that could change the carbs."""

from collections.abc import Collection, Iterator
from itertools import groupby

from glycast.nlp.doses.lookalikes import looks_like_glucose
from glycast.nlp.tagger.tags import Kind
from glycast.nlp.text.amounts import UNITS, WEIGHTS
from glycast.nlp.text.document import Doc, Token
from glycast.nlp.text.patterns import NUMBER, norm_at, norms, value, word_set
from glycast.nlp.text.stance import EATING_VERBS, clauses

_SURELY_NO_FOOD = 0.005
# After a food, each of these tells that not all of it was eaten.
_OF_LEFTOVERS = word_set("""
    left rest insides inside filling middle top bottom scraped picked peeled removed spat
    finish managed bite most binned spilled spilt double twice seconds refill
""")
_BEFORE_A_SHARE = EATING_VERBS | word_set("about only just")


def loose_foods(doc: Doc, named: Collection[int]) -> Iterator[str]:
    """`named` holds the positions of foods' names. "Burger" is no food in "Burger King"."""

    def is_loose(token: Token) -> bool:
        return _is_free(token) and token.i in named and token.tag.eaten_chance > _SURELY_NO_FOOD

    runs = (list(run) for loose, run in groupby(doc, is_loose) if loose)
    return (doc[run[0].i : run[-1].i + 1].text for run in runs)


def loose_amounts(doc: Doc, has_figures: bool) -> Iterator[str]:
    """Each clause with a number or a word of leftovers that no phrase took in."""
    first_food = next((token.i for token in doc if token.tag.kind is Kind.EAT), len(doc))
    for clause in clauses(doc):
        is_read = any(token.tag.kind in (Kind.ATE, Kind.LEFT, Kind.SKIP) for token in clause)
        is_of_insulin = any(token.claim in ("DOSE", "OTHER") for token in clause)
        if any(map(_may_be_eaten, clause)) and first_food < clause.end:
            yield clause.text.strip(" ,.;")
        for token in filter(_is_free, clause):
            is_leftover = token.norm in _OF_LEFTOVERS and token.i > first_food
            if _is_amount(token, has_figures) or (is_leftover and not (is_read or is_of_insulin)):
                yield clause.text.strip(" ,.;")
                break


def _may_be_eaten(token: Token) -> bool:
    """A number that the dose reader took, to be safe: "gave one to the toddler"."""
    doc = token.doc
    if token.norm != NUMBER or token.claim != "DOSE" or norm_at(doc, token.i + 1) == "unit":
        return False
    is_given_away = norms(doc[token.i + 1 : token.i + 3]) in (["to", "the"], ["to", "my"])
    return is_given_away or token.tag.kind in (Kind.ATE, Kind.LEFT)


def _is_free(token: Token) -> bool:
    return not token.claim and not token.tag.kind


def _is_amount(token: Token, has_figures: bool) -> bool:
    if token.norm != NUMBER:
        return False
    before, after = (norm_at(token.doc, token.i + step) for step in (-1, 1))
    if after in WEIGHTS or after in UNITS or after in ("out", "more") or before in ("plus", "+"):
        return True
    is_share = value(token) < 1 and not token.text[0].isdigit() and before not in ("other", "my")
    is_counted = before in _BEFORE_A_SHARE and not EATING_VERBS.isdisjoint(
        earlier.norm for earlier in token.doc[max(token.i - 3, 0) : token.i]
    )
    is_sum = has_figures and token.word != "one" and not looks_like_glucose(token)
    return is_share or is_counted or is_sum
