"""A loop's status under the names of Nightscout's plugins, as watch faces read them."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from glycast.domain.entries import EventKind
from glycast.domain.loop import Loop, LoopState, LoopStatus, Pump
from glycast.domain.time import DAY, HOUR, MINUTE, Instant
from glycast.formats.nightscout.device_status import latest_decision, part
from glycast.formats.nightscout.times import iso

Properties: TypeAlias = dict[str, Any]

NAMES = {"loop", "openaps", "pump", "upbat", "cage", "sage", "iage", "bage", "iob", "cob"}
# With the hours at which Nightscout, by default, informs, warns and calls it urgent.
_AGES = {
    "cage": (EventKind.SITE_CHANGE, (44, 48, 72)),
    "iage": (EventKind.INSULIN_CHANGE, (44, 48, 72)),
    "bage": (EventKind.PUMP_BATTERY_CHANGE, (312, 336, 360)),
    "sage": (EventKind.SENSOR_CHANGE, (144, 164, 166)),
}
_LEVELS = (-3, 0, 1, 2)
_RESERVOIR_WARNS_UNDER = (10, 5)
_BATTERY_WARNS_UNDER = {"percent": (30, 20), "volts": (1.35, 1.3)}
_PUMP_KNOWN_SECONDS = 2 * HOUR
_STATES = {
    "enacted": ("⌁", "Enacted"),
    "looping": ("↻", "Looping"),
    "warning": ("⚠", "Warning"),
    "error": ("x", "Error"),
    "notenacted": ("x", "Not Enacted"),
}


def properties(status: LoopStatus, at: Instant) -> Properties:
    found = {
        name: _age(status.changed_at.get(kind), at, *hours) for name, (kind, hours) in _AGES.items()
    }
    found["sage"] = {
        "Sensor Start": found["sage"],
        "Sensor Change": {"found": False},
        "min": "Sensor Start",
    }
    if (level := status.phone_battery_percent) is not None:
        found["upbat"] = {"level": level, "display": f"{level:g}%"}
    if status.pump and at - status.pump.time <= _PUMP_KNOWN_SECONDS:
        found["pump"] = {**status.pump.document, "data": dict(_pump_data(status.pump))}
    if loop := status.loop:
        found |= {"loop": _loop(loop)} if loop.latest.app == "Loop" else {"openaps": _oref(loop)}
    return found


def on_board(units: float | None, grams: float | None, source: str, at: Instant) -> Properties:
    found: Properties = {}
    whose = {"source": source, "mills": at * 1000}
    if units is not None:
        shown = {"display": f"{units:.2f}", "displayLine": f"IOB: {units:.2f}U"}
        found["iob"] = {"iob": round(units, 3)} | whose | shown
    if grams is not None:
        rounded = round(grams, 1)
        found["cob"] = {
            "cob": grams,
            "display": rounded,
            "displayLine": f"COB: {rounded:g}g",
        } | whose
    return found


def _age(changed_at: Instant | None, at: Instant, *limits_hours: int) -> Properties:
    if changed_at is None:
        return {"found": False, "age": 0, "level": _LEVELS[0], "display": "n/a "}
    seconds = at - changed_at
    age, days, hours = seconds // HOUR, seconds // DAY, seconds % DAY // HOUR
    return {
        "found": True,
        "treatmentDate": changed_at * 1000,
        "age": age,
        "days": days,
        "hours": hours,
        "minFractions": seconds % HOUR // MINUTE,
        "level": _LEVELS[sum(age >= limit for limit in limits_hours)],
        "display": f"{days}d{hours}h" if days else f"{hours}h",
    }


def _pump_data(pump: Pump) -> Iterator[tuple[str, Any]]:
    yield "clock", {"value": iso(pump.time * 1000), "label": "Last Clock"}
    state = "suspended" if pump.is_suspended else "normal"
    yield "status", {"value": state, "display": state, "label": "Status"}
    if (units := pump.reservoir_units) is not None or pump.reservoir_text:
        reservoir = {"label": "Reservoir", "display": pump.reservoir_text or f"{units:g}U"}
        yield "reservoir", reservoir | _measured(units, _RESERVOIR_WARNS_UNDER)
    for unit, value, sign in (
        ("percent", pump.battery_percent, "%"),
        ("volts", pump.battery_volts, "v"),
    ):
        if value is not None:
            battery = {"label": "Battery", "unit": unit, "display": f"{value:g}{sign}"}
            yield "battery", battery | _measured(value, _BATTERY_WARNS_UNDER[unit])
            return


def _measured(value: float | None, warns_under: tuple[float, float]) -> Properties:
    if value is None:
        return {}
    return {"value": value, "level": sum(value < limit for limit in warns_under) or _LEVELS[0]}


def _loop(loop: Loop) -> Properties:
    latest, success = part(loop.latest.document, "loop"), loop.last_success
    succeeded = part(success.document, "loop") if success else {}
    return {
        "lastLoop": {**latest, "moment": iso(loop.latest.time * 1000)},
        "lastEnacted": succeeded.get("enacted"),
        "lastPredicted": succeeded.get("predicted"),
        "lastOverride": loop.latest.document.get("override"),
        "lastOkMoment": success and iso(success.time * 1000),
        "display": _state(loop, "error", "enacted" in latest),
    }


def _oref(loop: Loop) -> Properties:
    status, time = loop.latest.document, loop.latest.time
    decision, enacted = latest_decision(status, time), part(status, "openaps", "enacted")
    return {
        "lastEnacted": None if loop.latest.failure else enacted or None,
        "lastNotEnacted": enacted if loop.latest.failure else None,
        "lastSuggested": part(status, "openaps", "suggested") or None,
        "lastIOB": part(status, "openaps", "iob") or None,
        "lastPredBGs": decision.get("predBGs"),
        "lastEventualBG": decision.get("eventualBG"),
        "lastLoopMoment": iso(time * 1000),
        "status": _state(loop, "notenacted", decision is enacted),
    }


def _state(loop: Loop, code_of_failure: str, has_enacted: bool) -> Properties:
    code = "enacted" if has_enacted else "looping"
    if loop.state is not LoopState.RUNNING:
        code = code_of_failure if loop.latest.failure else "warning"
    symbol, label = _STATES[code]
    return {"symbol": symbol, "code": code, "label": label}
