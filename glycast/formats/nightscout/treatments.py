"""What Nightscout's treatments say, as meals, doses and events."""

import json
import math
from collections.abc import Iterator

from glycast.domain.entries import Dose, DoseKind, Event, Meal
from glycast.domain.glucose import Unit
from glycast.domain.time import DAY, MINUTE, Instant
from glycast.formats.insulin_kinds import kind_named, kinds_mentioned
from glycast.formats.nightscout.events import events_in
from glycast.formats.nightscout.fields import Document, app_of, minutes_of, number, text_of
from glycast.formats.nightscout.times import TREATMENT_TIME_FIELDS, instant


def read_treatment(document: Document, unit: Unit = Unit.MG_DL) -> list[Meal | Dose | Event]:
    """Empty for a deleted treatment, and for profile switches and the like.

    `unit` is the patient's own, for a meter value that names none.
    """
    if document.get("isValid") is False or _is_carb_equivalent(document):
        return []
    time = instant(document, TREATMENT_TIME_FIELDS)
    amounts: list[Meal | Dose] = [*_meals(document, time), *_doses(document, time)]
    amounts += _basal_rates(document, time)
    return [*amounts, *events_in(document, time, unit, has_amounts=bool(amounts))]


def slow_units(document: Document) -> float:
    """How much of its `insulin` is known to act more slowly than a bolus."""
    doses = _doses(document, 0)
    return sum(d.units or 0 for d in doses if d.kind not in (DoseKind.BOLUS, DoseKind.UNKNOWN))


def _is_carb_equivalent(document: Document) -> bool:
    """Trio turns a meal's fat and protein into later carbs, for its own dosing.

    Their only mark is a missing `foodType`. What was eaten has one, even if it is empty.
    """
    is_trios = document.get("enteredBy") == "Trio" and document.get("id")
    is_bare = "foodType" not in document and not document.get("notes")
    is_of_carbs = document.get("eventType") == "Carb Correction" and not document.get("insulin")
    return bool(
        is_trios and is_bare and is_of_carbs and document.get("fat") == document.get("protein") == 0
    )


def _meals(document: Document, time: Instant) -> Iterator[Meal]:
    carbs_g, protein_g, fat_g = (number(document, field) for field in ("carbs", "protein", "fat"))
    # AAPS enters negative carbs to correct its own estimate; nothing was eaten.
    if (carbs_g or 0) > 0 or protein_g or fat_g:
        description = text_of(document, "foodType") or text_of(document, "notes")
        time += round(number(document, "preBolus") or 0) * MINUTE
        yield Meal(time, max(carbs_g or 0, 0), protein_g or None, fat_g or None, description)


def _doses(document: Document, time: Instant) -> Iterator[Dose]:
    # An extended bolus counts whole, at its start: in parts, it would not match its spoken copy.
    is_extended = document.get("eventType") == "Combo Bolus"
    units = (is_extended and number(document, "enteredinsulin")) or number(document, "insulin")
    # Priming fills the tube, and a basal's `insulin` is what its rate has delivered.
    if document.get("type") == "PRIMING" or document.get("eventType") == "Temp Basal":
        return
    injections = _injections(document)
    if injections and math.isclose(sum(u for _, u in injections), units or 0, abs_tol=0.01):
        for brand, injected in injections:
            yield Dose(time, kind_named(brand or ""), injected, brand=brand)
    elif units:
        yield Dose(time, _kind(document), units, brand=text_of(document, "insulinType"))


def _injections(document: Document) -> list[tuple[str | None, float]]:
    """xDrip+ lists each insulin of a treatment, as JSON inside a string."""
    if not document.get("insulinInjections"):
        return []
    try:
        listed = json.loads(document["insulinInjections"])
        pairs = [(text_of(item, "insulin"), number(item, "units")) for item in listed]
    except (TypeError, ValueError, AttributeError, RecursionError):
        return []
    return [(brand, units) for brand, units in pairs if units]


def _kind(document: Document) -> DoseKind:
    """To Nightscout and its apps `insulin` is a bolus, unless something says that it may not be."""
    notes, app = text_of(document, "notes") or "", str(app_of(document))
    if document.get("isBasalInsulin"):
        return DoseKind.LONG_ACTING
    # Juggluco gives the kind in the notes, and the user's own label as the type.
    name = notes if app == "Juggluco" else text_of(document, "insulinType") or ""
    if (kind := kind_named(name)) is not DoseKind.UNKNOWN:
        return kind
    # A note may name this insulin or another; a pen that xDrip+ has scanned may hold any.
    others = kinds_mentioned(notes) | {kind_named(b or "") for b, _ in _injections(document)}
    is_in_doubt = others - {DoseKind.BOLUS} or app.startswith("xDrip NFC scan")
    return DoseKind.UNKNOWN if is_in_doubt else DoseKind.BOLUS


def _basal_rates(document: Document, time: Instant) -> Iterator[Dose]:
    event_type = document.get("eventType")
    if event_type == "Note" and (notes := document.get("notes")) in ("PumpSuspend", "PumpResume"):
        # As Trio tells of them. The first holds until the next rate, which the second is.
        yield Dose(time, DoseKind.BASAL_RATE, None, 0.0, 0.0 if notes == "PumpResume" else None)
    if event_type == "OpenAPS Offline" and document.get("mode") == "SUSPENDED_BY_PUMP":
        event_type = "Suspend Pump"
    if event_type not in ("Temp Basal", "Suspend Pump"):
        return
    rate = number(document, "absolute")
    # Loop's `rate` is a percentage when it says so; AAPS's is always in units an hour.
    if rate is None and document.get("temp") not in ("percent", "percentage"):
        rate = number(document, "rate")
    minutes = minutes_of(document)
    if rate is None and (event_type == "Suspend Pump" and minutes):
        rate = 0.0
    elif rate is None and event_type == "Temp Basal" and minutes == 0:
        # Cancels the rate that was running.
        rate = 0.0
    if rate is not None:
        minutes = minutes and min(minutes, DAY / MINUTE)
        yield Dose(time, DoseKind.BASAL_RATE, units_per_hour=rate, duration_minutes=minutes)
