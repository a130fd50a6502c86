"""Meals and doses from other routes, as Nightscout treatments."""

from typing import Any

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.formats.nightscout.fields import digest_id
from glycast.formats.nightscout.times import iso

ENTERED_BY = "Glycast"
_ID_MARK = "91ca5700"


def treatment(entry_id: str, entry: Meal | Dose) -> dict[str, Any]:
    document = {
        "_id": _ID_MARK + digest_id(type(entry).__name__, entry_id)[len(_ID_MARK) :],
        "created_at": iso(entry.time * 1000),
        "utcOffset": 0,
        "enteredBy": ENTERED_BY,
        "isReadOnly": True,
        "carbs": None,
        "insulin": None,
    }
    said = _meal(entry) if isinstance(entry, Meal) else _dose(entry)
    return document | {name: value for name, value in said.items() if value is not None}


def is_ours(document: dict[str, Any]) -> bool:
    """Whether a client is sending back a treatment that was shared with it."""
    ids = (str(document.get(field)) for field in ("_id", "identifier"))
    return document.get("enteredBy") == ENTERED_BY or any(i.startswith(_ID_MARK) for i in ids)


def _meal(meal: Meal) -> dict[str, Any]:
    return {
        "eventType": "Carb Correction",
        "carbs": meal.carbs_g or None,
        "protein": meal.protein_g,
        "fat": meal.fat_g,
        "foodType": meal.description,
    }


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
