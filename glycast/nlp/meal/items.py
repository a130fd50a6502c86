"""A serving as an item of the draft, with its range, its alternatives and its doubts."""

import math
from collections.abc import Iterator
from dataclasses import replace

from glycast.domain.draft import Alternative, Choice, Item, SavedFood, Source
from glycast.nlp.foods.food import Food, Role
from glycast.nlp.foods.table import Candidate
from glycast.nlp.foods.vocabulary import vocabulary
from glycast.nlp.lang import say
from glycast.nlp.meal.doubts import UNKNOWN_G, WORTH_ASKING_G, Doubt
from glycast.nlp.meal.labels import with_figures
from glycast.nlp.meal.pantry import Pantry
from glycast.nlp.meal.serving import Serving, is_stated, is_weighed
from glycast.nlp.meal.sums import Sums

_MOST_ALTERNATIVES = 4
# Four in five of a normal distribution lie within this many standard deviations.
_CENTRAL_80 = 1.28
# How far, as a logarithm, the carbs of a wrongly matched food lie from the right one's.
_MISMATCH = 0.6
_MISMATCH_SHARE = 0.35
_VAGUE_SPREAD = 1.5
# The known sources of error fall short by about this much on logs that nobody tuned on.
_UNFORESEEN = 1.25
_LEAST_SPREAD_G = 0.7
# A portion is asked about when its range reaches this many times `WORTH_ASKING_G` each way.
_PORTION_TOLERANCE = 5.0
_LARGE_ITEM_G = 2500
# Up to here a weight of rice or pasta is as likely dry as cooked.
_DRY_PORTION_G = 125
_FILLED = (Role.DISH, Role.SWEET, Role.SANDWICH, Role.CEREAL, Role.DRINK)
_MAINS = (Role.DISH, Role.SANDWICH, Role.BREAD)
# Of a serving of a food, when it is the filling or flavour of another.
_FILLING_SHARE = 0.25
_HARDLY_ANY_G = 5
_LIGHTEST_SHARE = 0.45
_SURE = 0.7
_COOKED = frozenset(["cooked", "boiled", "steamed", "fried"])


def item_of(serving: Serving, pantry: Pantry) -> tuple[Item, list[Doubt]]:
    sums = Sums(serving, pantry)
    quantity, phrase = serving.quantity, serving.phrase
    weight = quantity.grams or quantity.ounces or quantity.ml
    count = serving.share * (quantity.count or 1)
    if serving.saved:
        item = _saved_item(serving, serving.saved)
    elif serving.food:
        item = _table_item(serving, serving.food, pantry)
    else:
        item = Item(phrase.said, grams=quantity.grams and round(quantity.grams * count, 1))
    is_as_said = quantity == phrase.amount.quantity and serving.share == 1
    is_assumed = item.amount_assumed or phrase.amount.is_vague or not is_stated(quantity)
    usual = say("usual_serving", pantry.locale.language) if item.food else None
    item = replace(
        item,
        quantity=weight * count if weight else quantity.count and count,
        amount_assumed=is_assumed,
        grams_source=Source.STATED if weight and item.grams else item.grams_source,
        portion=(phrase.portion if is_stated(quantity) else usual) if is_as_said else None,
    )
    item, doubts = with_figures(item, serving, sums.stated(), pantry)
    if item.source is not Source.STATED:
        doubts += _doubts(item, serving, pantry)
    if sums.unsettled:
        stake_g = item.carbs_g or UNKNOWN_G
        doubts.append(Doubt(stake_g, ("not_understood", sums.unsettled.said), serving))
    return item, doubts


def _saved_item(serving: Serving, food: SavedFood) -> Item:
    """Its amount is assumed when a weight was said that cannot be applied."""
    one, quantity = food.as_item(serving.phrase.said), serving.quantity
    count = serving.share * (1 if quantity.count is None else quantity.count)
    if (grams := quantity.grams or quantity.ml) and food.grams:
        return one.scaled(count * grams / food.grams)
    return replace(one.scaled(count), amount_assumed=is_weighed(quantity))


def _table_item(serving: Serving, food: Food, pantry: Pantry) -> Item:
    weight, amount = serving.weight(pantry), serving.phrase.amount
    item = food.as_item(serving.phrase.said, weight.grams, pantry.locale)
    is_vague = amount.is_vague or any(note.amount.is_vague for note in serving.notes)
    spread = _UNFORESEEN * math.hypot(
        math.log(weight.high_g / weight.grams) if weight.grams else 0,
        math.log(_VAGUE_SPREAD) * is_vague,
        math.log(amount.either[1]) if amount.either else 0,
        _CENTRAL_80 * food.carbs_spread,
        _MISMATCH * (1 - serving.candidates[0].confidence),
    )
    carbs_g = item.carbs_g or 0
    low_g, high_g = carbs_g / math.exp(spread), carbs_g * math.exp(spread)
    low_g, high_g = (
        max(min(low_g, carbs_g - _LEAST_SPREAD_G), 0),
        max(high_g, carbs_g + _LEAST_SPREAD_G),
    )
    others = (found.food for found in serving.candidates[1 : _MOST_ALTERNATIVES + 1])
    return replace(
        item,
        carbs_range_g=(round(low_g, 1), round(high_g, 1)),
        alternatives=tuple(_alternative(serving, other, pantry) for other in others),
    )


def _alternative(serving: Serving, food: Food, pantry: Pantry) -> Alternative:
    grams = serving.weight(pantry, food).grams
    carbs_g = round(pantry.carbs_g(food, grams), 1)
    return Alternative(food.name, food.title(pantry.locale), round(grams, 1), carbs_g)


