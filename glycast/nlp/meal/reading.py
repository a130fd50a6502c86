"""From the servings and figures in a log to its meal and the questions about it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from zoneinfo import ZoneInfo

from spacy.tokens import Span

from glycast.domain.draft import DraftMeal, Item, MealType, PastMeal, Question, Source, Topic
from glycast.domain.time import HOUR, Instant
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.meal.appetite import SIDES, to_appetite
from glycast.nlp.meal.items import is_wrongly_sugared, item_of, may_be_dry_weight, said_of
from glycast.nlp.meal.memory import likeliest, recalled, remembered, same_meals
from glycast.nlp.meal.questions import food_questions
from glycast.nlp.meal.references import referred_meal
from glycast.nlp.meal.serving import Serving
from glycast.nlp.meal.stated import with_statements
from glycast.nlp.meal.statements import Statement
from glycast.nlp.text.times import When


@dataclass(frozen=True, slots=True)
class MealWords:
    """What a log says was eaten."""

    servings: list[Serving]
    statements: list[Statement]
    reference: Span | None
    type: MealType | None
    # Of every serving, statement and reference.
    times: list[When]
    # The whole text, if nothing in it was understood.
    unread: str


class MealReading(NamedTuple):
    meal: DraftMeal | None
    questions: list[Question]
    food_words: str


def read_meal(
    words: MealWords, past: Sequence[PastMeal], said_at: Instant, zone: ZoneInfo, table: FoodTable
) -> MealReading:
    time = words.times[0].time if words.times else said_at
    items, totals = with_statements(
        [*map(item_of, words.servings)], words.servings, words.statements
    )
    food_words = "\n".join(item.said for item in items) or words.unread
    if "stated_carbs_g" not in totals:
        is_own = words.reference or any(i.source in (Source.STATED, Source.SAVED) for i in items)
        items = (
            [recalled(item, past) for item in items]
            if is_own
            else _from_memory(items, food_words, time, past, table)
        )
    doubts = [Question(Topic.FOOD, text) for text in _doubts(words, items)]
    if words.reference:
        earlier = referred_meal(words.reference, past, time, zone)
        usual = remembered(earlier.meal) if earlier else []
        items = [
            replace(i, said=i.said or words.reference.text) for i in usual or [Item("")]
        ] + items
        food_words = "\n".join(filter(None, [earlier.food_words if earlier else None, food_words]))
    if not items:
        return MealReading(None, doubts, food_words)
    meal = DraftMeal(time, tuple(items), words.type, **totals)
    questions = list(food_questions(meal))
    if words.reference and not earlier and questions[:1] and questions[0].item == 0:
        text = f"You have confirmed no meal that “{items[0].said}” could mean. How many carbs?"
        questions[0] = replace(questions[0], text=text)
    return MealReading(meal, questions + doubts, food_words)


def _from_memory(
    items: list[Item], food_words: str, time: Instant, past: Sequence[PastMeal], table: FoodTable
) -> list[Item]:
    """The same meal as it was confirmed; failing that, each food that was."""
    if (same := same_meals(food_words, past)) and (own := remembered(likeliest(same))):
        return [replace(item, said=item.said or food_words) for item in own]
    return to_appetite([recalled(item, past) for item in items], time, past, table)


def _doubts(words: MealWords, items: Sequence[Item]) -> Iterator[str]:
    if words.unread and not items:
        yield "I found no food here. How many grams of carbs did you have?"
    from_table = {item.said for item in items if item.source is Source.TABLE}
    for serving in words.servings:
        said = said_of(serving)
        if serving.amount.is_unclear:
            yield f"How much was it? “{said}” was taken as halfway between."
        elif may_be_dry_weight(serving) and said in from_table:
            yield f"Was “{said}” weighed cooked? Dry, it has over twice the carbs."
        elif is_wrongly_sugared(serving) and said in from_table:
            yield f"I know “{said}” only with sugar. How many grams of carbs did it have?"
    if items and items[-1].food == SIDES:
        yield f"Did you have sides, as with meals like it? {items[-1].carbs_g:g} g are added."
    for statement in words.statements:
        if statement.field is None:
            yield f"How many grams of carbs are “{statement.span.text}”?"
    times = [when.time for when in words.times]
    if any(when.is_unclear for when in words.times):
        yield "When did you eat this?"
    elif times and max(times) - min(times) > HOUR:
        yield "These were eaten at different times. Log them as one meal?"
