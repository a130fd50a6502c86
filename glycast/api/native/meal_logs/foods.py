"""Searching the food table, and the patient's own foods and recipes."""

from dataclasses import asdict, replace
from functools import partial
from typing import Annotated

from fastapi import Path, Query
from pydantic import BaseModel, Field

from glycast.api.http.dependencies import (
    AppSettings,
    Caller,
    Db,
    OwnPatient,
    ReadablePatient,
    authenticated_router,
    patient_router,
)
from glycast.api.native.meal_logs.log_corrections import (
    Amount,
    GlycemicIndex,
    ItemCorrection,
)
from glycast.api.native.shared.fields import Change, FromValue, Name, Number
from glycast.domain import draft
from glycast.domain.errors import InvalidInputError
from glycast.domain.locales import checked_country, checked_language
from glycast.domain.recipes import Recipe
from glycast.domain.users import Patient
from glycast.nlp.foods import food as table_food
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.portions_shown import portions_shown
from glycast.services.meal_logs import foods

table_router = authenticated_router("/v1", "foods")
router = patient_router("foods")


FoodId = Annotated[str, Path(pattern="^[0-9a-f]+$")]


class Nutrients(FromValue):
    carbs_g: float = Field(description="With or without the fibre, as the country's labels are")
    protein_g: float
    fat_g: float
    kcal: float
    fibre_g: float


class Portion(FromValue):
    name: str
    grams: float


class Food(BaseModel):
    name: str = Field(description="What corrections and ingredients give as their `food`")
    everyday_name: str
    source: draft.Source
    per_100_g: Nutrients
    glycemic_index: int | None = Field(description="An estimate by food group")
    serving_g: float
    portions: list[Portion]

    @classmethod
    def of(cls, food: table_food.Food, locale: Locale) -> "Food":
        per_100_g = food.per_100_g._replace(carbs_g=food.carbs_per_100_g(locale))
        return cls(
            name=food.name,
            everyday_name=food.title(locale),
            source=food.source,
            per_100_g=Nutrients(**{n: round(g, 2) for n, g in per_100_g._asdict().items()}),
            glycemic_index=food.glycemic_index,
            serving_g=round(food.serving_g, 1),
            portions=list(map(Portion.model_validate, portions_shown(food, locale))),
        )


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
    cooked_g: Annotated[Amount, Field(gt=0)] | None = Field(
        None, description="The whole recipe, weighed once cooked. Estimated if left out."
    )

    def to_food(
        self, db: Db, settings: AppSettings, patient: Patient
    ) -> tuple[draft.SavedFood, Recipe | None]:
        if (self.ingredients is None) == (self.carbs_g is None):
            raise InvalidInputError("carbs_g: give this or ingredients, and not both")
        own = self.model_dump(exclude={"ingredients", "servings", "cooked_g"}, exclude_none=True)
        if self.ingredients is None:
            if self.servings != 1 or self.cooked_g:
                field = "cooked_g" if self.cooked_g else "servings"
                raise InvalidInputError(
                    f"{field}: goes with ingredients; carbs_g is of one serving"
                )
            return draft.SavedFood(**own), None
        look_up = partial(foods.item_named, db, settings, patient)
        items = tuple(
            ingredient.applied_to(None, look_up, f"ingredients.{index}")
            for index, ingredient in enumerate(self.ingredients)
        )
        cooked_g = self.grams * self.servings if self.grams else self.cooked_g
        recipe = Recipe(items, self.servings, cooked_g)
        return replace(foods.one_serving(settings, self.name, recipe), **own), recipe


class Ingredient(FromValue):
    said: str
    food: str | None
    name: str | None
    grams: float | None
    carbs_g: float | None
    source: draft.Source | None


class SavedFood(BaseModel):
    """One serving, with its recipe if it has one."""

    id: str
    name: str
    grams: float | None
    carbs_g: float
    protein_g: float | None
    fat_g: float | None
    kcal: float | None
    glycemic_index: int | None
    ingredients: list[Ingredient] | None = None
    servings: float | None = None
    cooked_g: float | None = Field(None, description="Null where a recipe's `grams` is estimated")

    @classmethod
    def of(cls, food_id: str, food: draft.SavedFood, recipe: Recipe | None) -> "SavedFood":
        return cls(id=food_id, **asdict(food), **(asdict(recipe) if recipe else {}))


class SavedFoods(BaseModel):
    foods: list[SavedFood]


@table_router.get("/foods")
def search_foods(
    caller: Caller,
    settings: AppSettings,
    q: Annotated[str, Query(max_length=100, description="The last word may be unfinished")],
    limit: Annotated[int, Query(ge=1, le=50)] = 10,
    country: Annotated[str | None, Query(description="The caller's, unless given")] = None,
    language: Annotated[str | None, Query(description="The caller's, unless given")] = None,
) -> FoundFoods:
    """Best first."""
    locale = Locale(
        checked_language(language) if language else caller.language,
        checked_country(country) if country else caller.country,
    )
    table = foods.food_table(settings)
    found = [Food.of(food, locale) for food in table.search(q, limit, locale)]
    return FoundFoods(food_table=table.name, foods=found)


@router.get("/foods")
def list_saved_foods(patient: ReadablePatient, db: Db) -> SavedFoods:
    found = foods.saved_with_recipes(db, patient)
    return SavedFoods(foods=[SavedFood.of(*saved) for saved in found])


@router.post("/foods", status_code=201)
def save_food(
    new: NewFood,
    patient: OwnPatient,
    db: Db,
    settings: AppSettings,
    may_replace: Annotated[bool, Query(alias="replace")] = True,
) -> SavedFood:
    """Logs that name it get these numbers.

    Saving the very same name again replaces that food, unless `replace` is false. A name that a
    log could not tell from another food's answers 409.
    """
    food, recipe = new.to_food(db, settings, patient)
    return SavedFood.of(
        foods.save(db, patient, food, recipe, may_replace=may_replace), food, recipe
    )


@router.put("/foods/{food_id}")
def change_saved_food(
    food_id: FoodId, new: NewFood, patient: OwnPatient, db: Db, settings: AppSettings
) -> SavedFood:
    """A new name gives it a new `id`."""
    food, recipe = new.to_food(db, settings, patient)
    new_id = foods.save(db, patient, food, recipe, may_replace=False, in_place_of=food_id)
    return SavedFood.of(new_id, food, recipe)


@router.delete("/foods/{food_id}", status_code=204)
def delete_saved_food(food_id: FoodId, patient: OwnPatient, db: Db) -> None:
    foods.forget(db, patient, food_id)
