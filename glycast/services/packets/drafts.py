"""One draft from a log's words and its packets.

The meal parser reads the words with a stand-in food in each packet's place, so that times, doses
and other foods mean what they always do. Each stand-in then gets its packet's figures.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from glycast.domain.draft import (
    Choice,
    Draft,
    DraftMeal,
    Habits,
    Item,
    Question,
    SavedFood,
    Source,
    Topic,
)
from glycast.domain.packets import Packet, Scan, Scans
from glycast.domain.time import Instant
from glycast.formats.packets import barcodes, eaten, portions
from glycast.formats.packets.eaten import Eaten, Measure
from glycast.formats.packets.label_words import plain
from glycast.formats.packets.open_food_facts import CREDIT

Parser = Callable[[str, Habits], Draft]

_JOINS = re.compile(rf"\b(?:{eaten.JOINING})\b|[+&]", re.IGNORECASE)
_STAND_IN = re.compile(r"zorb[a-z]+let", re.IGNORECASE)
_STAND_IN_G = 100
_NOTHING_SEEN = "No barcode or nutrition label was found in the photo."
_AMOUNT_WORDS = re.compile(
    r"^(?:(?:\w+(?= of )|[\d.,/]+ ?[a-z]{0,5}|an?|one|two|three|half|some|of|de|von)\s+)+",
    re.IGNORECASE,
)


class Drafted(NamedTuple):
    draft: Draft
    # The labels that added up, each with the patient's name for it if they gave one.
    labels: list[tuple[Packet, str | None]]


@dataclass(slots=True)
class _Place:
    """Where in the meal a scan belongs."""

    scan: Scan
    stand_in: str
    amount: Eaten | None = None
    # The parser's items for the stand-in and for the patient's own name for the packet.
    own: Item | None = None
    named: Item | None = None
    is_sure: bool = True


def drafted(text: str, scans: Scans, said_at: Instant, habits: Habits, parse: Parser) -> Drafted:
    words, places = _with_stand_ins(text, scans)
    foods = (*habits.saved_foods, *(SavedFood(place.stand_in, 10, _STAND_IN_G) for place in places))
    # What was confirmed for one packet says nothing of the next.
    habits = replace(habits, saved_foods=foods, meals=()) if places else habits
    # A packet with no amount of its own may be a food that the words name: "40 g of granola".
    bare = [place for place in places if not place.amount]
    draft = _parsed(_without(words, bare), places, habits, parse)
    if unnamed := [place for place in bare if not place.named]:
        words = _without(words, [place for place in bare if place.named])
        first = [place.stand_in for place in unnamed if place.stand_in not in words]
        draft = _parsed(", ".join(filter(None, [*first, words])), places, habits, parse)
    if places:
        draft = _with_packets(draft, places, said_at)
    labels = [
        (packet, _name(place))
        for place in places
        if (packet := place.scan.packet) and packet.source is Source.LABEL and packet.adds_up
    ]
    return Drafted(_with_word_of_photo(draft, scans, places), labels)


def _with_stand_ins(text: str, scans: Scans) -> tuple[str, list[_Place]]:
    # A spoken log's words came after its packets were read.
    typed = barcodes.typed_in(text)
    is_marked = 0 < len(typed.codes) <= len(scans.found)
    words, marks = (typed.marked, len(typed.codes)) if is_marked else (text, 0)
    places = [_Place(scan, _stand_in(number)) for number, scan in enumerate(scans.found)]
    for place in places[:marks]:
        words, place.amount = eaten.beside_barcode(words, place.stand_in)
    for place in places:
        if not place.amount:
            found, place.amount = eaten.anywhere(_without(words, [place]), place.stand_in)
            words = found if place.amount else words
    if scans.trouble or scans.has_other_photo:
        # Beside a packet that could not be read, "150 g" is a weight and must not pass for carbs.
        unread = _Place(Scan(None, trouble=scans.trouble or _NOTHING_SEEN), _stand_in(len(places)))
        words, unread.amount = eaten.anywhere(words, unread.stand_in)
        places += [unread] if unread.amount else []
    return words.strip(), places


def _stand_in(number: int) -> str:
    """A word of no language, which no spelling corrector takes for another."""
    syllables = ("ba", "ke", "di", "fo", "gu", "ha", "je", "li", "mo", "nu")
    return f"Zorb{''.join(syllables[int(digit)] for digit in str(number))}let"


def _without(words: str, places: list[_Place]) -> str:
    for place in places:
        words = words.replace(place.stand_in, "")
    return words.strip(" ,;:")


def _parsed(words: str, places: list[_Place], habits: Habits, parse: Parser) -> Draft:
    """Also finds each place's items in it."""
    draft = parse(words, habits)
    others = list(draft.meal.items if draft.meal else ())
    for place in places:
        place.own = next((i for i in others if place.stand_in.lower() in i.said.lower()), None)
    others = [item for item in others if not _STAND_IN.search(item.said)]
    for place in places:
        name = _stems(place.scan.name or "")
        place.named = max(others, key=lambda item: len(name & _stems(item.said)), default=None)
        place.is_sure = True
        if place.named and not name & _stems(place.named.said):
            # In "150 g with milk" or "and a banana", the food is another one.
            is_other = _JOINS.search(words) if place.own else _JOINS.match(words)
            alike = [item for item in others if _has_like_carbs(item, place.scan.packet)]
            place.named = None if is_other else (alike or others)[0]
            place.is_sure = is_other is not None or (not name and 1 in (len(others), len(alike)))
        others = [item for item in others if item is not place.named]
    return draft


