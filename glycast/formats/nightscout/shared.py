"""Meals and doses from other routes, as Nightscout treatments."""

from typing import Any

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.nightscout import SHARED_ID_MARK
from glycast.formats.nightscout.fields import digest_id
from glycast.formats.nightscout.times import iso

ENTERED_BY = "Glycast"


def treatment(entry_id: str, entry: Meal | Dose) -> dict[str, Any]:
    document = {
        "_id": treatment_id(entry_id, entry),
        "created_at": iso(entry.time * 1000),
        "utcOffset": 0,
        "enteredBy": ENTERED_BY,
        "isReadOnly": True,
        "carbs": None,
        "insulin": None,
    }
    said = _meal(entry) if isinstance(entry, Meal) else _dose(entry)
    return document | {name: value for name, value in said.items() if value is not None}


def treatment_id(entry_id: str, entry: Meal | Dose) -> str:
    return _marked(type(entry).__name__, entry_id)


def edition_of(entry_id: str, edition: int, entry: Meal | Dose) -> tuple[int, dict[str, Any]]:
    """Its milliseconds and its document. Each edition has its own `identifier`, which AAPS goes by.

    Apps that go by `_id` take an edit, so that stays the same.
    """
    document = treatment(entry_id, entry)
    if edition:
        document["identifier"] = _marked(document["_id"], edition)
    return entry.time * 1000, document


def dosed_on(entry: Meal | Dose) -> object:
    """What a pump app takes from a treatment."""
    if isinstance(entry, Meal):
        return entry.time, entry.carbs_g
    return entry.time, entry.kind, entry.units, entry.units_per_hour, entry.duration_minutes


def _marked(*parts: object) -> str:
    return SHARED_ID_MARK + digest_id(*parts)[len(SHARED_ID_MARK) :]


def is_ours(document: dict[str, Any]) -> bool:
    """Whether a client is sending back a treatment that was shared with it."""
    ids = (str(document.get(field)) for field in ("_id", "identifier"))
    return document.get("enteredBy") == ENTERED_BY or any(i.startswith(SHARED_ID_MARK) for i in ids)


def _meal(meal: Meal) -> dict[str, Any]:
    # Fat and protein are left out: Trio would turn them into more carbs, and dose for those.
    carbs_g = meal.carbs_g or None
    return {"eventType": "Carb Correction", "carbs": carbs_g, "foodType": meal.description}


def _dose(dose: Dose) -> dict[str, Any]:
    if dose.kind is DoseKind.BOLUS:
        return {"eventType": "Correction Bolus", "insulin": dose.units, "insulinType": dose.brand}
    if dose.kind is DoseKind.BASAL_RATE and dose.duration_minutes is not None:
        rate, minutes = dose.units_per_hour, dose.duration_minutes
        return {"eventType": "Temp Basal", "absolute": rate, "rate": rate, "duration": minutes}
    # A pump app takes any `insulin` for a rapid bolus.
    amount = f"{dose.units_per_hour:g} U/h" if dose.units is None else f"{dose.units:g} U"
    kind = dose.brand or dose.kind.replace("_", " ")
    return {"eventType": "Note", "notes": f"Insulin ({kind}): {amount}"}
