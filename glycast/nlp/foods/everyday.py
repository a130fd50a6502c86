"""Everyday and British names, and the foods that USDA's tables lack."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from glycast.nlp.foods.food import USUAL_SERVING, Food, Nutrients, Portion, data_rows, group_of
from glycast.nlp.foods.rule_names import Name, parse_name

# An everyday name outranks a name of USDA's that has the same words.
_BONUS = 0.4


def everyday_names(table_food: Callable[[str], Food | None]) -> Iterator[Name]:
    for row in data_rows("extra_foods.csv"):
        nutrients = Nutrients(*(float(row[column]) for column in Nutrients._fields[:4]))
        title = row["names"].split(";")[0].capitalize()
        yield from _names(row, Food(title, group_of(row["category"]), nutrients))
    for row in data_rows("everyday_names.csv"):
        if food := next(filter(None, map(table_food, row["food"].split("|"))), None):
            yield from _names(row, food)


def _names(row: dict[str, str], food: Food) -> Iterator[Name]:
    own = [_portion(*entry.split("=")) for entry in row["portions"].split()]
    related = frozenset(parse_name(food.name, food).refunds)
    # Portions given here hold wherever the name is used.
    group = food.group._replace(british_scale=1) if own else food.group
    food = replace(food, portions=(*own, *food.portions), group=group)
    for text in row["names"].split(";"):
        name = parse_name(text, food)
        name.require_whole()
        name.cost -= _BONUS
        name.related, name.is_everyday = related, True
        yield name


def _portion(measure: str, grams: str) -> Portion:
    return Portion(USUAL_SERVING if measure == "serving" else f"1 {measure}", float(grams))
