"""A patient's own foods and recipes, each as one serving."""

from dataclasses import asdict

from sqlalchemy import Column, Connection, Double, Integer, Table, Text, delete, select

from glycast.domain.draft import SavedFood
from glycast.domain.recipes import Recipe
from glycast.storage.engine.schema import metadata, select_fields, user_column
from glycast.storage.engine.value_json import ValueJson

saved_foods = Table(
    "saved_foods",
    metadata,
    user_column(primary_key=True),
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("carbs_g", Double, nullable=False),
    Column("grams", Double),
    Column("protein_g", Double),
    Column("fat_g", Double),
    Column("kcal", Double),
    Column("glycemic_index", Integer),
    Column("recipe", ValueJson(Recipe)),
)


def by_id(connection: Connection, patient_key: int) -> dict[str, SavedFood]:
    query = select_fields(saved_foods, SavedFood).add_columns(saved_foods.c.id)
    rows = connection.execute(query.filter_by(patient_key=patient_key).order_by(saved_foods.c.name))
    return {row.id: SavedFood(*row[:-1]) for row in rows}


def recipes(connection: Connection, patient_key: int) -> dict[str, Recipe | None]:
    query = select(saved_foods.c.id, saved_foods.c.recipe).filter_by(patient_key=patient_key)
    return {row.id: row.recipe for row in connection.execute(query)}


def put(
    connection: Connection, patient_key: int, food_id: str, food: SavedFood, recipe: Recipe | None
) -> None:
    remove(connection, patient_key, food_id)
    connection.execute(
        saved_foods.insert(),
        {"patient_key": patient_key, "id": food_id, "recipe": recipe, **asdict(food)},
    )


def remove(connection: Connection, patient_key: int, food_id: str) -> None:
    connection.execute(delete(saved_foods).filter_by(patient_key=patient_key, id=food_id))
