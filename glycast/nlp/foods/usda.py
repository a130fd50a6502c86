"""USDA's FNDDS survey foods, read from the CSV release."""

import csv
import io
import math
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from operator import itemgetter
from pathlib import Path, PurePosixPath
from statistics import median
from zipfile import BadZipFile, ZipFile

from glycast.domain.errors import InvalidInputError
from glycast.nlp.foods.food import Food, Nutrients, Portion, group_of

# In the order of `Nutrients`. Survey releases use the old nutrient numbers, others the ids.
_NUTRIENTS = (("205", "1005"), ("203", "1003"), ("204", "1004"), ("208", "1008"), ("291", "1079"))
# A row with no figure for fibre is still of use.
_NEEDED = {0, 1, 2, 3}
_POSITION = {code: position for position, codes in enumerate(_NUTRIENTS) for code in codes}
_OTHER_NAME_TYPES = ("1000", "1001")


def read_fndds(path: Path) -> list[Food]:
    try:
        with ZipFile(path) as archive:
            foods = list(_foods(archive))
    except (OSError, BadZipFile, zlib.error, EOFError, ValueError, csv.Error) as error:
        raise InvalidInputError(f"{path} is not USDA's FNDDS zip of CSV files: {error}") from None
    if not any(food.portions for food in foods):
        raise InvalidInputError(f"{path} holds no food with its nutrients and portions")
    return foods


def _rows(archive: ZipFile, file_name: str, *columns: str) -> Iterator[tuple[str, ...]]:
    members = [name for name in archive.namelist() if PurePosixPath(name).name == file_name]
    if not members:
        raise ValueError(f"it has no {file_name}")
    with io.TextIOWrapper(archive.open(members[0]), "utf-8-sig", newline="") as text:
        rows = filter(None, csv.reader(text))
        header = next(rows, [])
        if missing := set(columns) - set(header):
            raise ValueError(f"{file_name} has no column {min(missing)}")
        try:
            yield from map(itemgetter(*map(header.index, columns)), rows)
        except IndexError:
            raise ValueError(f"{file_name} has a row with too few columns") from None


def _amount(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError(f"{text} is not an amount")
    return float(text)


def _foods(archive: ZipFile) -> Iterator[Food]:
    nutrients: dict[str, dict[int, float]] = defaultdict(dict)
    for food, code, amount in _rows(
        archive, "food_nutrient.csv", "fdc_id", "nutrient_id", "amount"
    ):
        if code in _POSITION and amount:
            nutrients[food][_POSITION[code]] = _amount(amount)

    portions = defaultdict(list)
    columns = ("fdc_id", "portion_description", "gram_weight")
    for food, name, grams in _rows(archive, "food_portion.csv", *columns):
        if _amount(grams or "0") > 0:
            portions[food].append(Portion(name, float(grams)))

    other_names: dict[str, list[str]] = defaultdict(list)
    columns = ("fdc_id", "food_attribute_type_id", "value")
    for food, kind, names in _rows(archive, "food_attribute.csv", *columns):
        if kind in _OTHER_NAME_TYPES:
            other_names[food] += (name.strip() for name in names.split(";"))

    category_columns = ("wweia_food_category", "wweia_food_category_description")
    categories = {r[0]: r[1] for r in _rows(archive, "wweia_food_category.csv", *category_columns)}

    columns = ("fdc_id", "description", "food_category_id")
    foods = list(_rows(archive, "food.csv", *columns))
    members = defaultdict(list)
    for food, _, category in foods:
        members[category].append(portions[food])
    kindred = {category: _common_portions(listed) for category, listed in members.items()}
    for food, name, category in foods:
        if nutrients[food].keys() >= _NEEDED:
            yield Food(
                name,
                group_of(categories.get(category, "")),
                Nutrients(*(amount for _, amount in sorted(nutrients[food].items()))),
                tuple(portions[food]),
                tuple(other_names[food]),
                kindred[category],
            )


def _common_portions(listed: list[list[Portion]]) -> tuple[Portion, ...]:
    """Those that several of a category's foods list, commonest first, at their median weight."""
    weights = defaultdict(list)
    for portion in chain.from_iterable(listed):
        weights[portion.name].append(portion.grams)
    names = sorted(weights, key=lambda name: -len(weights[name]))
    return tuple(Portion(name, median(weights[name])) for name in names if len(weights[name]) > 1)
