"""From what a log says of food to its meal, and the one question about it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from glycast.domain.draft import Choice, DraftMeal, Item, PastMeal, Question, Source, Topic
from glycast.domain.time import HOUR, Instant
from glycast.nlp.lang import say
from glycast.nlp.meal.appetite import SIDES, to_appetite
from glycast.nlp.meal.doubts import UNKNOWN_G, WORTH_ASKING_G, Doubt, question_of
from glycast.nlp.meal.gathering import Gathering
from glycast.nlp.meal.items import item_of
from glycast.nlp.meal.memory import likeliest, recalled, remembered, same_meals
from glycast.nlp.meal.pantry import Pantry
from glycast.nlp.meal.references import referred_meal
from glycast.nlp.meal.serving import Serving
from glycast.nlp.meal.sums import share_eaten
from glycast.nlp.parsed import ParsedMeal, Phrase

# Few meals hold more, so above it a misread amount is the likelier cause.
_LARGE_MEAL_CARBS_G = 250


class MealReading(NamedTuple):
    meal: DraftMeal | None
    questions: list[Question]
    food_words: str


def read_meal(
    parsed: ParsedMeal, pantry: Pantry, past: Sequence[PastMeal], said_at: Instant, zone: ZoneInfo
) -> MealReading:
    time = parsed.times[0].time if parsed.times else said_at
    gathered = Gathering(parsed.phrases, pantry)
    drafted = [item_of(serving, pantry) for serving in gathered.servings]
    items = [item for item, _ in drafted]
    totals, doubts = _totals(gathered.totals)
    unread = " ".join(parsed.text.split()) if parsed.is_unread else ""
    food_words = "\n".join(item.said for item in items) or unread
    servings: list[Serving | None] = [*gathered.servings]
    if "stated_carbs_g" not in totals:
        same = [] if _is_own(parsed, items) else same_meals(food_words, past)
        if same and (own := remembered(likeliest(same))):
            items, servings = [replace(i, said=i.said or food_words) for i in own], []
        else:
            items = [recalled(item, past) for item in items]
            doubts += gathered.doubts + list(_unexplained(parsed, gathered.servings, pantry))
            for item, (_, own_doubts) in zip(items, drafted, strict=True):
                doubts += own_doubts if item.source is not Source.MEMORY else ()
            if not _is_own(parsed, items):
                items = to_appetite(items, time, past, pantry)
    if reference := parsed.reference:
        earlier = referred_meal(reference.recall, parsed.type, past, time, zone)
        usual = [*(remembered(earlier.meal) if earlier else ())] or [Item("")]
        items = [replace(item, said=item.said or reference.said) for item in usual] + items
        servings = [*(None for _ in usual), *servings]
        food_words = "\n".join(filter(None, [earlier.food_words if earlier else None, food_words]))
    told = DraftMeal(time, tuple(items), parsed.type, **totals, separate=parsed.is_separate)
    meal = told if items or totals else None
    doubts += _doubts(parsed, meal, pantry.locale.language)
    total_g = (meal and meal.carbs_g) or 0
    question = _about_unknown(parsed, meal, pantry.locale.language) or question_of(
        doubts, servings, total_g, pantry.locale.language
    )
    return MealReading(meal, [question] if question else [], food_words)


def _is_own(parsed: ParsedMeal, items: Sequence[Item]) -> bool:
    return bool(parsed.reference) or any(i.source in (Source.STATED, Source.SAVED) for i in items)


def _totals(phrases: Sequence[Phrase]) -> tuple[dict[str, Any], list[Doubt]]:
    """The fields of `DraftMeal` for the figures that were given for the whole meal."""
    notes = [phrase for phrase in phrases if phrase.figure is None]
    share = share_eaten(notes)
    doubts = [Doubt(UNKNOWN_G, ("not_understood", notes[0].said))] if share is None else []
    totals = {}
    for phrase in phrases:
        if figure := phrase.figure:
            amount = round(figure.amount * (1 if share is None else share), 1)
            totals[f"stated_{figure.nutrient.value}"] = amount
            if phrase.is_doubtful or phrase.amount.either:
                doubts.append(Doubt(UNKNOWN_G, ("is_carbs", phrase.said)))
    return totals, doubts


def _unexplained(
    parsed: ParsedMeal, servings: Sequence[Serving], pantry: Pantry
) -> Iterator[Doubt]:
    counted = {serving.food.name for serving in servings if serving.food}
    # A figure with no food of its own is the unexplained food's.
    has_figure = any(not serving.phrase.name for serving in servings)
    for words in parsed.loose_foods:
        if (food := pantry.food(words)) and not has_figure and food.name not in counted:
            carbs_g = round(pantry.carbs_g(food, food.serving_g), 1)
            yield Doubt(carbs_g, ("did_you_eat", words), if_yes_g=carbs_g)
    meal_g = sum(serving.carbs_g(pantry) for serving in servings)
    stake_g = UNKNOWN_G if has_figure or any(s.notes for s in servings) else meal_g / 2
    yield from (Doubt(stake_g, ("not_understood", words)) for words in parsed.loose_amounts)


def _about_unknown(parsed: ParsedMeal, meal: DraftMeal | None, language: str) -> Question | None:
    """Nothing changes a total more than a food that has no numbers at all."""
    if meal is None or meal.stated_carbs_g is not None:
        return None
    unknown = [index for index, item in enumerate(meal.items) if item.carbs_g is None]
    names = [meal.items[index].said for index in unknown]
    if len(unknown) != 1:
        return (
            Question(Topic.FOOD, say("unknown_foods", language, ", ".join(names)))
            if names
            else None
        )
    is_reference = parsed.reference and unknown == [0]
    code = "no_such_meal" if is_reference else "unknown_food" if names[0] else "no_food"
    return Question(Topic.FOOD, say(code, language, names[0]), unknown[0])


def _doubts(parsed: ParsedMeal, meal: DraftMeal | None, language: str) -> Iterator[Doubt]:
    yield from (
        Doubt(WORTH_ASKING_G, ("impossible_test", said)) for said in parsed.impossible_tests
    )
    if meal is None:
        yield from [Doubt(UNKNOWN_G, ("no_food",))] * parsed.is_unread
        return
    total_g = meal.carbs_g or 0
    if total_g > _LARGE_MEAL_CARBS_G:
        yield Doubt(
            total_g, ("large_meal", total_g), choices=(Choice(say("yes", language), total_g),)
        )
    if meal.items and meal.items[-1].food == SIDES:
        sides_g = meal.items[-1].carbs_g or 0
        yes, no = (
            Choice(say("yes", language), total_g),
            Choice(say("no", language), total_g - sides_g),
        )
        yield Doubt(sides_g, ("usual_sides", sides_g), choices=(yes, no))
    times = [when.time for when in parsed.times]
    if any(when.is_unclear for when in parsed.times):
        yield Doubt(WORTH_ASKING_G, ("when_eaten",))
    elif times and max(times) - min(times) > HOUR:
        yield Doubt(WORTH_ASKING_G, ("different_times",))
