"""A packet's figures for the amount that was eaten, and what must be asked about them."""

from dataclasses import replace
from typing import NamedTuple

from glycast.domain.draft import Choice, Item, Question, SavedFood, Source, Topic
from glycast.domain.packets import Nutrition, Packet
from glycast.formats.packets.eaten import Eaten, Measure

UNNAMED = "Packet"

_USUAL_SIZES = {"g": (30, 50, 100, 200), "ml": (100, 200, 330, 500)}
# A packet that names no serving is taken for one if it is no larger than a snack or a drink.
_LARGEST_SINGLE = {"g": 150, "ml": 500}
# Sugar alcohols are counted among the carbs, but raise glucose far less.
_POLYOLS_WORTH_SAYING_G = 5
_MOST_UNASKED_CARBS_G = 200
_BY_SIZE = (Measure.GRAMS, Measure.MILLILITRES)


class _Portion(NamedTuple):
    nutrition: Nutrition
    # In the packet's unit.
    size: float | None
    is_sure: bool


def item_of(packet: Packet, name: str, eaten: Eaten | None) -> tuple[Item, list[Question]]:
    portion = (eaten and _portion(packet, eaten)) or _usual(packet, eaten)
    if portion.nutrition.carbs_g > _MOST_UNASKED_CARBS_G:
        portion = portion._replace(is_sure=False)
    nutrition, size = portion.nutrition, portion.size and round(portion.size, 1)
    is_weighed = bool(eaten and eaten.measure in _BY_SIZE and portion.is_sure)
    item = Item(
        *(name, name, size, nutrition.carbs_g, nutrition.protein_g, nutrition.fat_g),
        kcal=nutrition.kcal,
        amount_assumed=not portion.is_sure,
        source=packet.source,
        grams_source=(Source.STATED if is_weighed else packet.source) if size else None,
        macros_source=packet.source,
        quantity=eaten.quantity if eaten else None,
        name=name,
        portion=f"{size:g} {packet.unit}" if size else None,
    ).scaled(1)
    questions = [] if packet.adds_up else [_about_figures(packet, name)]
    if not portion.is_sure:
        questions.append(_about_amount(packet, name))
    if (nutrition.polyols_g or 0) >= _POLYOLS_WORTH_SAYING_G:
        questions.append(_about_polyols(nutrition, name))
    return item, questions


def as_saved_food(packet: Packet, name: str) -> SavedFood:
    usual = _usual(packet, None)
    figures = usual.nutrition
    return SavedFood(
        name, figures.carbs_g, usual.size, figures.protein_g, figures.fat_g, figures.kcal
    )


def _portion(packet: Packet, eaten: Eaten) -> _Portion | None:
    """None if the packet does not say how much that is."""
    count, measure = eaten.quantity, eaten.measure
    if measure in _BY_SIZE:
        # A hundred grams of ice cream are far more than a hundred millilitres.
        is_own_unit = (measure is Measure.MILLILITRES) == (packet.unit == "ml")
        return _of_size(packet, count, is_own_unit)
    if measure is Measure.USUAL_GRAMS:
        return _of_size(packet, count, False)
    if measure is Measure.PACKS or (measure is Measure.PIECES and _is_single(packet)):
        return _of_size(packet, count * packet.pack_size, True) if packet.pack_size else None
    if not packet.per_serving:
        return None
    size = packet.serving_size and count * packet.serving_size
    return _Portion(packet.per_serving.scaled(count), size, measure is Measure.SERVINGS)


def _usual(packet: Packet, eaten: Eaten | None) -> _Portion:
    if _is_single(packet) and (whole := _of_size(packet, packet.pack_size or 0, eaten is None)):
        return whole
    if packet.per_serving:
        return _Portion(packet.per_serving, packet.serving_size, False)
    assert packet.per_100
    return _Portion(packet.per_100, 100, False)


def _of_size(packet: Packet, size: float, is_sure: bool) -> _Portion | None:
    return _Portion(packet.per_100.scaled(size / 100), size, is_sure) if packet.per_100 else None


def _is_single(packet: Packet) -> bool:
    """Whether the packet is made to be finished at once."""
    pack, serving = packet.pack_size, packet.serving_size
    if not pack or pack > _LARGEST_SINGLE[packet.unit]:
        return False
    return abs(pack - serving) <= 0.05 * pack if serving else packet.unit == "ml" or pack <= 60


def _about_amount(packet: Packet, name: str) -> Question:
    amounts = {
        "One serving": Eaten(1, Measure.SERVINGS),
        "Two servings": Eaten(2, Measure.SERVINGS),
        "Half the packet": Eaten(0.5, Measure.PACKS),
        "The whole packet": Eaten(1, Measure.PACKS),
    }
    choices: dict[float | None, Choice] = {}
    for label, eaten in amounts.items():
        if portion := _portion(packet, eaten):
            size, carbs_g = portion.size and round(portion.size, 1), portion.nutrition.carbs_g
            label += f" ({size:g} {packet.unit})" if size else ""
            choices.setdefault(round(carbs_g, 1), Choice(label, round(carbs_g, 1), grams=size))
    for usual in _USUAL_SIZES[packet.unit] if len(choices) < 2 else ():
        if portion := _of_size(packet, usual, True):
            carbs_g = round(portion.nutrition.carbs_g, 1)
            choices.setdefault(carbs_g, Choice(f"{usual} {packet.unit}", carbs_g, grams=usual))
    of_what = "" if name == UNNAMED else f" of “{name}”"
    text = f"How much did you have{of_what}? It has {_figure(packet)}."
    return Question(Topic.FOOD, text, choices=tuple(choices.values()))


def _about_figures(packet: Packet, name: str) -> Question:
    if packet.source is Source.LABEL:
        text = (
            f"The label was read as {_figure(packet)}, but its other figures do not bear that out."
        )
    else:
        text = f"Open Food Facts gives “{name}” {_figure(packet)}, but its figures do not add up."
    return Question(Topic.FOOD, f"{text} Is that what the packet says?")


def _about_polyols(nutrition: Nutrition, name: str) -> Question:
    polyols_g = nutrition.polyols_g or 0
    whole = Choice("Count them", round(nutrition.carbs_g, 1))
    less = [
        replace(whole, label=label, carbs_g=round(max(0, nutrition.carbs_g - share * polyols_g), 1))
        for label, share in (("Count half", 0.5), ("Leave them out", 1))
    ]
    text = f"{polyols_g:.0f} g of the carbs in “{name}” are sugar alcohols. Do you count them?"
    return Question(Topic.FOOD, text, choices=(whole, *less))


def _figure(packet: Packet) -> str:
    """As the packet prints it, so that the patient can compare."""
    if packet.per_100 and not (packet.is_by_serving and packet.per_serving):
        return f"{round(packet.per_100.carbs_g, 1):g} g of carbs in 100 {packet.unit}"
    assert packet.per_serving
    size = f" of {packet.serving_size:g} {packet.unit}" if packet.serving_size else ""
    return f"{round(packet.per_serving.carbs_g, 1):g} g of carbs in a serving{size}"
