"""Whole sentences describe a food at length, and the words of a description are not more food."""

from collections.abc import Sequence

from glycast.nlp.foods.food import Role
from glycast.nlp.foods.terms import plain_words
from glycast.nlp.lang import say
from glycast.nlp.meal.doubts import Doubt
from glycast.nlp.meal.pantry import Pantry
from glycast.nlp.meal.serving import Serving, is_stated, is_weighed
from glycast.nlp.parsed import Link

_MADE_UP = (Role.DISH, Role.SANDWICH, Role.SWEET, Role.DRINK)
# People add these to a food, and seldom say how much.
_ADDED_GROUPS = ("sugar", "milk", "jam", "fries")
_UNLINKED = (Link.NEW, Link.NEXT)
_SURE, _VERY_SURE = 0.35, 0.9


def without_descriptions(
    servings: Sequence[Serving], pantry: Pantry
) -> tuple[list[Serving], list[Doubt]]:
    """What is taken for a description is not counted, and is asked about if that matters."""
    kept: list[Serving] = []
    doubts = []
    for serving in servings:
        is_plain = serving.phrase.is_in_prose and not (serving.notes or serving.whole)
        if kept and is_plain and _describes(serving, kept, servings, pantry.locale.language):
            carbs_g = round(serving.carbs_g(pantry), 1)
            doubts.append(Doubt(carbs_g, ("as_well", serving.phrase.said), if_yes_g=carbs_g))
        else:
            kept.append(serving)
    return kept, doubts


def _describes(
    serving: Serving, earlier: Sequence[Serving], everything: Sequence[Serving], language: str
) -> bool:
    last, food, quantity, link = earlier[-1], serving.food, serving.quantity, serving.phrase.link
    is_measured = is_weighed(quantity) or quantity.unit or quantity.count not in (None, 1)
    if food is None or last.food is None or is_measured or link is Link.PLUS:
        return False
    if food.is_fixed and serving.phrase.is_definite:
        return False
    # "A mango, and what a fresh mango it was."
    words = set(plain_words(serving.phrase.name)[-1:])
    is_again = any(words & set(plain_words(other.phrase.name)[-1:]) for other in earlier[-2:])
    is_again = is_again and serving.role is Role.PLAIN and food.group.name != "meat"
    joiners = {say(code, language) for code in ("and", "with")}
    is_apposed = serving.role is Role.SANDWICH and joiners.isdisjoint(serving.phrase.joint.split())
    is_its_kind = link is Link.NEXT or not is_stated(quantity) or (is_apposed and not food.is_fixed)
    is_its_kind &= food.group == last.food.group
    if quantity.size is None and link in _UNLINKED and (is_again or is_its_kind):
        return True
    # "For an energy boost."
    if link in _UNLINKED and serving.candidates[0].confidence < _SURE:
        return True
    # Whoever weighs one food in a sentence weighs the next.
    if is_stated(quantity):
        is_sure = serving.candidates[0].confidence > _VERY_SURE or quantity.size
        return link in _UNLINKED and last.quantity.grams is not None and not is_sure
    if not is_stated(last.quantity) or food.group.name in _ADDED_GROUPS:
        return False
    is_side = last.role is Role.DISH and serving.role in (Role.BREAD, Role.STARCH)
    if (
        serving.phrase.link is Link.ON
        and serving.role is Role.BREAD
        and last.role is not Role.SANDWICH
    ):
        return False
    is_made_up = last.role in _MADE_UP and last.food.group.name != "yogurt"
    # Of two weighed foods in a sentence, neither has an unweighed one beside it.
    is_made_up |= sum(other.quantity.grams is not None for other in everything) > 1
    if link is Link.NEXT and not is_made_up:
        return serving.role not in _MADE_UP
    return is_made_up and (is_weighed(last.quantity) or not is_side)
