"""The three routes that give a watch face or a follower everything in one answer."""

from typing import Any

from starlette.responses import Response

from glycast.api.http.threads import in_thread
from glycast.api.nightscout.calls import Call, answer
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.time import HOUR, now
from glycast.formats.nightscout.glucose_properties import scaled
from glycast.services.nightscout import properties, summary

# The position of each is its number in /pebble.
_TRENDS = (
    *("NONE", "DoubleUp", "SingleUp", "FortyFiveUp", "Flat", "FortyFiveDown", "SingleDown"),
    *("DoubleDown", "NOT COMPUTABLE", "RATE OUT OF RANGE"),
)
# Nightscout answers these from the two days that it keeps in memory.
_MOST_HOURS = 48


async def current(call: Call) -> Response:
    names = call.path_params["names"].split(",") if call.path_params else properties.NAMES
    unit = call.access.patient.unit
    return answer(await in_thread(properties.current, call.db, call.access, names, unit))


async def recent_hours(call: Call) -> Response:
    start = now() - round(_number(call, "hours", 6, _MOST_HOURS) * HOUR)
    return answer(await in_thread(summary.since, call.db, call.access, start))


async def pebble(call: Call) -> Response:
    asked = dict(call.parameters).get("units")
    unit = (Unit.MMOL_L if asked == "mmol" else Unit.MG_DL) if asked else call.access.patient.unit
    count = int(_number(call, "count", 1, _MOST_HOURS * 60)) or 1
    readings = await in_thread(_pebble_readings, call, count, unit)
    return answer({"status": [{"now": now() * 1000}], "bgs": readings, "cals": []})


def _pebble_readings(call: Call, count: int, unit: Unit) -> list[dict[str, Any]]:
    """Nightscout's bolus estimate is left out, and so is a figure that is unknown."""
    is_mmol = unit is Unit.MMOL_L
    readings = [
        {
            "sgv": f"{scaled(entry['sgv'], unit):.{1 if is_mmol else 0}f}",
            "trend": _trend(entry.get("direction")),
            "direction": entry.get("direction"),
            "datetime": int(entry["date"]),
        }
        for entry in properties.readings(call.db, call.access, count)
    ]
    if readings:
        known = properties.current(call.db, call.access, ("delta", "upbat", "iob", "cob"), unit)
        delta = known["delta"]["scaled"] if "delta" in known else 0
        readings[0]["bgdelta"] = f"{delta + 0:.1f}" if is_mmol else delta
        readings[0] |= {name: known[name]["display"] for name in ("iob", "cob") if name in known}
        if "upbat" in known:
            readings[0]["battery"] = f"{known['upbat']['level']:g}"
    return readings


def _trend(direction: object) -> int:
    return _TRENDS.index(direction if direction in _TRENDS else "NOT COMPUTABLE")


def _number(call: Call, name: str, default: float, most: float) -> float:
    text = dict(call.parameters).get(name) or str(default)
    if not text.replace(".", "", 1).isdecimal():
        raise InvalidInputError(f"{name}: must be a positive number")
    return min(float(text), most)
