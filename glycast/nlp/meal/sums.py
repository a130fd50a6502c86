"""The arithmetic of leftovers and labels. It is exact, or it says that it is not."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from glycast.nlp.foods.measures import Quantity, Unit
from glycast.nlp.meal.pantry import Pantry
from glycast.nlp.meal.serving import Serving, is_stated, is_weighed
from glycast.nlp.parsed import PACKS, Amount, Link, Nutrient, Phrase
from glycast.nlp.tagger.tags import Kind

_GRAMS_PER_OUNCE = 28.35
_TEASPOONS = {Unit.CUP: 48, Unit.TABLESPOON: 3, Unit.TEASPOON: 1}


class Stated(NamedTuple):
    """A figure, worked out for what was eaten."""

    amount: float
    phrase: Phrase
    # What it was given for, if that was said.
    basis: Phrase | None
    # False if it rests on the table's idea of a portion, or on nothing.
    is_exact: bool


class Sums:
    """Sets the serving's quantity and share to what was eaten."""

    def __init__(self, serving: Serving, pantry: Pantry) -> None:
        self._serving, self._pantry = serving, pantry
        # A recipe's ingredient shares in what is said of the whole.
        self._served = (serving.whole or serving).phrase.amount.quantity
        # The weight of one of each unit, as the log gives it. None is the food itself.
        self._weights: dict[Unit | None, float] = {}
        # The first phrase that could not be worked in.
        self.unsettled: Phrase | None = None
        for note in (serving.phrase, *self._notes(Kind.PER), *self._notes(Kind.EACH)):
            self._learn_weight(note)
        yields = (note.amount.quantity for note in self._notes(Kind.YIELD))
        self._yield = next((quantity for quantity in yields if quantity.count), None)
        # In "shared it, had about a third" the later words stand in for the earlier.
        eaten = self._notes(Kind.ATE)
        # "One, and a half."
        if (
            len(eaten) == 2
            and eaten[1].link is Link.AND
            and not eaten[0].amount.is_share
            and _count(eaten[1].amount.quantity) < 1
        ):
            count = sum(_count(note.amount.quantity) for note in eaten)
            whole = replace(eaten[0], amount=Amount(replace(eaten[0].amount.quantity, count=count)))
            serving.notes = [*(note for note in serving.notes if note not in eaten), whole]
        restated = [
            note
            for note, later in pairwise(eaten)
            if note.amount.is_share and later.amount.is_share
        ]
        for note in self._notes(Kind.ATE, Kind.LEFT):
            if note not in restated:
                self._apply(note)
        if self._yield and not self._notes(Kind.ATE, Kind.LEFT, Kind.PER):
            self.unsettled = self._notes(Kind.YIELD)[0]
        one_g = self._one_g(serving.quantity)
        if one_g and not is_weighed(serving.quantity) and not serving.whole:
            serving.quantity = replace(serving.quantity, grams=one_g)

    def stated(self) -> dict[Nutrient, Stated]:
        bases, found = self._notes(Kind.PER), {}
        for phrase in self._notes(Kind.FIGURE):
            assert phrase.figure
            basis = min(bases, key=lambda per: abs(per.start - phrase.start), default=None)
            factor, is_exact = self._factor(phrase, basis)
            found[phrase.figure.nutrient] = Stated(
                phrase.figure.amount * factor, phrase, basis, is_exact
            )
        return found

    def _notes(self, *kinds: Kind) -> list[Phrase]:
        return [note for note in self._serving.notes if note.kind in kinds]

    def _learn_weight(self, note: Phrase) -> None:
        quantity = note.amount.quantity
        grams = _own_g(quantity)
        if note.kind is Kind.EACH and not grams and quantity.unit:
            # "A serving is 3 biscuits" gives no weight, and is worked in as a second basis.
            self.unsettled = self.unsettled or note
        is_of_one = note.kind is Kind.EACH or quantity.unit or quantity.count is not None
        if grams and (is_of_one or note.kind is not Kind.PER):
            self._weights[quantity.unit] = grams

    def _one_g(self, quantity: Quantity) -> float | None:
        if own_g := _own_g(quantity):
            return own_g
        weights, unit = self._weights, quantity.unit
        if unit in weights:
            return weights[unit]
        # With one weight in the log, "the bar is 35 g" is the weight of the thing eaten.
        is_itself = unit is None or (None in weights and self._notes(Kind.EACH))
        are_packs = unit in PACKS and all(other in (None, *PACKS) for other in weights)
        return (
            next(iter(weights.values())) if len(weights) == 1 and (is_itself or are_packs) else None
        )

    def _apply(self, note: Phrase) -> None:
        serving, amount = self._serving, note.amount
        part, served = amount.quantity, self._served if serving.whole else serving.quantity
        is_counted = part.count is not None and not is_weighed(part)
        pieces = amount.out_of or (self._yield and self._yield.count)
        is_batch = serving.whole or self._notes(Kind.FIGURE) or is_weighed(served)
        if amount.is_share:
            share = part.count
        elif is_counted and pieces and part.unit not in PACKS and (amount.out_of or is_batch):
            share = (part.count or 1) / pieces
            if amount.out_of and served.count is None and not is_weighed(served):
                serving.quantity = replace(served, count=pieces, unit=part.unit or served.unit)
        elif note.kind is Kind.ATE and not serving.whole:
            serving.quantity = _in_terms_of(part, served)
            serving.share = 1
            return
        else:
            share = self._ratio(_in_terms_of(part, served), served)[0]
        if share is None or (share > 1 and note.kind is Kind.LEFT):
            self.unsettled = note
        else:
            serving.share *= 1 - share if note.kind is Kind.LEFT else share

    def _factor(self, figure: Phrase, basis: Phrase | None) -> tuple[float, bool]:
        serving = self._serving
        eaten = serving.quantity
        if basis is None:
            later = [n for n in self._notes(Kind.ATE, Kind.LEFT) if n.start > figure.start]
            if not later:
                # "Ate half, 30 g carbs" gives what was eaten, unless it is the label's figure.
                is_of_whole = bool(figure.figure and figure.figure.is_from_label)
                return serving.share if is_of_whole else 1, not is_of_whole or serving.share == 1
            given = self._served
            is_bare = not is_stated(given) and not later[0].amount.is_share and not self._yield
            # "Oatcakes 6 g carbs, had 4" can only be for each, but "pizza 90 g, had 2 slices" not.
            if is_bare and (is_weighed(eaten) or eaten.unit not in (None, Unit.SERVING, *PACKS)):
                return 1, False
        else:
            given = basis.amount.quantity
            is_yielded = self._yield and given.unit in (
                Unit.SERVING,
                self._yield.unit or Unit.SERVING,
            )
            if self._yield and is_yielded and eaten.unit is not given.unit:
                servings = (self._yield.count or 1) * (eaten.count or 1)
                if not (is_weighed(eaten) and self._one_g(given)):
                    return servings * serving.share / (given.count or 1), True
            if eaten.unit is Unit.SERVING and given.unit not in PACKS and basis.is_serving:
                return _count(eaten) * serving.share, True
        ratio, is_exact = self._ratio(eaten, given)
        is_piece = given.unit not in (None, *PACKS) and not is_weighed(eaten)
        if is_piece and eaten.unit is None and eaten.count is None:
            # "Half" or "all" of a pizza is not that share of a slice, and no count is no amount.
            is_exact = given.unit is Unit.SERVING and not self._notes(Kind.ATE, Kind.LEFT)
        # "14 g a biscuit" does not say how many biscuits.
        is_several = eaten.is_plural or not serving.phrase.name
        if basis and is_several and not is_stated(eaten) and not self._notes(Kind.ATE, Kind.LEFT):
            is_exact = is_exact and given.unit in (Unit.SERVING, *PACKS)
        return (1 if ratio is None else ratio) * serving.share, is_exact

    def _ratio(self, part: Quantity, whole: Quantity) -> tuple[float | None, bool]:
        """One as a multiple of the other, and whether the log alone says so."""
        counts = _count(part) / (_count(whole) or 1)
        if (part_g := self._one_g(part)) and (whole_g := self._one_g(whole)):
            return counts * part_g / whole_g, True
        if _are_alike(part, whole):
            return counts, True
        if part.unit in _TEASPOONS and whole.unit in _TEASPOONS:
            return counts * _TEASPOONS[part.unit] / _TEASPOONS[whole.unit], True
        food = (self._serving.whole or self._serving).food
        if food is None:
            return None, False
        part_g, whole_g = (self._pantry.weigh(food, q).grams for q in (part, whole))
        return part_g / whole_g if whole_g else None, False


