"""One food of a log, with its amount."""

from dataclasses import dataclass, field

from spacy.tokens import Token

from glycast.domain.draft import SavedFood
from glycast.nlp.foods.food import Role
from glycast.nlp.foods.portions import Amount
from glycast.nlp.meal.dishes import Dish


@dataclass(slots=True)
class Serving:
    tokens: list[Token]
    amount: Amount
    # Neither is set for a food that is not known.
    dish: Dish | None = None
    saved: SavedFood | None = None
    # What it was added to: the coffee, for its milk.
    host: "Serving | None" = None
    is_british: bool = False
    left_out: list[Dish] = field(default_factory=list)

    @property
    def role(self) -> Role | None:
        return self.dish.role if self.dish else None

    @property
    def terms(self) -> tuple[str, ...]:
        return self.dish.query.terms if self.dish else ()
