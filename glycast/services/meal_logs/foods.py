"""The food table, and the patient's own foods and recipes."""

import hashlib
import math
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from glycast.domain.draft import DraftMeal, Item, SavedFood
from glycast.domain.errors import ConflictError, InvalidInputError
from glycast.domain.limits import check_range
from glycast.domain.time import HOUR
from glycast.domain.users import Patient
from glycast.nlp.foods.terms import plain_words
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.meal_logs import saved_foods

if TYPE_CHECKING:
    from glycast.nlp.foods.table import FoodTable

MOST_SAVED_FOODS = 500
_RETRY_DOWNLOAD_SECONDS = HOUR

_loading = threading.Lock()
# Each table with the time until which it serves.
_tables: dict[Path | None, tuple["FoodTable", float]] = {}


def food_table(settings: Settings) -> "FoodTable":
    """Loaded once a process; the stand-in for a failed download serves for an hour."""
    from glycast.nlp.foods.loading import FNDDS, load_food_table

    path = settings.food_table
    with _loading:
        if path not in _tables or _tables[path][1] < time.monotonic():
            table = load_food_table(path, settings.data_dir)
            is_final = path is not None or table.name == FNDDS
            _tables[path] = (
                table,
                math.inf if is_final else time.monotonic() + _RETRY_DOWNLOAD_SECONDS,
            )
        return _tables[path][0]


def item_named(
    db: Database, settings: Settings, patient: Patient, name: str, grams: float | None
) -> Item | None:
    """A saved food or a food of the table, by its exact name: one serving, or that weight."""
    if own := saved(db, patient).get(_id_of(name)):
        if grams is None:
            return own.as_item(name)
        return own.as_item(name).scaled(grams / own.grams) if own.grams else None
    food = food_table(settings).named(name)
    return food.as_item(name, food.serving_g if grams is None else grams) if food else None


def saved(db: Database, patient: Patient) -> dict[str, SavedFood]:
    with db.read() as connection:
        return saved_foods.by_id(connection, patient.key)


def one_serving(name: str, ingredients: Sequence[Item], servings: float) -> SavedFood:
    """Cooking changes the weight, so a recipe's is left for the patient to give."""
    whole = DraftMeal(0, tuple(item.scaled(1 / servings) for item in ingredients))
    return SavedFood(name, whole.carbs_g or 0, None, whole.protein_g, whole.fat_g, whole.kcal)


def save(db: Database, patient: Patient, food: SavedFood) -> str:
    """Saving a name again replaces that food."""
    if not any(word.isalpha() for word in plain_words(food.name)):
        raise InvalidInputError("name: needs a word in Latin letters, by which logs can name it")
    try:
        check_range("carbs_g", food.carbs_g)
    except ValueError as error:
        raise InvalidInputError(str(error)) from None
    if food.grams and food.carbs_g > food.grams:
        raise InvalidInputError("carbs_g: cannot be more than the serving weighs")
    food_id = _id_of(food.name)
    with db.write() as connection:
        users.lock(connection, patient.key)
        if len(saved_foods.by_id(connection, patient.key).keys() - {food_id}) >= MOST_SAVED_FOODS:
            raise ConflictError(f"You have {MOST_SAVED_FOODS} saved foods; delete one first.")
        saved_foods.put(connection, patient.key, food_id, food)
    return food_id


def forget(db: Database, patient: Patient, food_id: str) -> None:
    with db.write() as connection:
        saved_foods.remove(connection, patient.key, food_id)


def _id_of(name: str) -> str:
    """Names that a log cannot tell apart are one food."""
    return hashlib.blake2b(" ".join(plain_words(name)).encode(), digest_size=12).hexdigest()
