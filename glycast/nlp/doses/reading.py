"""From the mentions of insulin in a log to its doses and the questions about them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from spacy.tokens import Doc, Span

from glycast.domain.draft import DraftDose, Question, Topic
from glycast.domain.entries import Dose, DoseKind
from glycast.nlp.doses.alcohol import may_be_alcohol
from glycast.nlp.doses.habit import unusual_size, with_likely_kind
from glycast.nlp.doses.mentions import DOSE, Mention, read_mentions
from glycast.nlp.doses.outline import Word, outline
from glycast.nlp.doses.repairs import corrected, joined
from glycast.nlp.doses.untaken import is_plainly_untaken
from glycast.nlp.doses.wording import is_told_as_done, left_over
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.terms import word_set
from glycast.nlp.text.patterns import claim, norm_at, norms
from glycast.nlp.text.stance import Mood, Stance
from glycast.nlp.text.times import Sense, When

# More than any pen or pump gives at once.
_MOST_UNITS = 160
_IN_ADDITION = word_set("another more extra additional plus + correction correct")
_MEALS = word_set("breakfast lunch dinner supper")


def find_doses(
    doc: Doc, corrections: list[Span], moods: list[Mood], table: FoodTable
) -> tuple[list[Mention], list[Mention]]:
    """The doses that may have been taken, and those plainly not. All their words are claimed."""
    found, untaken = [], []
    for mention in corrected(doc, joined(doc, read_mentions(doc, table)), corrections):
        if is_plainly_untaken(doc, mention, moods[mention.start]):
            untaken.append(mention)
        elif may_be_alcohol(doc, mention, table):
            said = doc[mention.start : mention.end].text
            found.append(mention.unsure(f"Is “{said}” insulin or alcohol? If insulin, how much?"))
        elif moods[mention.start].stance is Stance.DONE:
            found.append(mention)
        else:
            found.append(_asked(mention))
    return [_with_unknown_name(doc, mention) for mention in found], untaken


def undone(
    doc: Doc, untaken: list[Mention], moods: list[Mood], food_positions: Collection[int]
) -> list[Mention]:
    """Those that words left over may undo: "missed my Lantus, caught up at 2"."""
    left = left_over(outline(doc, [], food_positions))
    last = max((token.i for sign, token in left if sign != "UNTAKEN"), default=-1)
    last_stop = max((token.i for token in doc[: max(last, 0)] if token.norm_ == "."), default=-1)
    found = []
    for mention in untaken:
        lead = moods[max(mention.start - 5, 0) : mention.start + 1]
        # A plan's own sentence may go on as it likes: "when the pizza gets here".
        is_denied = any(mood.stance is Stance.DENIED for mood in lead)
        if mention.end <= (last if is_denied else last_stop):
            found.append(mention.unsure("Did you take this insulin after all? How many units?"))
    return found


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
    """A dose is stated only if nothing in the log is left over. Otherwise it is offered."""
    words = outline(doc, [mention for mention, _ in timed], food_positions)
    left, is_done = left_over(words), is_told_as_done(words)
    doses: list[DraftDose] = []
    doubts: list[str | None] = []
    previous: Mention | None = None
    for mention, when in _distinct(timed):
        if when.sense is Sense.FUTURE and not is_done:
            continue
        is_ahead = when.sense is Sense.FUTURE or (when.may_lie_ahead and not is_done)
        weighed = _asked(mention, left) if left or is_ahead else mention
        # Beside a number that is itself in doubt, this one may be the wrong one to offer.
        if left and any(other.has_number and other.units is None for other, _ in timed):
            weighed = weighed.unsure(mention.doubt or "How many units of insulin did you take?")
        dose, doubt = _dose(weighed, when, past, is_with_food)
        if previous and (doses[-1].time, doses[-1].kind) == (dose.time, dose.kind):
            doubt = doubt or _may_be_said_twice(doc, previous, mention)
        doses.append(dose)
        doubts.append(doubt)
        previous = mention
    return doses, [Question(Topic.DOSE, text) for text in dict.fromkeys(doubts) if text]


def _distinct(timed: Sequence[tuple[Mention, When]]) -> list[tuple[Mention, When]]:
    """ "Insulin" or "bolused" beside a dose is that dose again."""
    counted = {m.insulin.kind or DoseKind.BOLUS for m, _ in timed if m.has_number}
    return [
        (mention, when)
        for mention, when in timed
        if mention.has_number
        or mention.insulin.brand
        or not (counted and mention.insulin.kind in {None, *counted})
    ]


def _asked(mention: Mention, left: Sequence[Word] = ()) -> Mention:
    if number := next((token for sign, token in left if sign == "NUMBER"), None):
        unclear = f"How many units did you take? It is not clear what “{number.text}” refers to."
        return mention.unsure(unclear if mention.units else mention.doubt or unclear)
    if mention.doubt or mention.units is None:
        return mention
    return replace(mention, doubt=f"Have you taken {mention.units:g} units, at the time shown?")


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
    """Or, in "4 for breakfast and 6 for lunch", be of two different times."""
    is_added = _IN_ADDITION & set(doc[first.end : second.end + 2].text.lower().split())
    if is_added and len(_MEALS & set(norms(doc))) < 2:
        return None
    return "Were these separate doses, and when did you take each?"