def _has_like_carbs(item: Item, packet: Packet | None) -> bool:
    """Whether the food table gives the item about the packet's share of carbs."""
    if not (item.carbs_g and item.grams and packet and packet.per_100):
        return False
    return 0.7 < packet.per_100.carbs_g / (100 * item.carbs_g / item.grams) < 1.4


def _stems(text: str) -> set[str]:
    return {word[:5].rstrip("s") for word in re.findall("[a-z]{4,}", _JOINS.sub("", plain(text)))}


def _with_packets(draft: Draft, places: list[_Place], said_at: Instant) -> Draft:
    meal = draft.meal or DraftMeal(said_at)
    taken = [item for place in places for item in (place.own, place.named) if item]
    kept = [at for at, item in enumerate(meal.items) if not any(item is t for t in taken)]
    items: list[Item] = []
    questions: list[Question] = []
    for at, place in enumerate(places):
        item, asked = _item(place)
        items.append(item)
        # The patient's own total leaves nothing to ask about a part of it.
        questions += [replace(q, item=at) for q in asked if meal.stated_carbs_g is None]
    for question in draft.questions:
        text = question.text
        is_of_taken = question.item not in (None, *kept) or any(i.said in text for i in taken)
        if question.about is Topic.DOSE or not is_of_taken:
            for place, item in zip(places, items, strict=False):
                text = re.sub(place.stand_in, item.said.replace("\\", ""), text, flags=re.I)
            at_now = len(places) + kept.index(question.item) if question.item in kept else None
            questions.append(replace(question, text=text, item=at_now))
    items += [meal.items[at] for at in kept]
    for rest in _words_beside(places):
        text = f"How many grams of carbs did “{rest}” add to the packet's?"
        questions.append(Question(Topic.FOOD, text, len(items)))
        items.append(Item(rest))
    is_credited = any(item.source is Source.OPEN_FOOD_FACTS for item in items)
    return replace(
        draft,
        meal=replace(meal, items=tuple(items)),
        questions=tuple(sorted(questions, key=lambda question: question.about is not Topic.DOSE)),
        food_table=f"{draft.food_table}; {CREDIT}" if is_credited else draft.food_table,
        # The same words with another packet are another meal, so only barcodes are known again.
        food_words="\n".join(p.scan.barcode or "" for p in places).strip() if not kept else "",
    )


