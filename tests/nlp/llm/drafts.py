"""Drafts as the food table makes them, and answers that a good LLM would give."""

from glycast.domain.draft import Draft, DraftDose, DraftMeal, Item, Question, Source, Topic
from glycast.domain.entries import DoseKind

NOON = 1_800_014_400
UNKNOWN = Item("khachapuri", amount_assumed=True)
RICE = Item(
    "a bit of rice",
    "Rice, white, cooked",
    grams=200,
    carbs_g=56,
    glycemic_index=70,
    amount_assumed=True,
    source=Source.TABLE,
    grams_source=Source.TABLE,
    glycemic_index_source=Source.FOOD_GROUP,
)


def answer(portion_g, carbs_g, protein_g, fat_g, kcal, glycemic_index=60):
    return {
        "is_food": True,
        "portion_g": portion_g,
        "carbs_g_per_100_g": carbs_g,
        "protein_g_per_100_g": protein_g,
        "fat_g_per_100_g": fat_g,
        "kcal_per_100_g": kcal,
        "glycemic_index": glycemic_index,
    }


ABOUT_UNKNOWN = answer(250, 30, 12, 14, 294)
ABOUT_RICE = answer(200, 28, 3, 0, 130, glycemic_index=73)


def draft_of(*items, stated_carbs_g=None):
    unknown = [index for index, item in enumerate(items) if item.carbs_g is None]
    return Draft(
        DraftMeal(NOON, items, stated_carbs_g=stated_carbs_g),
        (DraftDose(NOON, DoseKind.BOLUS, 7.5, "Humalog"),),
        (
            Question(Topic.DOSE, "Was it 7.5 units?"),
            *(Question(Topic.FOOD, "How many grams of carbs?", index) for index in unknown),
        ),
        "FNDDS",
        "\n".join(item.said for item in items),
    )
