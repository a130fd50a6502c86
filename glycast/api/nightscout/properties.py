"""The present reading and its trend, as watch faces and Nightguard ask for them."""

from typing import Any

import orjson
from starlette.responses import Response

from glycast.api.http.threads import in_thread
from glycast.api.nightscout.calls import Call, answer
from glycast.domain.glucose import Unit
from glycast.domain.nightscout import Collection
from glycast.domain.time import MINUTE, now
from glycast.formats.nightscout.filters import AnyOf, Condition, Filter
from glycast.formats.nightscout.queries import Search
from glycast.services.nightscout import reading

_STEP_MS = 5 * MINUTE * 1000
# With a one-minute sensor, this many reach back a step.
_READINGS_NEEDED = 8
_BATTERY_KNOWN_SECONDS = 30 * MINUTE
_ARROWS = {
    **{"TripleUp": "⤊", "DoubleUp": "⇈", "SingleUp": "↑", "FortyFiveUp": "↗", "Flat": "→"},
    **{"FortyFiveDown": "↘", "SingleDown": "↓", "DoubleDown": "⇊", "TripleDown": "⤋"},
}


async def current(call: Call) -> Response:
    properties = await in_thread(_properties, call)
    if names := call.path_params.get("names"):
        properties = {name: properties[name] for name in names.split(",") if name in properties}
    return answer(properties)


def _properties(call: Call) -> dict[str, Any]:
    unit, properties = call.access.patient.unit, {}
    only_readings = Condition("type", "eq", ("sgv",))
    if readings := _latest(call, Collection.ENTRIES, _READINGS_NEEDED, only_readings):
        newest, direction = readings[0], readings[0].get("direction") or "NONE"
        mg_dl, time_ms = newest["sgv"], int(newest["date"])
        point = {"mgdl": mg_dl, "mills": time_ms, "scaled": _scaled(mg_dl, unit)}
        point |= {name: newest.get(name) for name in ("_id", "device", "type")}
        points = [point | {"direction": direction}]
        properties["bgnow"] = {"mean": mg_dl, "last": mg_dl, "mills": time_ms, "sgvs": points}
        properties["direction"] = {"value": direction, "label": _ARROWS.get(direction, "-")}
        properties |= _delta(readings, unit)
    return properties | _battery(call)


def _latest(
    call: Call, collection: Collection, count: int, *wanted: Filter
) -> list[dict[str, Any]]:
    rows = reading.found(call.db, call.access, Search(collection, list(wanted), count))
    return [orjson.loads(row[2]) for row in rows]


def _battery(call: Call) -> dict[str, Any]:
    recent = Condition("created_at", "gte", ((now() - _BATTERY_KNOWN_SECONDS) * 1000,))
    # AAPS sends the second.
    own, flat = (Condition(name, "gte", ("0",)) for name in ("uploader.battery", "uploaderBattery"))
    for status in _latest(call, Collection.DEVICE_STATUS, 1, recent, AnyOf(((own,), (flat,)))):
        level = status["uploader"]["battery"] if own.holds(status) else status["uploaderBattery"]
        return {"upbat": {"level": level, "display": f"{level}%"}}
    return {}


def _delta(readings: list[dict[str, Any]], unit: Unit) -> dict[str, Any]:
    """The change in five minutes. There is none across a gap."""
    newest, *earlier = readings
    apart = [(newest["date"] - one["date"], one["sgv"]) for one in earlier]
    usable = [pair for pair in apart if _STEP_MS / 2 <= pair[0] <= 3.5 * _STEP_MS]
    if not usable:
        return {}
    elapsed_ms, before = min(usable, key=lambda pair: abs(pair[0] - _STEP_MS))
    change = round((newest["sgv"] - before) * _STEP_MS / elapsed_ms)
    scaled = _scaled(change, unit)
    shown = {"mgdl": change, "absolute": change, "scaled": scaled, "display": f"{scaled + 0:+g}"}
    return {"delta": shown | {"elapsedMins": elapsed_ms / 1000 / MINUTE}}


def _scaled(mg_dl: int, unit: Unit) -> float:
    return mg_dl if unit is Unit.MG_DL else round(mg_dl / unit.mg_dl_each, 1)
