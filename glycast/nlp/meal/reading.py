"""From the servings and figures in a log to its meal and the questions about it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from spacy.tokens import Span

from glycast.domain.draft import DraftMeal, Item, MealType, PastMeal, Question, Source, Topic
from glycast.domain.time import HOUR, Instant
from glycast.nlp.meal.appetite import to_appetite
from glycast.nlp.meal.items import item_of, may_be_dry_weight, said_of
from glycast.nlp.meal.memory import recalled, remembered, same_meals
from glycast.nlp.meal.questions import food_questions
from glycast.nlp.meal.references import referred_meal
from glycast.nlp.meal.servings import Serving
from glycast.nlp.meal.stated import Statement, with_statements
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


@dataclass(frozen=True, slots=True)
class MealReading:
    meal: DraftMeal | None
    questions: list[Question]
    food_words: str


def read_meal(
    words: MealWords, past: Sequence[PastMeal], said_at: Instant, zone: ZoneInfo
) -> MealReading:
    time = words.times[0].time if words.times else said_at
    items, total = with_statements(
        [item_of(serving) for serving in words.servings], words.servings, words.statements
    )
    food_words = "\n".join(item.said for item in items) or words.unread
    is_own_figure = total is not None or any(
        i.source in (Source.STATED, Source.SAVED) for i in items
    )
    same = [] if is_own_figure or words.reference else same_meals(food_words, past)
    if same and (again := remembered(same[-1])):
        items = again
    else:
        items = [recalled(item, past) for item in items]
        if total is None:
            items = to_appetite(items, [serving.role for serving in words.servings], past)
    questions = list(_doubts(words, items))
    if words.reference:
        earlier = referred_meal(words.reference, past, time, zone)
        items = [*_referred_items(words, earlier), *items]
        food_words = "\n".join(filter(None, [earlier and earlier.food_words, food_words]))
    if not items:
        if words.unread:
            questions.append(Question(Topic.FOOD, "I found no food here. How many grams of carbs?"))
        return MealReading(None, questions, food_words)
    meal = DraftMeal(time, tuple(items), words.type, total)
    return MealReading(meal, [*food_questions(meal), *questions], food_words)


def _referred_items(words: MealWords, earlier: PastMeal | None) -> list[Item]:
    assert words.reference
    items = remembered(earlier.meal) if earlier else []
    return [replace(item, said=item.said or words.reference.text) for item in items] or [
        Item(words.reference.text)
    ]


def _doubts(words: MealWords, items: Sequence[Item]) -> Iterator[Question]:
    from_table = {item.said for item in items if item.source is Source.TABLE}
    for serving in filter(may_be_dry_weight, words.servings):
        if (said := said_of(serving)) in from_table:
            text = f"“{said}” was taken as cooked weight. Dry, it has over twice the carbs."
            yield Question(Topic.FOOD, f"{text} Was it weighed cooked?")
    for statement in words.statements:
        if statement.field is None:
            yield Question(Topic.FOOD, f"How many grams of carbs are “{statement.span.text}”?")
    for serving in words.servings:
        if serving.amount.is_unclear:
            yield Question(
                Topic.FOOD, f"How much was it? “{said_of(serving)}” was taken as the middle."
            )
    times = [when.time for when in words.times]
    if any(when.is_unclear for when in words.times):
        yield Question(Topic.FOOD, "When did you eat this?")
    elif times and max(times) - min(times) > HOUR:
        yield Question(Topic.FOOD, "These were eaten at different times. Log them as one meal?")
