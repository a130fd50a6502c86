"""A dish and what is in it: its contents count once, and what it came without not at all."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from glycast.nlp.foods.food import Food, Nutrients, Part, Role
from glycast.nlp.foods.measures import Unit
from glycast.nlp.meal.doubts import Doubt
from glycast.nlp.meal.pantry import Pantry
from glycast.nlp.meal.serving import Serving, is_stated, is_weighed
from glycast.nlp.parsed import Link, Phrase
from glycast.nlp.tagger.tags import Kind

_STAPLES = (Role.STARCH, Role.BREAD, Role.CEREAL)
_MADE_UP = (Role.DISH, Role.SANDWICH)
# A list that holds this share of a dish's carbs is taken to be all of the dish.
_WHOLE_LIST = 0.5
# Less than this in a serving is a filling or a flavour, which any made-up dish allows for.
_FILLING_G = 4
_WRAPPED_IN = ("rice", "potato", "pulse")
# A dish with more carbs than this in 100 g has some rice, bread or the like in it.
_STARCHY = 12
# Of a slice of bread or pizza.
_CRUST_SHARE = 0.22


def counted_once(servings: Sequence[Serving], pantry: Pantry) -> list[Serving]:
    kept = list(servings)
    for dish in servings:
        if dish in kept:
            followers = _followers(dish, kept, pantry)
            for spare in _spare(dish, followers, pantry) if followers else ():
                kept.remove(spare)
    return kept


def _followers(dish: Serving, servings: Sequence[Serving], pantry: Pantry) -> list[Serving]:
    """In "full english, 2 sausages, beans, toast" nothing but the recipe says that they are its."""
    hosted = [s for s in servings if s.host is dish]
    later = servings[servings.index(dish) + 1 :]
    # "A sandwich and crisps" is more than a sandwich.
    if later and later[0].phrase.link in (Link.AND, Link.PLUS):
        return [serving for serving in hosted if serving.phrase.kind is Kind.PART]
    if dish.role not in _MADE_UP or not later:
        return hosted
    # A chain's bowl is made up to order, and its figure is for a usual filling.
    fillings = list(
        takewhile(
            lambda s: not is_stated(s.quantity) and s.role not in (Role.DRINK, Role.SWEET), later
        )
    )
    if dish.food and dish.food.is_fixed and later[0].phrase.link is Link.WITH and len(fillings) > 3:
        for serving in fillings:
            serving.is_filling = True
        return fillings
    held = [s for s in later if _holds(dish, s, is_listed=True) and s.phrase.link is not Link.NEW]
    is_spelled_out = len(held) > 1 and later[0] in held
    is_its_bread = dish.role is Role.SANDWICH and later[0].role is Role.BREAD and later[0] in held
    # "Spaghetti bolognese, 250 g of pasta."
    is_its_bread |= (
        later[0] in held and is_weighed(later[0].quantity) and _is_own_part(dish, later[0])
    )
    if is_spelled_out and dish.role is Role.DISH:
        for serving in later:
            serving.phrase, serving.host = replace(serving.phrase, kind=Kind.PART), dish
        return list(later)
    return list(dict.fromkeys([*hosted, *(held if is_spelled_out or is_its_bread else ())]))


def _spare(dish: Serving, followers: list[Serving], pantry: Pantry) -> list[Serving]:
    """Those that the others already count."""
    parts = [serving for serving in followers if serving.phrase.kind is Kind.PART]
    if parts and _are_whole(dish, parts, pantry):
        # What follows a recipe's last ingredient is about the whole of it.
        later = [
            note for part in parts for note in part.notes if note.start > parts[-1].phrase.start
        ]
        of_batch = later if any(note.kind is Kind.YIELD for note in later) else []
        for part in parts:
            own = [note for note in part.notes if note not in of_batch]
            part.notes = [*own, *of_batch, *(n for n in dish.notes if n.kind is not Kind.FIGURE)]
            part.whole, part.host = dish, None
        return [dish]
    spare = []
    for serving in followers:
        is_part = serving.phrase.kind is Kind.PART
        is_weighed_part = is_weighed(serving.quantity) and _is_own_part(dish, serving)
        if (
            _holds(dish, serving, is_listed=is_part or is_weighed_part)
            and dish.food
            and serving.food
        ):
            if is_weighed(dish.quantity) and is_stated(serving.quantity) and not is_part:
                continue
            if is_stated(serving.quantity) and not (
                is_weighed(dish.quantity) or _is_share(serving)
            ):
                dish.food = dish.food.without(serving.food)
            else:
                spare.append(serving)
        elif serving.is_filling or _is_its_filling(dish, serving, pantry):
            spare.append(serving)
    return spare


def _are_whole(dish: Serving, parts: list[Serving], pantry: Pantry) -> bool:
    if any(note.kind is Kind.FIGURE for note in dish.notes) or dish.saved:
        return False
    if dish.food is None:
        return len(parts) > 1
    are_measured = [is_stated(part.quantity) and not _is_share(part) for part in parts]
    if (is_weighed(dish.quantity) or dish.role is Role.SWEET) and not any(are_measured):
        return False
    # A few grams of fish are not all of 255 g of maize.
    listed_weight_g = sum(part.weight(pantry).grams for part in parts if part.food)
    if is_weighed(dish.quantity) and listed_weight_g < _WHOLE_LIST * dish.weight(pantry).grams:
        return False
    is_meal = (
        any(part.role is Role.SANDWICH for part in parts) or dish.candidates[0].confidence < 0.5
    )
    if is_meal and len(parts) > 1:
        return True
    if dish.role is Role.SANDWICH:
        return any(part.role is Role.BREAD and is_stated(part.quantity) for part in parts)
    listed_g = sum(part.carbs_g(pantry) for part in parts)
    has_base = any(part.role in (*_STAPLES, Role.DISH) or part.food is None for part in parts)
    if dish.role in (*_STAPLES, Role.SWEET) or dish.food.group.name == "pizza":
        has_base = any(part.role in _STAPLES for part in parts) or sum(are_measured) > 1
        return has_base and any(are_measured)
    return sum(are_measured) > 1 or (
        listed_g > _WHOLE_LIST * dish.carbs_g(pantry) and (has_base or len(parts) > 2)
    )


def _is_share(serving: Serving) -> bool:
    """ "Half rice" says what share of a dish is rice, and not how much that is."""
    quantity = serving.quantity
    return (quantity.count or 1) < 1 and quantity.unit is None and not is_weighed(quantity)


def _holds(dish: Serving, serving: Serving, is_listed: bool) -> bool:
    """Stew holds potato, but "stew with mash" is more than stew."""
    if not (dish.food and serving.food and dish.food.share_of(serving.food)):
        return False
    is_its_bread = dish.role is Role.SANDWICH and serving.role is Role.BREAD
    is_same = _is_own_part(dish, serving)
    is_side = serving.role in _STAPLES and not (is_same and dish.food.share_of(serving.food) > 0.3)
    is_its_bread |= is_same and serving.role is Role.BREAD and dish.food.group.name == "dish"
    return is_listed or is_its_bread or not is_side


def _is_own_part(dish: Serving, serving: Serving) -> bool:
    parts = dish.food.parts if dish.food else ()
    return any(serving.food and part.food.group == serving.food.group for part in parts)


def _is_its_filling(dish: Serving, serving: Serving, pantry: Pantry) -> bool:
    """For a dish with no recipe: "a sandwich on rye", "a burrito with rice"."""
    # "A snack cake with icing", told at length, is one cake.
    is_detail = serving.phrase.is_in_prose and serving.phrase.kind is Kind.PART
    if is_detail and dish.role in (Role.SWEET, Role.DRINK) and not is_weighed(serving.quantity):
        return serving.quantity.unit is None and dish.food is not None
    if dish.role is not Role.SANDWICH or serving.food is None:
        return False
    if serving.role is Role.BREAD:
        return not is_weighed(serving.quantity)
    breads = (part.food.group.name for part in dish.food.parts) if dish.food else ()
    is_wrapped = serving.food.group.name in _WRAPPED_IN and {"roll", "bread"}.isdisjoint(breads)
    is_wrapped &= dish.quantity.unit is not Unit.PLATE
    return not is_stated(serving.quantity) and (is_wrapped or serving.carbs_g(pantry) < _FILLING_G)


def leave_out(
    phrase: Phrase, share: float, servings: Sequence[Serving], pantry: Pantry
) -> Doubt | None:
    """Take that share of the phrase's food out of the last dish that holds it."""
    content = pantry.food(phrase.name)
    for serving in reversed(servings):
        if serving.food is None:
            continue
        if phrase.is_crust and (serving.role in (Role.BREAD, *_MADE_UP)):
            serving.share *= 1 - share * _CRUST_SHARE
            return None
        if content and serving.food.share_of(content):
            serving.food = serving.food.without(content, share)
            return None
        if content and serving.role is Role.SANDWICH and content.group.role is Role.BREAD:
            serving.food = _without_bread(serving.food, content, share)
            return None
    if not servings or (
        phrase.kind is Kind.WITHOUT and not _may_hold(servings[-1], phrase, content)
    ):
        return None
    # Something was left, and it is not known how much of the meal that was.
    left_g = (
        pantry.carbs_g(content, content.serving_g)
        if content
        else _WHOLE_LIST * _meal_g(servings, pantry)
    )
    if content and content.group.name == "sugar":
        left_g = servings[-1].carbs_g(pantry)
    stake_g = min(share * left_g, _meal_g(servings, pantry))
    return Doubt(stake_g, ("not_understood", f"{phrase.joint} {phrase.said}".strip(" ,.")))


