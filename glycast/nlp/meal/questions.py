"""What the patient should settle about the food."""

from collections.abc import Iterator

from glycast.domain.draft import DraftMeal, Question, Topic

# Few meals hold more, so above it a misread amount is the likelier cause.
_LARGE_MEAL_CARBS_G = 250
_LARGE_ITEM_G = 2500


def food_questions(meal: DraftMeal) -> Iterator[Question]:
    for index, item in enumerate(meal.items):
        if item.carbs_g is None and meal.stated_carbs_g is None:
            text = f"“{item.said}” is not a food that I know. How many grams of carbs did it have?"
            yield Question(Topic.FOOD, text, index)
        elif (item.grams or 0) > _LARGE_ITEM_G:
            yield Question(Topic.FOOD, f"Was “{item.said}” really {item.grams:,.0f} g?")
    if (meal.carbs_g or 0) > _LARGE_MEAL_CARBS_G:
        yield Question(Topic.FOOD, f"That comes to {meal.carbs_g:,.0f} g of carbs. Is that right?")
