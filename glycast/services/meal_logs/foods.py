"""Foods by name, and the patient's own foods and recipes."""

import hashlib
from collections.abc import Mapping, Sequence

from glycast.domain.draft import DraftMeal, Item, SavedFood
from glycast.domain.errors import ConflictError, InvalidInputError, NotFoundError
from glycast.domain.limits import check_range
from glycast.domain.recipes import Recipe
from glycast.domain.users import Patient
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.terms import plain_words
from glycast.services.meal_logs.food_tables import food_table as food_table
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.meal_logs import saved_foods

MOST_SAVED_FOODS = 500


def item_named(
    db: Database, settings: Settings, patient: Patient, name: str, grams: float | None
) -> Item | None:
    """A saved food or a food of the table, by its exact name: one serving, or that weight."""
    foods = saved(db, patient)
    if own := foods.get(_id_among(foods, name)):
        if grams is None:
            return own.as_item(name)
        return own.as_item(name).scaled(grams / own.grams) if own.grams else None
    locale = Locale(patient.language, patient.country)
    food = food_table(settings).named(name, locale)
    return food.as_item(name, food.serving_g if grams is None else grams, locale) if food else None


def saved(db: Database, patient: Patient) -> dict[str, SavedFood]:
    with db.read() as connection:
        return saved_foods.by_id(connection, patient.key)


def saved_with_recipes(
    db: Database, patient: Patient
) -> list[tuple[str, SavedFood, Recipe | None]]:
    with db.read() as connection:
        recipes = saved_foods.recipes(connection, patient.key)
        found = saved_foods.by_id(connection, patient.key)
    return [(food_id, food, recipes.get(food_id)) for food_id, food in found.items()]


def one_serving(settings: Settings, name: str, recipe: Recipe) -> SavedFood:
    share = DraftMeal(0, tuple(item.scaled(1 / recipe.servings) for item in recipe.ingredients))
    cooked_g = recipe.cooked_g or _estimated_weight_g(settings, recipe.ingredients)
    grams = round(cooked_g / recipe.servings, 1) if cooked_g else None
    return SavedFood(name, share.carbs_g or 0, grams, share.protein_g, share.fat_g, share.kcal)


def _estimated_weight_g(settings: Settings, ingredients: Sequence[Item]) -> float | None:
    from glycast.nlp.foods.cooking import cooked_weight_g

    weighed = [(item.food or "", item.grams) for item in ingredients if item.grams is not None]
    if len(weighed) < len(ingredients):
        return None
    return cooked_weight_g(food_table(settings), weighed)


def save(
    db: Database,
    patient: Patient,
    food: SavedFood,
    recipe: Recipe | None = None,
    *,
    may_replace: bool = True,
    in_place_of: str | None = None,
) -> str:
    """The very same name replaces a food. One that is only like it is refused."""
    _check(food)
    with db.write() as connection:
        users.lock(connection, patient.key)
        others = saved_foods.by_id(connection, patient.key)
        food_id = _id_among(others, food.name)
        # A repeated request finds its own food, under the new name.
        if in_place_of and not others.pop(in_place_of, None) and others.get(food_id) != food:
            raise NotFoundError("There is no such saved food. It may have been renamed or deleted.")
        other = others.pop(food_id, food)
        if other != food and not (may_replace and other.name.casefold() == food.name.casefold()):
            raise ConflictError(
                f"You already have “{other.name}”, and a log could not tell the two apart. "
                "Change that food, or give this one another name."
            )
        if len(others) >= MOST_SAVED_FOODS:
            raise ConflictError(f"You have {MOST_SAVED_FOODS} saved foods; delete one first.")
        if in_place_of:
            saved_foods.remove(connection, patient.key, in_place_of)
        saved_foods.put(connection, patient.key, food_id, food, recipe)
    return food_id


def _check(food: SavedFood) -> None:
    if not any(word.isalpha() for word in plain_words(food.name)):
        raise InvalidInputError("name: needs a word in Latin letters, by which logs can name it")
    try:
        check_range("carbs_g", food.carbs_g)
    except ValueError as error:
        raise InvalidInputError(str(error)) from None
    if food.grams and food.carbs_g > food.grams:
        raise InvalidInputError("carbs_g: cannot be more than the serving weighs")


def forget(db: Database, patient: Patient, food_id: str) -> None:
    with db.write() as connection:
        saved_foods.remove(connection, patient.key, food_id)


def _id_among(foods: Mapping[str, SavedFood], name: str) -> str:
    """Names that a log cannot tell apart are one food."""
    words = plain_words(name)
    alike = (food_id for food_id, food in foods.items() if plain_words(food.name) == words)
    return next(alike, hashlib.blake2b(" ".join(words).encode(), digest_size=12).hexdigest())
