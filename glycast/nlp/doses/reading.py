"""From the mentions of insulin in a log to its doses, and the doubts that its words leave."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from glycast.domain.entries import DoseKind
from glycast.nlp.doses.alcohol import may_be_alcohol
from glycast.nlp.doses.mentions import DOSE, Mention, read_mentions
from glycast.nlp.doses.outline import Word, outline
from glycast.nlp.doses.repairs import corrected, joined
from glycast.nlp.doses.untaken import is_plainly_untaken
from glycast.nlp.doses.wording import is_told_as_done, left_over
from glycast.nlp.parsed import ParsedDose
from glycast.nlp.text.document import Doc, Span
from glycast.nlp.text.food_names import FoodNames
from glycast.nlp.text.patterns import claim, norm_at, norms, word_set
from glycast.nlp.text.stance import Mood, Stance
from glycast.nlp.text.times import Sense, When

_NOT_THE_PUMPS = word_set("another again more second extra additional pen injected syringe")
_IN_ADDITION = word_set("another more extra additional plus + correction correct")
_MEALS = word_set("breakfast lunch dinner supper")


def find_doses(
    doc: Doc, corrections: list[Span], moods: list[Mood], names: FoodNames
) -> tuple[list[Mention], list[Mention]]:
    """The doses that may have been taken, and those plainly not. All their words are claimed."""
    found, untaken = [], []
    for mention in corrected(doc, joined(doc, read_mentions(doc, names)), corrections):
        if is_plainly_untaken(doc, mention, moods[mention.start]):
            untaken.append(mention)
        elif may_be_alcohol(doc, mention, names):
            said = doc[mention.start : mention.end].text
            found.append(mention.unsure("or_alcohol", said))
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
    last_stop = max((token.i for token in doc[: max(last, 0)] if token.norm == "."), default=-1)
    found = []
    for mention in untaken:
        lead = moods[max(mention.start - 5, 0) : mention.start + 1]
        # A plan's own sentence may go on as it likes: "when the pizza gets here".
        is_denied = any(mood.stance is Stance.DENIED for mood in lead)
        if mention.end <= (last if is_denied else last_stop):
            found.append(mention.unsure("after_all"))
    return found


def _with_unknown_name(doc: Doc, mention: Mention) -> Mention:
    if mention.insulin.kind or norm_at(doc, mention.end) != "of" or mention.end + 1 == len(doc):
        return mention
    name = doc[mention.end : mention.end + 2]
    claim(name, DOSE)
    doubt = mention.doubt or ("unknown_insulin", name[1].text)
    return replace(mention, insulin=mention.insulin._replace(kind=DoseKind.UNKNOWN), doubt=doubt)


def parsed_doses(
    doc: Doc, timed: Sequence[tuple[Mention, When]], food_positions: Collection[int]
) -> Iterator[ParsedDose]:
    """A dose is stated only if nothing in the log is left over. Otherwise it is offered."""
    if not timed:
        return
    words = outline(doc, [mention for mention, _ in timed], food_positions)
    left, is_done = left_over(words), is_told_as_done(words)
    previous: Mention | None = None
    for mention, when in _distinct(timed):
        if when.sense is Sense.FUTURE and not is_done:
            continue
        is_ahead = when.sense is Sense.FUTURE or (when.may_lie_ahead and not is_done)
        weighed = _asked(mention, left) if left or is_ahead else mention
        # Beside a number that is itself in doubt, this one may be the wrong one to offer.
        if left and any(other.has_number and other.units is None for other, _ in timed):
            weighed = weighed.unsure(*(mention.doubt or ("how_many_units",)))
        nearby = norms(doc[max(mention.start - 2, 0) : mention.end + 3])
        yield ParsedDose(
            when.time,
            weighed.units,
            *weighed.insulin,
            weighed.doubt,
            when.is_unclear,
            may_repeat_last=previous is not None and _may_be_said_twice(doc, previous, mention),
            is_separate=not _NOT_THE_PUMPS.isdisjoint(nearby),
        )
        previous = mention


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
        unclear = ("loose_number", number.text)
        return mention.unsure(*(unclear if mention.units else mention.doubt or unclear))
    if mention.doubt or mention.units is None:
        return mention
    return replace(mention, doubt=("have_you_taken", mention.units))


def _may_be_said_twice(doc: Doc, first: Mention, second: Mention) -> bool:
    """Or, in "4 for breakfast and 6 for lunch", be of two different times."""
    between = doc[first.end : second.end + 2]
    is_added = _IN_ADDITION & {*norms(between), *between.text.lower().split()}
    return not is_added or len(_MEALS & set(norms(doc))) > 1
