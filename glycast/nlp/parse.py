"""From the text of a log to what it says. Each reader claims its words, most trusted first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from glycast.domain.draft import DraftEvent
from glycast.domain.entries import DoseKind
from glycast.domain.glucose import Unit
from glycast.domain.time import Instant
from glycast.nlp.doses.food_words import food_positions
from glycast.nlp.doses.insulin import merge_insulins
from glycast.nlp.doses.lookalikes import claim_glucose, claim_lookalikes
from glycast.nlp.doses.reading import find_doses, parsed_doses, undone
from glycast.nlp.foods.locale import Locale
from glycast.nlp.lang import LANGUAGES, say
from glycast.nlp.parsed import ParsedDose, ParsedMeal, Recall, Reference
from glycast.nlp.tagger.network import tagger
from glycast.nlp.tagger.tags import Kind
from glycast.nlp.text.clocks import merge_times
from glycast.nlp.text.corrections import read_corrections
from glycast.nlp.text.document import Doc, Span, Token
from glycast.nlp.text.events import read_events
from glycast.nlp.text.figures import read_figures
from glycast.nlp.text.food_names import FoodNames
from glycast.nlp.text.languages import language_of
from glycast.nlp.text.patterns import NUMBER, norms, word_set
from glycast.nlp.text.phrases import (
    mark_names,
    mark_passed_over,
    mend_tags,
    read_phrases,
    tagged_runs,
)
from glycast.nlp.text.references import read_reference, stated_meal_type
from glycast.nlp.text.second_opinion import checked
from glycast.nlp.text.stance import Mood, Stance, food_stance, moods
from glycast.nlp.text.times import TIME, Sense, read_times
from glycast.nlp.text.timing import Event, doubted_if_untimed, times_of, without_corrected
from glycast.nlp.text.tokens import document, split
from glycast.nlp.text.unexplained import loose_amounts, loose_foods

_EATEN = (Kind.EAT, Kind.PART, Kind.FIGURE)
_NOTHING = word_set("no nothing new fasting without before")
_OF_MEALS = word_set("ate eating meal takeaway takeout buffet")
_FEW_WORDS = 4
_ANOTHER = ("another", "more", "second", "seconds", "again")


@dataclass(frozen=True, slots=True)
class ParsedLog:
    # The language that it was read in.
    language: str
    # The one that it seems to be in, if that is none of ours. Empty if it has no name.
    lacked_language: str | None
    meal: ParsedMeal
    doses: tuple[ParsedDose, ...]
    events: tuple[DraftEvent, ...]


def parse(
    text: str,
    said_at: Instant,
    zone: ZoneInfo,
    locale: Locale,
    glucose_unit: Unit,
    names_in: Callable[[str], FoodNames],
) -> ParsedLog:
    """`names_in` gives the names of foods in a language."""
    own = locale.language if locale.language in LANGUAGES else "en"
    tokens = split(text, names_in(own).is_exact)
    written_in = language_of(tokens, locale.language, lambda w, code: names_in(code).has_word(w))
    language = written_in if written_in in LANGUAGES else own
    names = names_in(language)
    doc = document(tokens, language)
    tagger().tag(doc, names.has_word)
    merge_insulins(doc, names.has_word)
    merge_times(doc)
    spans = names.spans([*map(_as_in_names, doc)])
    mark_names(doc, spans)
    mend_tags(doc)

    told = read_events(doc, moods(doc), glucose_unit)
    claim_lookalikes(doc)
    claim_glucose(doc)
    corrections = read_corrections(doc)
    figures = read_figures(doc, corrections, locale)
    reference = read_reference(doc)
    times = without_corrected(read_times(doc, said_at, zone), corrections)
    mood = moods(doc)
    mentions, untaken = find_doses(doc, corrections, mood, names)
    sure = [(start, end) for start, end in spans if _is_sure_name(doc[start:end], names)]
    mark_passed_over(doc, sure)
    runs = tagged_runs(doc)
    named = {position for start, end in sure for position in range(start, end)}
    foods = food_positions(runs, named, names) if mentions or untaken else set()
    if untaken and not mentions:
        mentions = undone(doc, untaken, mood, foods)
    phrases = [checked(p, doc, mood) for p in read_phrases(doc, runs, figures)]

    eatings = [Event(p.start) for p in phrases if p.kind in _EATEN]
    eatings += [Event(reference.start)] if reference else []
    takings = [Event(m.start, m.insulin.kind is DoseKind.LONG_ACTING) for m in mentions]
    tests = [Event(event.start, is_apart=True) for event in told]
    when = times_of(doc, takings + eatings + tests, times, said_at)
    timed = [
        (mention, doubted_if_untimed(when[taking], times, when.values()))
        for mention, taking in zip(mentions, takings, strict=True)
    ]
    planned = {eating.start for eating in eatings if when[eating].sense is Sense.FUTURE}
    if reference and food_stance(reference[0], mood) is not Stance.DONE:
        planned.add(reference.start)
    is_referred = reference and reference.start not in planned
    meal = ParsedMeal(
        text,
        tuple(phrase for phrase in phrases if phrase.start not in planned),
        Reference(reference.text, Recall[reference.label]) if reference and is_referred else None,
        stated_meal_type(doc),
        tuple(when[eating] for eating in eatings if eating.start not in planned),
        tuple(loose_foods(doc, named)),
        tuple(loose_amounts(doc, has_figures=bool(figures))),
        is_unread=not phrases and _is_unread(doc, mood, names),
        is_separate=any(token.norm in _ANOTHER for token in doc if not token.claim),
        impossible_tests=tuple(event.said for event in told if not event.is_possible),
    )
    events = (
        DraftEvent(when[test].time, event.kind, event.value, event.unit)
        for event, test in zip(told, tests, strict=True)
        if event.is_possible and when[test].sense is not Sense.FUTURE
    )
    lacked = None if written_in == language else written_in
    return ParsedLog(language, lacked, meal, tuple(parsed_doses(doc, timed, foods)), tuple(events))


def _as_in_names(token: Token) -> str:
    if token.norm[0] == "<" or (token.norm == NUMBER and not token.text.isalnum()):
        return ""
    return say("and", token.doc.language) if token.norm == "and" else token.text


def _is_sure_name(span: Span, names: FoodNames) -> bool:
    """ "After" is no slip for "afters", and "Grandpa" none for "grappa"."""
    if all(t.norm == NUMBER or tagger().is_seldom_in_names(t.word) for t in span):
        return False
    return len(span) > 1 or span.doc.language != "en" or names.is_exact(span.text)


def _is_unread(doc: Doc, mood: Sequence[Mood], names: FoodNames) -> bool:
    """Whether a log with no phrase may tell of a meal all the same: "KFC", "pub lunch"."""
    said = set(norms(doc))
    is_denied = said & _NOTHING or any(stance is not Stance.DONE for stance, _ in mood)
    if not doc or is_denied or any(token.claim not in ("", TIME) for token in doc):
        return False
    words = [token for token in doc if token.word.isalpha() and not token.claim]
    is_strange = 2 * sum(not token.tag.is_familiar for token in words) >= len(words)
    is_named = len(words) < _FEW_WORDS and all(names.has_word(token.text) for token in words)
    return is_strange or is_named or bool(said & _OF_MEALS or stated_meal_type(doc))
