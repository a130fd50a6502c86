"""How far an LLM's reading may change a draft: never without a question."""

from collections.abc import Sequence
from dataclasses import replace

from glycast.domain.draft import Choice, Draft, DraftMeal, Item, Question, Topic
from glycast.domain.time import Instant
from glycast.nlp.foods.terms import plain_words
from glycast.nlp.lang import say
from glycast.nlp.llm.answers import Reading
from glycast.nlp.llm.selection import is_own

_WORTH_ASKING_G = 10
_MOST_NAMED = 4


def with_reading(draft: Draft, reading: Reading, said_at: Instant) -> Draft:
    meal = draft.meal or DraftMeal(said_at)
    own = [item for item in meal.items if is_own(item)]
    theirs = [item for item in reading.items if not any(_is_about(item, mine) for mine in own)]
    if not meal.items and reading.has_seen_photo and theirs:
        return _asked(draft, replace(meal, items=tuple(theirs)), "llm_photo", theirs)
    if any(item.carbs_g is None for item in meal.items):
        return _with_unknown_filled(draft, meal, theirs)
    if any(question.about is Topic.FOOD for question in draft.questions):
        return draft
    their_g = round(sum(item.carbs_g or 0 for item in (*own, *theirs)), 1)
    our_g = meal.carbs_g or 0
    low_g, high_g = meal.carbs_range_g or (0, 0)
    # A model that names nothing has more often failed than found that nothing was eaten.
    if not theirs or abs(their_g - our_g) <= _WORTH_ASKING_G or low_g <= their_g <= high_g:
        return draft
    text = say("llm_differs", draft.language, their_g, our_g)
    choices = (
        Choice(say("as_shown", draft.language), our_g),
        Choice(_listed([*own, *theirs]), their_g),
    )
    return replace(draft, questions=(*draft.questions, Question(Topic.FOOD, text, None, choices)))


def _with_unknown_filled(draft: Draft, meal: DraftMeal, theirs: Sequence[Item]) -> Draft:
    """Only if all are, so that the one question can vouch for the whole total."""
    items: list[Item] = []
    guessed: list[Item] = []
    unused = list(theirs)
    for item in meal.items:
        parts = [part for part in unused if item.carbs_g is None and _is_about(part, item)]
        if item.carbs_g is None and not parts:
            return draft
        unused = [part for part in unused if part not in parts]
        # A weight that the patient gave outranks the model's.
        factor = item.grams / sum(part.grams or 0 for part in parts) if item.grams and parts else 1
        parts = [replace(part.scaled(factor), said=item.said) for part in parts]
        guessed += parts
        items += parts or [item]
    return _asked(draft, replace(meal, items=tuple(items)), "llm_guess", guessed)


def _asked(draft: Draft, meal: DraftMeal, code: str, guessed: Sequence[Item]) -> Draft:
    """A guess can be possible and still wrong, so a question stays open."""
    total_g = meal.carbs_g or 0
    text = say(code, draft.language, _listed(guessed), total_g)
    question = Question(Topic.FOOD, text, None, (Choice(say("yes", draft.language), total_g),))
    # It takes the place of the question that asks for a figure, which has no choices.
    others = (q for q in draft.questions if q.about is not Topic.FOOD or q.choices)
    return replace(draft, meal=meal, questions=(*others, question))


def _is_about(theirs: Item, ours: Item) -> bool:
    one, other = ({*filter(str.isalpha, plain_words(item.said))} for item in (theirs, ours))
    return bool(one and other) and (one <= other or other <= one)


def _listed(items: Sequence[Item]) -> str:
    """Those with most carbs."""
    largest = sorted(items, key=lambda item: -(item.carbs_g or 0))
    names = ", ".join(item.name or item.food or item.said for item in largest[:_MOST_NAMED])
    return names + "…" * (len(items) > _MOST_NAMED)
