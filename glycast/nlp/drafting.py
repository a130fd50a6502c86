"""From the text of a log to a draft for the patient to confirm."""

from zoneinfo import ZoneInfo

from glycast.domain.draft import Draft, Habits
from glycast.domain.entries import DoseKind
from glycast.domain.time import Instant
from glycast.nlp.doses.insulin import merge_insulins
from glycast.nlp.doses.lookalikes import claim_glucose, claim_lookalikes
from glycast.nlp.doses.reading import draft_doses, find_doses
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.meal.afterthoughts import is_about_food
from glycast.nlp.meal.filler import is_filler
from glycast.nlp.meal.fixed_names import mark_fixed_names
from glycast.nlp.meal.phrases import read_phrases
from glycast.nlp.meal.reading import MealWords, read_meal
from glycast.nlp.meal.references import merge_saved_names, read_reference, stated_meal_type
from glycast.nlp.meal.servings import Gatherer
from glycast.nlp.meal.statements import bare_grams, read_statements
from glycast.nlp.text.corrections import read_corrections
from glycast.nlp.text.stance import Stance, food_stance, moods
from glycast.nlp.text.times import TIME, Sense, merge_times, read_times
from glycast.nlp.text.timing import Event, times_of, without_corrected
from glycast.nlp.text.tokens import tokenize

# Where "chips" are fried and a "biscuit" is sweet.
_BRITISH_ZONES = ("Europe/London", "Europe/Dublin", "Australia/", "Pacific/Auckland")


def draft_log(
    text: str, *, said_at: Instant, zone: ZoneInfo, table: FoodTable, habits: Habits
) -> Draft:
    is_british = zone.key.startswith(_BRITISH_ZONES)
    doc = tokenize(text, table.knows)
    merge_insulins(doc, lambda word: is_filler(word) or table.knows(word))
    merge_times(doc)
    merge_saved_names(doc, habits)
    mark_fixed_names(doc, table)

    # Each reader claims its words, so the order is one of trust: foods get what is left.
    claim_lookalikes(doc)
    claim_glucose(doc)
    corrections = read_corrections(doc)
    statements = read_statements(doc, corrections)
    reference = read_reference(doc)
    times = read_times(doc, said_at, zone)
    mood = moods(doc)
    mentions = find_doses(doc, corrections, mood, table)
    phrases = read_phrases(doc, table, is_british)
    servings = Gatherer(table, habits.saved_foods, is_british).gather(phrases, mood)
    if not statements and not any(phrase.words or phrase.unknown for phrase in phrases):
        statements = bare_grams(doc)

    spans = [statement.span for statement in statements] + ([reference] if reference else [])
    foods = [Event(s.tokens[0].i) for s in servings] + [Event(span.start) for span in spans]
    doses = [Event(m.start, m.insulin.kind is DoseKind.LONG_ACTING) for m in mentions]
    when = times_of(doc, doses + foods, without_corrected(times, corrections), said_at)
    eaten = {
        food.start: when[food]
        for food in foods
        if when[food].sense is not Sense.FUTURE
        and food_stance(doc[food.start], mood) is Stance.DONE
    }
    is_understood = bool(foods) or any(
        token.ent_type_ not in ("", TIME) or mood[token.i].stance is not Stance.DONE
        for token in doc
    )
    words = MealWords(
        [serving for serving in servings if serving.tokens[0].i in eaten],
        [statement for statement in statements if statement.span.start in eaten],
        reference if reference and reference.start in eaten else None,
        stated_meal_type(doc),
        list(eaten.values()),
        unread="" if is_understood else " ".join(text.split()),
    )
    food = read_meal(words, habits.meals, said_at, zone)
    of_food = {t.i for part in (*servings, *filter(is_about_food, phrases)) for t in part.tokens}
    timed = [(mention, when[dose]) for mention, dose in zip(mentions, doses, strict=True)]
    taken, questions = draft_doses(
        doc, timed, of_food, habits.doses, is_with_food=bool(foods or words.type)
    )
    return Draft(
        food.meal, tuple(taken), (*questions, *food.questions), table.name, food.food_words
    )
