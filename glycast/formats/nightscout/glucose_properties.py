"""The present reading and its trend, under the names of Nightscout's plugins."""

from typing import Any

from glycast.domain.glucose import Unit
from glycast.domain.time import MINUTE

NAMES = {"bgnow", "delta", "direction"}
_STEP_MS = 5 * MINUTE * 1000
_ARROWS = {
    **{"TripleUp": "⤊", "DoubleUp": "⇈", "SingleUp": "↑", "FortyFiveUp": "↗", "Flat": "→"},
    **{"FortyFiveDown": "↘", "SingleDown": "↓", "DoubleDown": "⇊", "TripleDown": "⤋"},
}


def properties(readings: list[dict[str, Any]], unit: Unit) -> dict[str, Any]:
    """`readings` are entries, newest first."""
    if not readings:
        return {}
    newest, direction = readings[0], readings[0].get("direction") or "NONE"
    mg_dl, time_ms = newest["sgv"], int(newest["date"])
    point = {"mgdl": mg_dl, "mills": time_ms, "scaled": scaled(mg_dl, unit), "direction": direction}
    point |= {name: newest.get(name) for name in ("_id", "device", "type")}
    return {
        "bgnow": {"mean": mg_dl, "last": mg_dl, "mills": time_ms, "sgvs": [point]},
        "direction": {"value": direction, "label": _ARROWS.get(direction, "-")},
        **_delta(readings, unit),
    }


def _delta(readings: list[dict[str, Any]], unit: Unit) -> dict[str, Any]:
    """The change in five minutes. There is none across a gap."""
    newest, *earlier = readings
    apart = [(newest["date"] - one["date"], one["sgv"]) for one in earlier]
    usable = [pair for pair in apart if _STEP_MS / 2 <= pair[0] <= 3.5 * _STEP_MS]
    if not usable:
        return {}
    elapsed_ms, before = min(usable, key=lambda pair: abs(pair[0] - _STEP_MS))
    change = round((newest["sgv"] - before) * _STEP_MS / elapsed_ms)
    in_unit = scaled(change, unit)
    shown = {"mgdl": change, "absolute": change, "scaled": in_unit, "display": f"{in_unit + 0:+g}"}
    return {"delta": shown | {"elapsedMins": elapsed_ms / 1000 / MINUTE}}


def scaled(mg_dl: int, unit: Unit) -> float:
    return mg_dl if unit is Unit.MG_DL else round(mg_dl / unit.mg_dl_each, 1)
