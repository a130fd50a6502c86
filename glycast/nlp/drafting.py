"""From the text of a log to a draft for the patient to confirm."""

from typing import TYPE_CHECKING, NamedTuple
from zoneinfo import ZoneInfo

from glycast.domain.draft import Draft, Habits
from glycast.domain.entries import DoseKind
from glycast.domain.time import Instant
from glycast.nlp.doses.food_words import food_positions
from glycast.nlp.doses.insulin import merge_insulins
from glycast.nlp.doses.lookalikes import claim_glucose, claim_lookalikes
from glycast.nlp.doses.mentions import Mention
from glycast.nlp.doses.reading import draft_doses, find_doses, undone
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.meal.filler import is_filler
from glycast.nlp.meal.fixed_names import mark_fixed_names
from glycast.nlp.meal.gathering import Gatherer
from glycast.nlp.meal.own_foods import mark_own_foods, merge_saved_names
from glycast.nlp.meal.phrases import read_phrases
from glycast.nlp.meal.reading import MealWords, read_meal
from glycast.nlp.meal.references import read_reference, stated_meal_type
from glycast.nlp.meal.serving import Serving
from glycast.nlp.meal.statements import Statement, bare_grams, read_statements
from glycast.nlp.text.clocks import merge_times
from glycast.nlp.text.corrections import read_corrections
from glycast.nlp.text.stance import Mood, Stance, food_stance, moods
from glycast.nlp.text.times import TIME, Sense, When, read_times
from glycast.nlp.text.timing import Event, doubted_if_untimed, times_of, without_corrected
from glycast.nlp.text.tokens import tokenize

# Where "chips" are fried and a "biscuit" is sweet.
_BRITISH_ZONES = ("Europe/London", "Europe/Dublin", "Australia/", "Pacific/Auckland")


if TYPE_CHECKING:
    from spacy.tokens import Doc, Span


class _Entities(NamedTuple):
    doses: list[Mention]
    servings: list[Serving]
    statements: list[Statement]
    reference: "Span | None"
    times: list[When]
    moods: list[Mood]
    # The positions of the words that are surely food, eaten or not. Only doses need them.
    food_positions: set[int]

    @property
    def food_events(self) -> list[Event]:
        spans = [statement.span for statement in self.statements] + [
            *filter(None, [self.reference])
        ]
        return [Event(serving.tokens[0].i) for serving in self.servings] + [
            Event(span.start) for span in spans
        ]

    @property
    def dose_events(self) -> list[Event]:
        return [Event(dose.start, dose.insulin.kind is DoseKind.LONG_ACTING) for dose in self.doses]


def draft_log(
    text: str, *, said_at: Instant, zone: ZoneInfo, table: FoodTable, habits: Habits
) -> Draft:
    doc = _tokenized(text, table, habits)
    found = _entities(doc, said_at, zone, table, habits)
    when = times_of(doc, found.dose_events + found.food_events, found.times, said_at)
    words = _eaten(doc, found, when)
    meal, food_questions, food_words = read_meal(words, habits.meals, said_at, zone, table)
    timed = [
        (dose, doubted_if_untimed(when[event], found.times, when.values()))
        for dose, event in zip(found.doses, found.dose_events, strict=True)
    ]
    is_with_food = bool(found.food_events or words.type)
    doses, questions = draft_doses(doc, timed, found.food_positions, habits.doses, is_with_food)
    return Draft(meal, tuple(doses), (*questions, *food_questions), table.name, food_words)


def _tokenized(text: str, table: FoodTable, habits: Habits) -> "Doc":
    doc = tokenize(text, table.knows)
    merge_insulins(doc, lambda word: is_filler(word) or table.knows(word))
    merge_times(doc)
    merge_saved_names(doc, habits)
    mark_own_foods(doc, habits)
    mark_fixed_names(doc, table)
    return doc


def _entities(
    doc: "Doc", said_at: Instant, zone: ZoneInfo, table: FoodTable, habits: Habits
) -> _Entities:
    """Each reader claims its words, so the order is one of trust: foods get what is left."""
    claim_lookalikes(doc)
    claim_glucose(doc)
    corrections = read_corrections(doc)
    statements = read_statements(doc, corrections)
    reference = read_reference(doc)
    times = without_corrected(read_times(doc, said_at, zone), corrections)
    mood = moods(doc)
    doses, untaken = find_doses(doc, corrections, mood, table)
    is_british = zone.key.startswith(_BRITISH_ZONES)
    phrases = read_phrases(doc, table, is_british)
    servings = Gatherer(table, habits.saved_foods, is_british).gather(phrases, mood)
    if not statements and not any(phrase.words or phrase.unknown for phrase in phrases):
        statements = bare_grams(doc)
    positions = food_positions(phrases, servings, table) if doses or untaken else set()
    if untaken and not doses:
        doses = undone(doc, untaken, mood, positions)
    return _Entities(doses, servings, statements, reference, times, mood, positions)


def _eaten(doc: "Doc", found: _Entities, when: dict[Event, When]) -> MealWords:
    """Without what was only planned or denied."""
    eaten = {
        food.start: when[food]
        for food in found.food_events
        if when[food].sense is not Sense.FUTURE
        and food_stance(doc[food.start], found.moods) is Stance.DONE
    }
    is_understood = (
        found.food_events
        or any(token.ent_type_ not in ("", TIME) for token in doc)
        or any(mood.stance is not Stance.DONE for mood in found.moods)
    )
    return MealWords(
        [serving for serving in found.servings if serving.tokens[0].i in eaten],
        [statement for statement in found.statements if statement.span.start in eaten],
        found.reference if found.reference and found.reference.start in eaten else None,
        stated_meal_type(doc),
        list(eaten.values()),
        unread="" if is_understood else " ".join(doc.text.split()),
    )
