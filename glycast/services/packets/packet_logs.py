"""Drafting a log that may have packets, and saving its labels as the patient's foods."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import count

from glycast.domain.draft import Draft, Habits, Source
from glycast.domain.errors import RefusalError
from glycast.domain.packets import Packet
from glycast.domain.users import Patient
from glycast.formats.packets.portions import UNNAMED, as_saved_food
from glycast.nlp.foods.terms import plain_words
from glycast.services.meal_logs import foods
from glycast.services.packets.drafts import Parser, drafted
from glycast.storage.engine.database import Database
from glycast.storage.meal_logs.logs import Log
from glycast.storage.packets import log_packets


def draft(db: Database, patient: Patient, log: Log, habits: Habits, parse: Parser) -> Draft:
    """`parse` drafts words alone, and is all that a log without a photo or a barcode needs."""
    with db.read() as connection:
        scans = log_packets.scans(connection, log.id)
    if scans is None:
        return parse(log.text or "", habits)
    made, labels = drafted(log.text or "", scans, log.time, habits, parse)
    day = datetime.fromtimestamp(log.time, patient.zone)
    for packet, name in labels:
        _save(db, patient, packet, name or f"{UNNAMED} of {day.day} {day:%B}", is_named=bool(name))
    return made


def has_packet(draft: Draft) -> bool:
    """Its words alone do not tell such a meal, so an LLM's reading of them is no second opinion."""
    items = draft.meal.items if draft.meal else ()
    return any(item.source in (Source.LABEL, Source.OPEN_FOOD_FACTS) for item in items)


def _save(db: Database, patient: Patient, packet: Packet, name: str, is_named: bool) -> None:
    """No food of the patient's is replaced, and the same label is saved once."""
    food, saved = as_saved_food(packet, name), foods.saved(db, patient)
    same = [each.name for each in saved.values() if replace(each, name=name) == food]
    if any(not is_named or each.casefold().startswith(name.casefold()) for each in same):
        return
    taken = {tuple(plain_words(each.name)) for each in saved.values()}
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    free = next(each for each in names if tuple(plain_words(each)) not in taken)
    # A full list of foods, or a name that no log could say, must not cost the draft.
    with suppress(RefusalError):
        foods.save(db, patient, replace(food, name=free))