def _doubts(item: Item, serving: Serving, pantry: Pantry) -> Iterator[Doubt]:
    language, phrase = pantry.locale.language, serving.phrase
    if item.carbs_g is None:
        return
    carbs_g = item.carbs_g
    if phrase.is_doubtful:
        answers = (Choice(say("yes", language), carbs_g), Choice(say("no", language), 0, grams=0))
        yield Doubt(carbs_g, ("did_you_eat", item.said), serving, answers)
    if serving.saved:
        yield Doubt(
            carbs_g * item.amount_assumed * is_weighed(serving.quantity),
            ("how_much", item.said),
            serving,
        )
    if not (item.carbs_range_g and item.grams):
        return
    best = serving.candidates[0]
    foods = [Alternative(item.food or "", item.name or "", item.grams, carbs_g), *item.alternatives]
    choices = tuple(Choice(f.name, f.carbs_g, f.food, f.grams) for f in foods)
    if dry := _dry_twin(item, serving, pantry):
        twins = (choices[0], Choice(dry.name, dry.carbs_g, dry.food, dry.grams))
        yield Doubt(dry.carbs_g - carbs_g, ("dry_or_cooked", item.said), serving, twins)
    if as_carbs := _weight_as_carbs(item, serving, pantry):
        weight, carbs = say("its_weight", language), say("its_carbs", language)
        answers = (Choice(weight, carbs_g), Choice(carbs, as_carbs))
        yield Doubt(as_carbs, ("weight_or_carbs", phrase.portion), serving, answers)
    # A chain's "pepperoni" is no slice of sausage.
    if carbs_g < _HARDLY_ANY_G and pantry.names_maker(phrase.name) and _is_generic(best.food):
        yield Doubt(WORTH_ASKING_G, ("which_food", item.said), serving, choices[:4])
    rivals = zip(serving.candidates[1:], item.alternatives, strict=False)
    gaps_g = (
        c.confidence
        * (1 - best.confidence)
        * min(abs(a.carbs_g - carbs_g), 2 * carbs_g + UNKNOWN_G)
        for c, a in rivals
        if not c.unmatched
    )
    stake_g = max([(1 - best.confidence) * carbs_g * _MISMATCH_SHARE, *gaps_g])
    stake_g = max(stake_g, _unmatched_g(best, carbs_g, pantry))
    yield Doubt(stake_g, ("which_food", item.said), serving, choices[:4])
    low_g, high_g = item.carbs_range_g
    stake_g = (high_g - low_g) / 2 / _PORTION_TOLERANCE
    if either := phrase.amount.either:
        low_g, high_g = (carbs_g * bound for bound in either)
        stake_g = max(stake_g, (high_g - low_g) * 0.7)
    if item.grams > _LARGE_ITEM_G:
        stake_g = UNKNOWN_G
    yield Doubt(stake_g, ("how_much", item.said), serving, _portions(item, low_g, high_g, language))


def _is_generic(food: Food) -> bool:
    return not food.is_fixed and food.group.name in (
        "cold cut",
        "cheese",
        "vegetable",
        "sausage",
        "meat",
    )


def _weight_as_carbs(item: Item, serving: Serving, pantry: Pantry) -> float | None:
    """People write "sandwich 42 g" for its carbs, and no sandwich weighs so little."""
    phrase, food, grams = serving.phrase, serving.food, serving.quantity.grams
    if not (food and grams) or phrase.said.startswith(phrase.portion) or serving.notes:
        return None
    if phrase.is_in_prose:
        return None
    usual_g = pantry.carbs_g(food, food.serving_g)
    is_light = grams < _LIGHTEST_SHARE * food.serving_g
    return grams if is_light and usual_g / 2 < grams < 2 * usual_g and item.carbs_g else None


def _unmatched_g(best: Candidate, carbs_g: float, pantry: Pantry) -> float:
    """What the words that the food's name lacks could add or take away."""
    words = " ".join(best.unmatched)
    if not words or pantry.changes_carbs(words):
        return max(carbs_g, WORTH_ASKING_G) if words else 0
    if other := pantry.food(words):
        is_filled = best.food.group.role in _FILLED and other.group.role not in _MAINS
        return pantry.carbs_g(other, other.serving_g) * (_FILLING_SHARE if is_filled else 1)
    return WORTH_ASKING_G * (best.confidence < _SURE)


def _dry_twin(item: Item, serving: Serving, pantry: Pantry) -> Alternative | None:
    """Rice and pasta are weighed dry as often as cooked, and dry has over twice the carbs."""
    assert serving.food
    said = vocabulary(pantry.locale.language).terms(serving.phrase.name)
    is_grain = serving.food.group.name in ("rice", "pasta") and _COOKED.isdisjoint(said)
    if not is_grain or not 0 < (serving.quantity.grams or 0) <= _DRY_PORTION_G:
        return None
    dry = pantry.food(say("dry", pantry.locale.language, serving.phrase.name))
    twin = dry and _alternative(serving, dry, pantry)
    return twin if twin and twin.carbs_g > 2 * (item.carbs_g or 0) else None


def _portions(item: Item, low_g: float, high_g: float, language: str) -> tuple[Choice, ...]:
    if not (item.carbs_g and item.grams):
        return ()
    grams_per_g = item.grams / item.carbs_g
    return tuple(
        Choice(say(code, language), round(carbs_g, 1), grams=round(carbs_g * grams_per_g, 1))
        for code, carbs_g in (("less", low_g), ("as_shown", item.carbs_g), ("more", high_g))
    )
