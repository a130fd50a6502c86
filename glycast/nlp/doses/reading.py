"""From the mentions of insulin in a log to its doses and the questions about them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from spacy.tokens import Doc, Span

from glycast.domain.draft import DraftDose, Question, Topic
from glycast.domain.entries import Dose, DoseKind
from glycast.nlp.doses.context import taken
from glycast.nlp.doses.habit import unusual_size, with_likely_kind
from glycast.nlp.doses.mentions import DOSE, Mention, read_mentions
from glycast.nlp.doses.repairs import corrected, joined
from glycast.nlp.doses.stray_numbers import stray_number
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.terms import word_set
from glycast.nlp.text.patterns import claim, norm_at, norms
from glycast.nlp.text.stance import Mood
from glycast.nlp.text.times import Sense, When

# More than any pen or pump gives at once.
_MOST_UNITS = 160
_IN_ADDITION = word_set("another more extra additional then plus + again second later and")


def find_doses(
    doc: Doc, corrections: list[Span], moods: list[Mood], table: FoodTable
) -> list[Mention]:
    """The doses that were, or may have been, taken. Every mention's words are claimed."""
    mentions = corrected(doc, joined(doc, read_mentions(doc, table)), corrections)
    found = [dose for mention in mentions if (dose := taken(doc, mention, moods, table))]
    if any(mention.has_number for mention in found):
        # "Insulin" or "bolused" beside a dose is that dose again.
        kinds = {None, *(m.insulin.kind or DoseKind.BOLUS for m in found if m.has_number)}
        found = [m for m in found if m.has_number or m.insulin.brand or m.insulin.kind not in kinds]
    return [_with_unknown_name(doc, mention) for mention in found]


def _with_unknown_name(doc: Doc, mention: Mention) -> Mention:
    if mention.insulin.kind or norm_at(doc, mention.end) != "of" or mention.end + 1 == len(doc):
        return mention
    name = doc[mention.end : mention.end + 2]
    claim(name, DOSE)
    doubt = mention.doubt or f"“{name[1].text}” is not an insulin that I know. Which did you take?"
    return replace(mention, insulin=mention.insulin._replace(kind=DoseKind.UNKNOWN), doubt=doubt)


def draft_doses(
    doc: Doc,
    timed: Sequence[tuple[Mention, When]],
    food_positions: Collection[int],
    past: Sequence[Dose],
    is_with_food: bool,
) -> tuple[list[DraftDose], list[Question]]:
    if (stray := stray_number(doc, food_positions)) is not None:
        stray_doubt = f"How many units did you take? It is not clear what “{stray.text}” refers to."
        timed = [(mention.unsure(mention.doubt or stray_doubt), when) for mention, when in timed]
    doses: list[DraftDose] = []
    doubts: list[str | None] = []
    previous: Mention | None = None
    for mention, when in timed:
        if when.sense is Sense.FUTURE:
            continue
        dose, doubt = _dose(mention, when, past, is_with_food)
        if previous and (doses[-1].time, doses[-1].kind) == (dose.time, dose.kind):
            doubt = doubt or _may_be_said_twice(doc, previous, mention)
        doses.append(dose)
        doubts.append(doubt)
        previous = mention
    return doses, [Question(Topic.DOSE, text) for text in dict.fromkeys(doubts) if text]


def _dose(
    mention: Mention, when: When, past: Sequence[Dose], is_with_food: bool
) -> tuple[DraftDose, str | None]:
    kind, brand, is_misheard = mention.insulin
    if mention.units and mention.units > _MOST_UNITS:
        mention = mention.unsure(f"{mention.units:g} units cannot be one dose. How many was it?")
    dose = DraftDose(when.time, kind or DoseKind.UNKNOWN, mention.units, brand)
    doubt = mention.doubt
    if kind is None:
        dose, which_kind = with_likely_kind(dose, past, is_with_food)
        doubt = doubt or which_kind
    elif is_misheard:
        doubt = doubt or f"Was the insulin {brand or 'your long-acting one'}?"
    elif kind is DoseKind.UNKNOWN:
        doubt = doubt or f"{brand} comes in several kinds. Which did you take?"
    if when.is_unclear:
        doubt = doubt or "When did you take the insulin?"
    return dose, doubt or unusual_size(dose, past)


def _may_be_said_twice(doc: Doc, first: Mention, second: Mention) -> str | None:
    words = set(norms(doc[first.end : second.end + 3]))
    is_restated = words & {"total", "altogether", "overall"} or not words & _IN_ADDITION
    has_own_reason = first.units != second.units and ("for" in words or second.insulin.kind)
    if words & {"total", "altogether", "overall"} or (is_restated and not has_own_reason):
        return "Were these separate doses, or one dose said twice?"
    return None
