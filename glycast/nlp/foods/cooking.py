"""What a recipe weighs once it is cooked."""

from collections.abc import Sequence

from glycast.nlp.foods.book import entries, food_name
from glycast.nlp.foods.food import Role
from glycast.nlp.foods.table import FoodTable

_DRY = " +dry"


def cooked_weight_g(table: FoodTable, ingredients: Sequence[tuple[str, float]]) -> float:
    """Dry grains and pulses swell, with the recipe's own liquid first and then with water."""
    cooked = {
        food_name(key): table.named(food_name(key.removesuffix(_DRY)))
        for key in entries()
        if key.endswith(_DRY)
    }
    absorbed_g = liquid_g = 0.0
    for name, grams in ingredients:
        food = table.named(name)
        if food and (swollen := cooked.get(food.name)):
            absorbed_g += grams * (food.per_100_g.carbs_g / swollen.per_100_g.carbs_g - 1)
        elif food and (food.group.role is Role.DRINK or food.per_100_g.kcal < 10):
            liquid_g += grams
    return sum(grams for _, grams in ingredients) + max(0, absorbed_g - liquid_g)
