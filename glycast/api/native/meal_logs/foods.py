"""Searching the food table, and the patient's own foods and recipes."""

from dataclasses import asdict, replace
from functools import partial
from typing import Annotated

from fastapi import Path, Query
from pydantic import BaseModel, Field

from glycast.api.http.dependencies import (
    AppSettings,
    Db,
    OwnPatient,
    ReadablePatient,
    authenticated_router,
    patient_router,
)
from glycast.api.native.meal_logs.log_corrections import (
    Amount,
    FoodLookup,
    GlycemicIndex,
    ItemCorrection,
)
from glycast.api.native.shared.fields import Change, FromValue, Name, Number
from glycast.domain import draft
from glycast.domain.errors import InvalidInputError
from glycast.services.meal_logs import foods

table_router = authenticated_router("/v1", "foods")
router = patient_router("foods")


class Nutrients(FromValue):
    carbs_g: float
    protein_g: float
    fat_g: float
    kcal: float


class Portion(FromValue):
    name: str
    grams: float


class Food(FromValue):
    name: str
    per_100_g: Nutrients
    glycemic_index: int | None = Field(description="An estimate by food group")
    serving_g: float
    portions: list[Portion]


class FoundFoods(BaseModel):
    food_table: str
    foods: list[Food]


class NewFood(Change):
    """One serving by its `carbs_g`, or a recipe by its `ingredients` and `servings`."""

    name: Name
    grams: Annotated[Amount, Field(gt=0)] | None = Field(None, description="Of one serving")
    carbs_g: Amount | None = None
    protein_g: Amount | None = None
    fat_g: Amount | None = None
    kcal: Amount | None = None
    glycemic_index: GlycemicIndex | None = None
    ingredients: list[ItemCorrection] | None = Field(None, min_length=1, max_length=100)
    servings: Annotated[Number, Field(ge=0.1, le=1000)] = 1

    def to_food(self, look_up: FoodLookup) -> draft.SavedFood:
        if (self.ingredients is None) == (self.carbs_g is None):
            raise InvalidInputError("carbs_g: give this or ingredients, and not both")
        if self.ingredients is None and self.servings != 1:
            raise InvalidInputError("servings: goes with ingredients; carbs_g is of one serving")
        items = [
            ingredient.applied_to(None, look_up, f"ingredients.{index}")
            for index, ingredient in enumerate(self.ingredients or ())
        ]
        own = self.model_dump(exclude={"ingredients", "servings"}, exclude_none=True)
        return replace(foods.one_serving(self.name, items, self.servings), **own)


class SavedFood(BaseModel):
    """One serving."""

    id: str
    name: str
    grams: float | None
    carbs_g: float
    protein_g: float | None
    fat_g: float | None
    kcal: float | None
    glycemic_index: int | None


class SavedFoods(BaseModel):
    foods: list[SavedFood]


@table_router.get("/foods")
def search_foods(
    settings: AppSettings,
    q: Annotated[str, Query(max_length=100, description="The last word may be unfinished")],
    limit: Annotated[int, Query(ge=1, le=50)] = 10,
) -> FoundFoods:
    """Best first."""
    table = foods.food_table(settings)
    return FoundFoods.model_validate({"food_table": table.name, "foods": table.search(q, limit)})


@router.get("/foods")
def list_saved_foods(patient: ReadablePatient, db: Db) -> SavedFoods:
    found = foods.saved(db, patient)
    return SavedFoods(foods=[SavedFood(id=key, **asdict(food)) for key, food in found.items()])


@router.post("/foods", status_code=201)
def save_food(new: NewFood, patient: OwnPatient, db: Db, settings: AppSettings) -> SavedFood:
    """Logs that name it get these numbers. Saving a name again replaces that food."""
    food = new.to_food(partial(foods.item_named, db, settings, patient))
    return SavedFood(id=foods.save(db, patient, food), **asdict(food))


@router.delete("/foods/{food_id}", status_code=204)
def delete_saved_food(
    food_id: Annotated[str, Path(pattern="^[0-9a-f]+$")], patient: OwnPatient, db: Db
) -> None:
    foods.forget(db, patient, food_id)
