"""How far an estimate may change a draft. It never moves a carb figure that is already there."""

import re
from dataclasses import replace

from glycast.domain.draft import Draft, Item, Question, Source, Topic
from glycast.nlp.llm.estimate import Estimate

# More than this in one unknown dish is left for the patient to say.
_MAX_ESTIMATED_CARBS_G = 120
_MAX_INDEX_SHIFT = 15
# The glycaemic index is not defined for a food with hardly any carbs.
_MIN_CARBS_G_PER_100_G = 2.5
_PORTION_WORTH_ASKING_CARBS_G = 10
_MAX_PORTION_FACTOR = 3
_VAGUE_SIZE = re.compile(
    r"\b(bit|bite|little|tiny|taste|few|lots?|loads|plenty|pile|heap\w*|generous|huge|massive"
    r"|enormous|giant)\b",
    re.IGNORECASE,
)


def with_estimate(draft: Draft, index: int, estimate: Estimate) -> Draft:
    assert draft.meal
    item = draft.meal.items[index]
    if item.carbs_g is None:
        return _with_unknown_filled(draft, index, _estimated(item, estimate))
    if not _knows_the_food(item, estimate):
        return draft
    draft = _with_item(draft, index, _with_glycemic_index(item, estimate))
    if draft.meal and draft.meal.stated_carbs_g is None:
        return replace(draft, questions=(*draft.questions, *_portion_doubt(item, estimate)))
    return draft


def _estimated(item: Item, estimate: Estimate) -> Item:
    per_100_g = replace(
        item,
        food=item.said,
        grams=100,
        carbs_g=estimate.carbs_g_per_100_g,
        protein_g=estimate.protein_g_per_100_g,
        fat_g=estimate.fat_g_per_100_g,
        kcal=estimate.kcal_per_100_g,
        source=Source.LLM,
        grams_source=item.grams_source if item.grams else Source.LLM,
        macros_source=Source.LLM,
    )
    return _with_glycemic_index(per_100_g, estimate).scaled(
        (item.grams or estimate.portion_g) / 100
    )


def _with_unknown_filled(draft: Draft, index: int, item: Item) -> Draft:
    if item.carbs_g is None or item.carbs_g > _MAX_ESTIMATED_CARBS_G:
        return draft
    # An estimate can be possible and still wrong, so the question stays open.
    text = (
        f"“{item.said}” is not in the food table. A language model guesses {item.carbs_g:.0f} g "
        f"of carbs in {item.grams:.0f} g. Is that right?"
    )
    others = [question for question in draft.questions if question.item != index]
    questions = (*others, Question(Topic.FOOD, text, index))
    return replace(_with_item(draft, index, item), questions=questions)


def _knows_the_food(item: Item, estimate: Estimate) -> bool:
    """The LLM is not told the table's carbs, so they test whether it is worth hearing."""
    if not (item.carbs_g and item.grams):
        return False
    in_table = 100 * item.carbs_g / item.grams
    return abs(estimate.carbs_g_per_100_g - in_table) <= max(2, 0.2 * in_table)


def _with_glycemic_index(item: Item, estimate: Estimate) -> Item:
    index = estimate.glycemic_index
    if not index or estimate.carbs_g_per_100_g < _MIN_CARBS_G_PER_100_G:
        return item
    if item.glycemic_index is not None and (
        item.glycemic_index_source is not Source.FOOD_GROUP
        or abs(index - item.glycemic_index) > _MAX_INDEX_SHIFT
    ):
        return item
    return replace(item, glycemic_index=index, glycemic_index_source=Source.LLM)


def _portion_doubt(item: Item, estimate: Estimate) -> list[Question]:
    if not (item.amount_assumed and item.grams and item.carbs_g and _VAGUE_SIZE.search(item.said)):
        return []
    factor = estimate.portion_g / item.grams
    carbs_g = factor * item.carbs_g
    is_credible = 1 / _MAX_PORTION_FACTOR <= factor <= _MAX_PORTION_FACTOR
    if not is_credible or abs(carbs_g - item.carbs_g) < _PORTION_WORTH_ASKING_CARBS_G:
        return []
    text = (
        f"“{item.said}” was taken as {item.grams:.0f} g, with {item.carbs_g:.0f} g of carbs. A "
        f"language model guesses {estimate.portion_g:.0f} g, with {carbs_g:.0f} g. Which is nearer?"
    )
    return [Question(Topic.FOOD, text)]


def _with_item(draft: Draft, index: int, item: Item) -> Draft:
    assert draft.meal
    items = draft.meal.items
    return replace(
        draft, meal=replace(draft.meal, items=(*items[:index], item, *items[index + 1 :]))
    )
