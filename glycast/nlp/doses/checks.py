"""From the doses that a log tells of to those of its draft, and the questions about them."""

from collections.abc import Sequence
from dataclasses import replace

from glycast.domain.draft import Choice, DraftDose, Question, Topic
from glycast.domain.entries import Dose, DoseKind
from glycast.nlp.doses.habit import unusual_size, with_likely_kind
from glycast.nlp.lang import say
from glycast.nlp.parsed import ParsedDose

# More than any pen or pump gives at once.
_MOST_UNITS = 160


def draft_doses(
    parsed: Sequence[ParsedDose], past: Sequence[Dose], is_with_food: bool, language: str
) -> tuple[list[DraftDose], list[Question]]:
    doses: list[DraftDose] = []
    doubts: list[str | None] = []
    for told in parsed:
        dose, doubt = _checked(told, past, is_with_food, language)
        if told.may_repeat_last and (doses[-1].time, doses[-1].kind) == (dose.time, dose.kind):
            doubt = doubt or say("separate_doses", language)
        doses.append(dose)
        doubts.append(doubt)
    texts = [text for text in dict.fromkeys(doubts) if text]
    choices = _choices(doses, language) if len(texts) == 1 else ()
    return doses, [Question(Topic.DOSE, text, choices=choices) for text in texts]


def _checked(
    told: ParsedDose, past: Sequence[Dose], is_with_food: bool, language: str
) -> tuple[DraftDose, str | None]:
    dose = DraftDose(told.time, told.kind or DoseKind.UNKNOWN, told.units, told.brand)
    dose = replace(dose, separate=told.is_separate)
    doubt = told.doubt and say(told.doubt[0], language, *told.doubt[1:])
    if dose.units and dose.units > _MOST_UNITS:
        dose, doubt = replace(dose, units=None), say("too_many_units", language, dose.units)
    if told.kind is None:
        dose, which_kind = with_likely_kind(dose, past, is_with_food, language)
        doubt = doubt or which_kind
    elif told.is_misheard:
        doubt = doubt or say("was_it_brand" if told.brand else "was_it_long", language, told.brand)
    elif told.kind is DoseKind.UNKNOWN:
        doubt = doubt or say("several_kinds", language, told.brand)
    if told.is_time_unclear:
        doubt = doubt or say("when_taken", language)
    return dose, doubt or unusual_size(dose, past, language)


def _choices(doses: list[DraftDose], language: str) -> tuple[Choice, ...]:
    """Only amounts that the patient said are offered, never one of our own."""
    none = Choice(say("no_insulin", language), doses=())
    if any(dose.units is None for dose in doses):
        return (none,)
    if len(doses) == 1 and doses[0].kind is DoseKind.UNKNOWN:
        kinds = (DoseKind.BOLUS, DoseKind.LONG_ACTING)
        return (
            *(Choice(say(k, language), doses=(replace(doses[0], kind=k),)) for k in kinds),
            none,
        )
    return Choice(say("as_shown", language), doses=tuple(doses)), none