def _words_beside(places: list[_Place]) -> list[str]:
    """What the parser took into a stand-in's item, which would otherwise be lost with it."""
    said = dict.fromkeys(place.own.said for place in places if place.own)
    rests = (" ".join(_JOINS.sub("", _STAND_IN.sub("", each)).split()) for each in said)
    return [rest for rest in rests if re.search(r"\w{3}|\d", rest)]


def _item(place: _Place) -> tuple[Item, list[Question]]:
    packet, named = place.scan.packet, place.named
    name = _name(place) or place.scan.barcode or portions.UNNAMED
    if named and named.source is Source.STATED:
        return named, []
    if not packet:
        return _without_figures(place, name)
    amount = _as_revised(place.amount, place.own) or (_amount_of(named) if named else None)
    item, questions = portions.item_of(packet, name, amount)
    if named and not place.is_sure:
        other = Choice("No, another food", named.carbs_g, named.food, named.grams)
        choices = (Choice("Yes", item.carbs_g), *([other] if named.food else []))
        questions.insert(
            0, Question(Topic.FOOD, f"Is “{named.said}” this packet?", choices=choices)
        )
    if not place.own and (place.amount or not named):
        choices = (Choice("Yes", item.carbs_g), Choice("No", 0))
        questions.insert(0, Question(Topic.FOOD, f"Did you have “{name}”?", choices=choices))
    return item, questions


def _without_figures(place: _Place, name: str) -> tuple[Item, list[Question]]:
    trouble, amount = place.scan.trouble, place.amount
    if place.named and place.named.carbs_g is not None and not amount:
        text = f"{trouble} “{place.named.said}” has a usual figure instead. Is it near the label's?"
        return place.named, [Question(Topic.FOOD, text)]
    is_weight = amount and amount.measure is Measure.GRAMS and not place.scan.barcode
    choices = (
        (Choice(f"{amount.quantity:g} g of carbs", amount.quantity),)
        if amount and is_weight
        else ()
    )
    said = f"{name} ({amount.said})" if amount else name
    text = f"{trouble} How many grams of carbs did you have?"
    return Item(said), [Question(Topic.FOOD, text, choices=choices)]


def _as_revised(amount: Eaten | None, own: Item | None) -> Eaten | None:
    """The parser may have found more about the stand-in, as in "but left half"."""
    if not own or not own.grams or own.grams == _STAND_IN_G:
        return amount
    if (weight := eaten.measured_in(own.said)) or own.quantity == own.grams:
        return weight or Eaten(own.grams, Measure.GRAMS)
    amount = amount or Eaten(1, Measure.PIECES)
    return amount._replace(quantity=amount.quantity * own.grams / _STAND_IN_G)


def _amount_of(named: Item) -> Eaten | None:
    if measured := eaten.measured_in(named.said):
        return measured
    if named.grams and named.grams_source is Source.STATED:
        return Eaten(named.grams, Measure.GRAMS)
    if named.grams and not named.amount_assumed:
        return Eaten(named.grams, Measure.USUAL_GRAMS)
    return Eaten(named.quantity, Measure.PIECES) if named.quantity else None


def _name(place: _Place) -> str | None:
    if (
        place.scan.name
        or not (place.named and place.is_sure)
        or place.named.source is Source.STATED
    ):
        return place.scan.name
    return _AMOUNT_WORDS.sub("", place.named.said).strip() or None


def _with_word_of_photo(draft: Draft, scans: Scans, places: list[_Place]) -> Draft:
    if len(places) > len(scans.found):
        return draft
    if scans.trouble:
        text = f"{scans.trouble} This draft is from your words alone. Is it right?"
    elif scans.has_other_photo and not draft.meal:
        text = f"{_NOTHING_SEEN} It is kept with this log. How many grams of carbs did you have?"
    else:
        return draft
    return replace(draft, questions=(*draft.questions, Question(Topic.FOOD, text)))