def _may_hold(serving: Serving, phrase: Phrase, content: Food | None) -> bool:
    """Whether what it came without may be in a food whose recipe is not known."""
    if content is None or serving.food is None:
        return is_stated(phrase.amount.quantity)
    if serving.food.parts:
        return False
    is_sweetened = serving.food.group.name in ("soft drink", "juice", "hot drink")
    is_made_up = serving.role in _MADE_UP and serving.food.group.name != "soup"
    is_made_up &= content.group.name != "fries"
    return (
        is_sweetened
        if content.group.name == "sugar"
        else is_made_up and serving.food.per_100_g.carbs_g > _STARCHY
    )


def _meal_g(servings: Sequence[Serving], pantry: Pantry) -> float:
    return sum(serving.carbs_g(pantry) for serving in servings)


def _without_bread(sandwich: Food, bread: Food, share: float) -> Food:
    """With no recipe, its bread is taken to hold nine tenths of its carbs."""
    weight = min(0.9 * sandwich.per_100_g.carbs_g / max(bread.per_100_g.carbs_g, 1), 0.7)
    pairs = zip(sandwich.per_100_g, bread.per_100_g, strict=True)
    rest = Nutrients(*(max(whole - weight * own, 0) / (1 - weight) for whole, own in pairs))
    filling = replace(sandwich, name="", per_100_g=rest, parts=())
    parts = (Part(bread, weight), Part(filling, 1 - weight))
    return replace(sandwich, parts=parts).without(bread, share)
