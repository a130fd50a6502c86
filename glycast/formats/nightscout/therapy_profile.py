"""The sensitivity, carb ratio and basal schedule in a Nightscout profile."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from glycast.domain.glucose import MG_DL_PER_MMOL_L
from glycast.domain.insulin import (
    CARB_RATIO_G_PER_UNIT,
    HALF_HOURS,
    SENSITIVITY_MG_DL_PER_UNIT,
    ByHalfHour,
    LoopProfile,
)
from glycast.domain.time import Instant
from glycast.formats.nightscout.fields import Document
from glycast.formats.nightscout.pumps import SCHEDULE_SENDERS, read_schedule

# What Nightscout's editor saves if nobody changes it.
_UNTOUCHED = ({100.0}, {30.0})


def read_profile(document: Document, zone: ZoneInfo, at: Instant) -> LoopProfile | None:
    """On the patient's clock of that day. None if any of it is in doubt."""
    midnight = datetime.fromtimestamp(at, zone).replace(hour=0, minute=0, second=0)
    times = [int((midnight + timedelta(minutes=30 * n)).timestamp()) for n in range(HALF_HOURS)]
    try:
        chosen = document["store"][document["defaultProfile"]]
        sensitivity, carb_ratio = (_by_half_hour(document, x, times) for x in ("sens", "carbratio"))
        unit = str(chosen.get("units") or document["units"]).lower()
    except (KeyError, TypeError, ValueError):
        return None
    if (set(sensitivity), set(carb_ratio)) == _UNTOUCHED:
        return None
    if unit.startswith("mmol"):
        sensitivity = tuple(round(value * MG_DL_PER_MMOL_L, 1) for value in sensitivity)
    bounded = ((sensitivity, SENSITIVITY_MG_DL_PER_UNIT), (carb_ratio, CARB_RATIO_G_PER_UNIT))
    if not all(least <= value <= most for values, (least, most) in bounded for value in values):
        return None
    basal = read_schedule(document) if document.get("enteredBy") in SCHEDULE_SENDERS else None
    return LoopProfile(sensitivity, carb_ratio, basal and tuple(map(basal.rate_at, times)))


def _by_half_hour(document: Document, name: str, times: list[Instant]) -> ByHalfHour:
    if not (schedule := read_schedule(document, name)):
        raise ValueError(name)
    return tuple(map(schedule.rate_at, times))
