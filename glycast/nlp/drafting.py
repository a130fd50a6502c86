"""From the text of a log to a draft for the patient to confirm."""

from collections.abc import Sequence
from functools import partial
from zoneinfo import ZoneInfo

from glycast.domain.draft import Draft, Habits, Question, Topic
from glycast.domain.glucose import Unit
from glycast.domain.time import Instant
from glycast.nlp.doses.checks import draft_doses
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.lang import say
from glycast.nlp.meal.own_foods import OwnFoods
from glycast.nlp.meal.pantry import Pantry
from glycast.nlp.meal.reading import read_meal
from glycast.nlp.parse import parse
from glycast.nlp.text.food_names import FoodNames


def draft_log(
    text: str,
    *,
    said_at: Instant,
    zone: ZoneInfo,
    table: FoodTable,
    habits: Habits,
    locale: Locale = Locale(),  # noqa: B008 - a tuple
    glucose_unit: Unit = Unit.MG_DL,
) -> Draft:
    own = OwnFoods(habits)
    names_in = partial(_food_names, table, own, locale)
    parsed = parse(text, said_at, zone, locale, glucose_unit, names_in)
    pantry = Pantry(table, locale._replace(language=parsed.language), own, text)
    meal, questions, food_words = read_meal(parsed.meal, pantry, habits.meals, said_at, zone)
    is_with_food = bool(parsed.meal.times or parsed.meal.type)
    doses, dose_questions = draft_doses(parsed.doses, habits.doses, is_with_food, parsed.language)
    is_recalled = meal and meal.carbs_g is not None and meal.carbs_range_g == (meal.carbs_g,) * 2
    if parsed.lacked_language is not None and not is_recalled:
        # Insulin may be named in words that no reader knows, so both are asked about.
        questions = [Question(Topic.FOOD, say("lacked_language", parsed.language))]
        dose_questions = [Question(Topic.DOSE, say("lacked_language_dose", parsed.language))]
    asked = (*dose_questions, *questions)
    return Draft(meal, tuple(doses), asked, table.name, food_words, parsed.events, parsed.language)


def _food_names(table: FoodTable, own: OwnFoods, locale: Locale, language: str) -> FoodNames:
    locale = locale._replace(language=language)

    def spans(words: Sequence[str]) -> list[tuple[int, int]]:
        return table.name_spans(words, locale) + own.name_spans(words)

    def is_alcoholic(name: str) -> bool:
        return any(found.food.is_alcoholic for found in table.candidates(name, locale, limit=1))

    return FoodNames(
        has_word=lambda word: own.has_word(word) or table.has_word(word, locale),
        spans=spans,
        is_exact=lambda word: own.has_word(word) or table.named(word, locale) is not None,
        is_alcoholic=is_alcoholic,
    )
