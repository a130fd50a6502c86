"""One food of a log, with all that the log says about it."""

from dataclasses import dataclass, field, replace

from glycast.domain.draft import SavedFood
from glycast.nlp.foods.food import Food, Role
from glycast.nlp.foods.measures import Quantity, Size, Unit, Weight
from glycast.nlp.foods.table import Candidate
from glycast.nlp.meal.pantry import Pantry
from glycast.nlp.parsed import Phrase

_OF_DRINKS = (Unit.GLASS, Unit.MUG, Unit.PINT)
_MOST_HELPINGS = 4


@dataclass(slots=True, eq=False)
class Serving:
    phrase: Phrase
    # Best first. With none and no saved food, it is not known.
    candidates: list[Candidate]
    saved: SavedFood | None
    # The best candidate's, less whatever it came without.
    food: Food | None
    # What was eaten is this share of this quantity.
    quantity: Quantity
    share: float = 1
    # What it was added to or is a part of: the coffee, for its milk.
    host: "Serving | None" = None
    # The dish that it stands in for, with the other things that were listed as its contents.
    whole: "Serving | None" = None
    # It is listed among the contents of a chain's dish, whose figure allows for it.
    is_filling: bool = False
    # The phrases that say how much of it was eaten, and what its label gives.
    notes: list[Phrase] = field(default_factory=list)

    @classmethod
    def of(cls, phrase: Phrase, pantry: Pantry) -> "Serving":
        saved = pantry.own.saved(phrase.name)
        candidates = [] if saved else pantry.candidates(phrase.name)
        # A mug of chocolate is a drink.
        unit = phrase.amount.quantity.unit
        if unit in _OF_DRINKS or (unit is Unit.CUP and pantry.locale.language != "en"):
            drinks = [c for c in candidates if c.food.group.role is Role.DRINK and not c.unmatched]
            candidates = [*drinks[:1], *(c for c in candidates if c not in drinks[:1])]
        food = candidates[0].food if candidates else None
        return cls(phrase, candidates, saved, food, phrase.amount.quantity)

    @property
    def role(self) -> Role | None:
        return self.food.group.role if self.food else None

    def weight(self, pantry: Pantry, food: Food | None = None) -> Weight:
        """Of what was eaten, were it that food."""
        food, quantity, share = food or self.food, self.quantity, self.share
        assert food
        if quantity.size is Size.FOOTLONG and food.group.role is not Role.SANDWICH:
            quantity = replace(quantity, size=None)
        # Crisps with a sandwich are a bag of them, and no garnish.
        host = self.host.food if self.host and food.group.name != "snack" else None
        if self.host and host and not is_stated(quantity):
            share *= self.host.share * self._helpings(food, self.host, pantry)
        # With no amount, "chips" must not single out the portion "1 chip".
        said = self.phrase.said if is_stated(quantity) else ""
        weight = pantry.weigh(food, quantity, said, host)
        return Weight(*(grams * share for grams in weight))

    def carbs_g(self, pantry: Pantry) -> float:
        if self.food is None:
            return self.saved.carbs_g if self.saved else 0
        return pantry.carbs_g(self.food, self.weight(pantry).grams)

    @staticmethod
    def _helpings(food: Food, host: "Serving", pantry: Pantry) -> float:
        """Jam goes on each slice of toast, and milk in each cup of tea."""
        is_on_each = (host.role is Role.BREAD and "with bread" in food.measures) or (
            host.role is Role.DRINK and food.group.role is not Role.SWEET
        )
        return min(host.quantity.count or 1, _MOST_HELPINGS) if is_on_each else 1


def is_weighed(quantity: Quantity) -> bool:
    return (quantity.grams, quantity.ml, quantity.ounces) != (None, None, None)


def is_stated(quantity: Quantity) -> bool:
    return quantity != Quantity(is_plural=quantity.is_plural)
