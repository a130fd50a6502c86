"""A food, and the group that supplies what its own row lacks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from glycast.domain.draft import Item, Source
from glycast.nlp.foods.data_files import data_rows
from glycast.nlp.foods.locale import USDA_LOCALE, Locale

# USDA's name for the amount that people take when they name none.
USUAL_SERVING = "Quantity not specified"
# Within one of these sets, any food of a dish may be swapped for another: lamb for beef.
_INTERCHANGEABLE = (
    {"meat", "cold cut"},
    {"vegetable", "leaf", "starchy vegetable"},
    *({name} for name in ("sausage", "cheese", "egg", "fat", "milk", "rice")),
    {"potato", "fries"},
    *({name} for name in ("pasta", "berry", "nut", "yogurt")),
)
# How far one kitchen's or maker's carbs lie from the figure, as a share of it.
_CARBS_SPREAD = {Source.TABLE: 0.08, Source.BOOK: 0.1, Source.RECIPE: 0.15}
_PACKAGED_CARBS_SPREAD = 0.05


class Role(StrEnum):
    """The part that a food plays in a meal."""

    DRINK = "drink"
    BREAD = "bread"
    STARCH = "starch"
    CEREAL = "cereal"
    SANDWICH = "sandwich"
    DISH = "dish"
    SWEET = "sweet"
    TOPPING = "topping"
    PLAIN = "plain"


class Group(NamedTuple):
    name: str
    role: Role
    glycemic_index: int | None
    serving_g: float
    piece_g: float
    cup_g: float
    # A slice, piece or serving elsewhere as a share of the one that USDA lists.
    scale_outside_america: float
    # A food named with one of these is its flavour, not a second food: "peach yogurt".
    comes_in_flavours: bool
    # The terms for any food of it, which add nothing to a name: "cola soft drink".
    called: frozenset[str]


class Nutrients(NamedTuple):
    """`carbs_g` includes the fibre, as USDA's figures do."""

    carbs_g: float
    protein_g: float
    fat_g: float
    kcal: float
    fibre_g: float = 0


class Portion(NamedTuple):
    name: str
    grams: float


class Part(NamedTuple):
    food: "Food"
    # Of the dish's weight.
    share: float


