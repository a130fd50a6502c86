"""A food, and the group that supplies what its own row lacks."""

import csv
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from glycast.domain.draft import Item, Source
from glycast.nlp.foods.locale import Locale

# USDA's name for the amount that people take when they name none.
USUAL_SERVING = "Quantity not specified"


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
    role: Role
    glycemic_index: int | None
    serving_g: float
    piece_g: float
    cup_g: float
    # A British slice, piece or serving as a share of the American one.
    british_scale: float


class Nutrients(NamedTuple):
    carbs_g: float
    protein_g: float
    fat_g: float
    kcal: float


class Portion(NamedTuple):
    name: str
    grams: float


@dataclass(frozen=True, slots=True)
class Food:
    name: str
    group: Group
    per_100_g: Nutrients
    portions: tuple[Portion, ...] = ()
    other_names: tuple[str, ...] = ()
    # The portions that are common in its category, for a measure that it does not list.
    kindred: tuple[Portion, ...] = ()

    @property
    def serving_g(self) -> float:
        usual = (portion.grams for portion in self.portions if portion.name == USUAL_SERVING)
        return next(usual, self.group.serving_g)

    @property
    def glycemic_index(self) -> int | None:
        """An estimate by food group. The index is not defined for a food with hardly any carbs."""
        return self.group.glycemic_index if self.per_100_g.carbs_g >= 2.5 else None

    @property
    def is_alcoholic(self) -> bool:
        """Alcohol is what gives a drink more energy than its nutrients explain."""
        carbs_g, protein_g, fat_g, kcal = self.per_100_g
        return self.group.role is Role.DRINK and kcal - 4 * (carbs_g + protein_g) - 9 * fat_g > 12

    def title(self, locale: Locale) -> str:
        """Its everyday name, by which `FoodTable.named` finds it again."""
        return self.name

    def share_of(self, content: "Food") -> float:
        """How much of this dish's weight is that food, or one that it stands in for."""
        return 0

    def without(self, content: "Food", share: float = 1) -> "Food":
        """The dish with that share of a content left out, and its portions lighter by as much."""
        return self

    def as_item(self, said: str, grams: float, locale: Locale = Locale()) -> Item:  # noqa: B008
        per_100_g = Item(
            said,
            self.name,
            100,
            *self.per_100_g,
            self.glycemic_index,
            source=Source.TABLE,
            grams_source=Source.TABLE,
            macros_source=Source.TABLE,
            glycemic_index_source=Source.FOOD_GROUP if self.glycemic_index else None,
        )
        return per_100_g.scaled(grams / 100)


@cache
def data_rows(file_name: str) -> list[dict[str, str]]:
    text = files("glycast.nlp.foods").joinpath("data", file_name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


@cache
def group_of(category: str) -> Group:
    """The first group whose pattern fits a category of USDA's; the last one fits all."""
    row = next(r for r in data_rows("groups.csv") if re.search(r["categories"], category.lower()))
    index = int(row["glycemic_index"]) if row["glycemic_index"] else None
    sizes = (float(row[column]) for column in ("serving_g", "piece_g", "cup_g", "british_scale"))
    return Group(Role(row["role"]), index, *sizes)
