"""What a dish is served as, beyond its own row."""

from collections.abc import Sequence
from dataclasses import replace

from glycast.domain.draft import Source
from glycast.nlp.foods.food import Food, Part, Role, groups, mixed
from glycast.nlp.foods.names import Name
from glycast.nlp.foods.query import Query

CHAIN_FRIES = "fries +mcdonald"
WITH_FRIES = ", as a meal"
MEAL = "meal"


def plated(food: Food, in_book: Sequence[Food]) -> Food:
    """A food of USDA's takes the measures and the recipe of the book's food of that name."""
    alike = (other for other in in_book if other.group.role is food.group.role)
    if food.measures or (other := next(alike, None)) is None:
        return food
    parts = other.parts if food.is_plated else ()
    return replace(food, measures=other.measures, parts=parts, has_borrowed_measures=True)


def is_meal_at_chain(food: Food, name: Name, query: Query) -> bool:
    is_main = food.is_fixed and food.group.role is Role.SANDWICH
    return is_main and MEAL not in name.terms and any(said.text == MEAL for said in query.said)


def with_fries(main: Food, fries: Food) -> Food:
    """Its drink is left to be named, since that may be anything from water to a shake."""
    grams = main.serving_g + fries.serving_g
    parts = (Part(main, main.serving_g / grams), Part(fries, fries.serving_g / grams))
    # Only the fries grow with the size, so each size is given the weight that has its carbs.
    scale = fries.per_100_g.carbs_g / mixed(parts).carbs_g
    sizes = {size: grams + scale * (g - fries.serving_g) for size, g in fries.measures.items()}
    side = fries.everyday_name.partition(" (")[0] if fries.everyday_name else fries.name
    return Food(
        main.name + WITH_FRIES,
        groups()["dish"],
        mixed(parts),
        measures={size: sizes[size] for size in ("small", "medium", "large", "serving", "one")},
        parts=parts,
        source=Source.BOOK,
        is_fixed=True,
        everyday_name=f"{main.everyday_name or main.name} + {side}",
    )