@dataclass(frozen=True, slots=True)
class Food:
    name: str
    group: Group
    per_100_g: Nutrients
    # USDA's, under its names for them.
    portions: tuple[Portion, ...] = ()
    other_names: tuple[str, ...] = ()
    # The portions that are common in its category, for a measure that it does not list.
    kindred: tuple[Portion, ...] = ()
    # The book's portions in the patient's country, in grams: "slice", "large", "with drink".
    measures: Mapping[str, float] = field(default_factory=dict, compare=False)
    parts: tuple[Part, ...] = ()
    source: Source = Source.TABLE
    # Sold in set sizes, by a chain or in a packet, whatever the patient's appetite.
    is_fixed: bool = False
    everyday_name: str | None = None
    # Its `measures` are those of a food of the book that it is only like.
    has_borrowed_measures: bool = False

    @property
    def serving_g(self) -> float:
        book_g = self.measures.get("serving")
        first_g = book_g if self.is_plated else None
        return first_g or self.usda_serving_g or book_g or self.group.serving_g

    @property
    def usda_serving_g(self) -> float | None:
        return next((p.grams for p in self.portions if p.name == USUAL_SERVING), None)

    @property
    def glycemic_index(self) -> int | None:
        """An estimate by food group. The index is not defined for a food with hardly any carbs."""
        return self.group.glycemic_index if self.per_100_g.carbs_g >= 2.5 else None

    @property
    def is_made_up(self) -> bool:
        return self.group.role in (Role.SANDWICH, Role.DISH)

    @property
    def is_plated(self) -> bool:
        """What USDA takes for an unstated amount of it is less than a plate usually holds."""
        return self.is_made_up or self.group.role is Role.STARCH or self.group.name == "cake"

    @property
    def is_alcoholic(self) -> bool:
        """Alcohol is what gives a drink more energy than its nutrients explain."""
        carbs_g, protein_g, fat_g, kcal, _ = self.per_100_g
        return self.group.role is Role.DRINK and kcal - 4 * (carbs_g + protein_g) - 9 * fat_g > 12

    @property
    def carbs_spread(self) -> float:
        return _PACKAGED_CARBS_SPREAD if self.is_fixed else _CARBS_SPREAD[self.source]

    def carbs_per_100_g(self, locale: Locale) -> float:
        """As a label in that country would give them."""
        fibre_g = 0 if locale.counts_fibre else self.per_100_g.fibre_g
        return max(0, self.per_100_g.carbs_g - fibre_g)

    def title(self, locale: Locale) -> str:
        return self.everyday_name or self.name

    def share_of(self, content: "Food") -> float:
        """How much of this dish's weight is that food, or one that it stands in for."""
        return 1 - self._left_without(content, 1)[0]

    def without(self, content: "Food", share: float = 1) -> "Food":
        """The dish with that share of a content left out, and its portions lighter by as much."""
        left, parts = self._left_without(content, share)
        if left == 1:
            return self
        # A dish's own figures may differ from its recipe's, so each loses the recipe's share.
        nutrients = Nutrients(
            *(
                own * after / before if before else own * bool(parts)
                for own, before, after in zip(
                    self.per_100_g, mixed(self.parts), mixed(parts), strict=True
                )
            )
        )
        return replace(
            self,
            per_100_g=nutrients,
            parts=parts,
            portions=tuple(Portion(name, grams * left) for name, grams in self.portions),
            kindred=tuple(Portion(name, grams * left) for name, grams in self.kindred),
            measures={name: grams * left for name, grams in self.measures.items()},
        )

    def _left_without(self, content: "Food", share: float) -> tuple[float, tuple[Part, ...]]:
        """The share of the weight that is left, and the parts of that."""
        position = self._position_of(content)
        if position is None:
            return 1, self.parts
        food, had = self.parts[position]
        if _stands_in(content, food, self):
            rest = Part(food, had * (1 - share))
        else:
            inner_left = food._left_without(content, share)[0]
            rest = Part(food.without(content, share), had * inner_left)
        parts = (*self.parts[:position], rest, *self.parts[position + 1 :])
        left = sum(part.share for part in parts)
        return left, tuple(Part(p.food, p.share / left) for p in parts if p.share)

    def _position_of(self, content: "Food") -> int | None:
        foods = [part.food for part in self.parts]
        found = [i for i, food in enumerate(foods) if food.name == content.name]
        found += (i for i, food in enumerate(foods) if _stands_in(content, food, self))
        found += (i for i, food in enumerate(foods) if food.is_made_up and food.share_of(content))
        return next(iter(found), None)

    def as_item(self, said: str, grams: float, locale: Locale = USDA_LOCALE) -> Item:
        per_100_g = Item(
            said,
            self.name,
            100,
            self.carbs_per_100_g(locale),
            self.per_100_g.protein_g,
            self.per_100_g.fat_g,
            self.per_100_g.kcal,
            self.glycemic_index,
            source=self.source,
            grams_source=Source.BOOK if self.measures and not self.portions else Source.TABLE,
            macros_source=self.source,
            glycemic_index_source=Source.FOOD_GROUP if self.glycemic_index else None,
            name=self.title(locale),
        )
        return per_100_g.scaled(grams / 100)


def mixed(parts: tuple[Part, ...]) -> Nutrients:
    """Per 100 g of the mixture."""
    fields = range(len(Nutrients._fields))
    return Nutrients(*(sum(p.food.per_100_g[i] * p.share for p in parts) for i in fields))


def _stands_in(content: Food, part: Food, dish: Food) -> bool:
    groups = {content.group.name, part.group.name}
    is_bread = content.group.role is part.group.role is Role.BREAD
    return (
        content.name == part.name
        or any(groups <= alike for alike in _INTERCHANGEABLE)
        or (is_bread and (dish.group.role is Role.SANDWICH or groups == {"bread"}))
        or (groups == {"sauce"} and part.serving_g > 50 < content.serving_g)
    )


@cache
def groups() -> dict[str, Group]:
    return {
        row["name"]: Group(
            row["name"],
            Role(row["role"]),
            int(row["glycemic_index"]) if row["glycemic_index"] else None,
            float(row["serving_g"]),
            float(row["piece_g"]),
            float(row["cup_g"]),
            float(row["scale_outside_america"]),
            row["comes_in_flavours"] == "yes",
            frozenset(row["called"].split()),
        )
        for row in data_rows("groups.csv")
    }


@cache
def group_of(category: str) -> Group:
    """The first group whose pattern fits a category of USDA's; the last one fits all."""
    row = next(r for r in data_rows("groups.csv") if re.search(r["categories"], category.lower()))
    return groups()[row["name"]]