def share_eaten(notes: Sequence[Phrase]) -> float | None:
    """Of a meal whose total was given. None if the log tells it in some other way."""
    share = 1.0
    for note in notes:
        if not note.amount.is_share:
            return None
        count = _count(note.amount.quantity)
        share *= 1 - count if note.kind is Kind.LEFT else count
    return share


def _count(quantity: Quantity) -> float:
    return 1 if quantity.count is None else quantity.count


def _own_g(quantity: Quantity) -> float | None:
    """A label's millilitres are weighed against millilitres, so they pass for grams."""
    return quantity.grams or quantity.ml or (quantity.ounces or 0) * _GRAMS_PER_OUNCE or None


def _in_terms_of(part: Quantity, served: Quantity) -> Quantity:
    """After "4 large slices", "ate 3" is 3 large slices; after "a pack of 4" it is not 3 packs."""
    if is_weighed(part):
        return part
    if part.count is None and part.unit is None:
        return replace(served, size=part.size or served.size)
    is_of_pieces = served.unit in PACKS and _count(served) > 1 and served.is_plural
    if part.unit in (None, served.unit) and not is_of_pieces:
        is_bulk = is_weighed(served) and served.count is None and served.unit is None
        is_pack = served.unit in PACKS and served.is_plural and part.unit is None
        if not (is_bulk or is_pack):
            return replace(served, count=_count(part), size=part.size or served.size)
    return replace(part, size=part.size or served.size, is_plural=served.is_plural)


def _are_alike(one: Quantity, other: Quantity) -> bool:
    """Whether both count the same thing. "Each" and "had 2" count whatever the other names."""
    if one.unit == other.unit:
        return (
            one.unit is not None or is_weighed(one) == is_weighed(other) or _are_counted(one, other)
        )
    units = {one.unit, other.unit}
    if units <= set(PACKS) or units <= {Unit.PIECE, Unit.SLICE, Unit.SQUARE, Unit.STICK}:
        return True
    return None in units and _are_counted(one, other)


def _are_counted(*quantities: Quantity) -> bool:
    return not any(is_weighed(q) and q.count is None and q.unit is None for q in quantities)
