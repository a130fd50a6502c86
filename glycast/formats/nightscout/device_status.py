"""What the device status of Loop, Trio, AAPS or OpenAPS says of the loop, the pump and the phone.

A status is stored whatever it holds, so a field that is missing or absurd reads as unknown.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from glycast.domain.loop import LoopRun, Prediction, Pump
from glycast.domain.time import Instant
from glycast.formats.nightscout.fields import Document, app_of, number, text_of
from glycast.formats.nightscout.times import instant

_INSULIN_UNITS = (-100, 300)
_CARBS_G = (0, 1000)
_PERCENT = (0, 100)
_MOST_PREDICTED_VALUES = 100
_OREF_CURVES = ("COB", "UAM", "IOB", "ZT")


def read_run(status: Document, uploaded_at: Instant) -> LoopRun | None:
    """None if the status tells of no run: AAPS goes on uploading while its loop is off."""
    if loop := part(status, "loop"):
        return _of_loop(status, loop, uploaded_at)
    if decision := latest_decision(status, uploaded_at):
        return _of_oref(status, decision, uploaded_at)
    return None


def read_pump(status: Document, uploaded_at: Instant) -> Pump | None:
    if not (pump := part(status, "pump")):
        return None
    units, text = _within(pump, "reservoir", 0, 1000), text_of(pump, "reservoir_display_override")
    if units is None and pump.get("manufacturer") == "Insulet":
        text = text or "50+ U"
    battery, state = part(pump, "battery"), part(pump, "status")
    # AAPS stamps `clock` at each upload, and tells here when it last heard from the pump.
    heard_at = _time(state, uploaded_at) if _app(status) == "AAPS" else uploaded_at
    return Pump(
        min(heard_at, _time(pump, uploaded_at, "clock")),
        units,
        text,
        _within(battery, "percent", *_PERCENT),
        _within(battery, "voltage", 0, 10),
        True in (pump.get("suspended"), state.get("suspended")),
        status,
    )


def read_phone_battery(status: Document, _uploaded_at: Instant) -> float | None:
    own = _within(part(status, "uploader"), "battery", *_PERCENT)
    return _within(status, "uploaderBattery", *_PERCENT) if own is None else own


def latest_decision(status: Document, uploaded_at: Instant) -> Document:
    """Trio sends its last enacted decision again beside each newer suggestion."""
    decisions = (part(status, "openaps", name) for name in ("enacted", "suggested"))
    return max(filter(None, decisions), key=lambda one: _time(one, uploaded_at), default={})


def part(document: Document, *path: str) -> Document:
    """Empty unless there is an object at that path. OpenAPS lists future values after the first."""
    for name in path:
        inner = document.get(name)
        inner = inner[0] if isinstance(inner, list) and inner else inner
        document = inner if isinstance(inner, dict) else {}
    return document


def _of_loop(status: Document, loop: Document, uploaded_at: Instant) -> LoopRun:
    predicted = part(loop, "predicted")
    start = _time(predicted, uploaded_at, "startDate")
    return LoopRun(
        "Loop",
        _time(loop, uploaded_at),
        text_of(loop, "failureReason") or _refusal(part(loop, "enacted")),
        _within(part(loop, "iob"), "iob", *_INSULIN_UNITS),
        _within(part(loop, "cob"), "cob", *_CARBS_G),
        list(_prediction(None, start, predicted.get("values"))),
        status,
    )


def _of_oref(status: Document, decision: Document, uploaded_at: Instant) -> LoopRun:
    time, curves = _time(decision, uploaded_at), part(decision, "predBGs")
    is_enacted = decision is part(status, "openaps", "enacted")
    return LoopRun(
        _app(status),
        time,
        _refusal(decision) if is_enacted else None,
        _within(part(status, "openaps", "iob"), "iob", *_INSULIN_UNITS),
        _within(decision, "COB", *_CARBS_G),
        [one for name in _OREF_CURVES for one in _prediction(name, time, curves.get(name))],
        status,
    )


def _app(status: Document) -> str:
    if (app := app_of(status)) in ("Trio", "iAPS", "AAPS"):
        return str(app)
    return "AAPS" if "uploaderBattery" in status else "OpenAPS"


def _refusal(enacted: Document) -> str | None:
    # OpenAPS's own rigs misspell it.
    was_refused = enacted.get("received", enacted.get("recieved")) is False
    return "The pump did not take the loop's command." if was_refused else None


def _prediction(name: str | None, start: Instant, values: Any) -> Iterator[Prediction]:
    if isinstance(values, list) and (values := values[:_MOST_PREDICTED_VALUES]):
        # Loop does not stop its curve at zero.
        is_plausible = (type(value) in (int, float) and abs(value) < 2000 for value in values)
        if all(is_plausible):
            yield Prediction(name, start, values)


def _time(document: Document, uploaded_at: Instant, field: str = "timestamp") -> Instant:
    """Never later than its upload, so that a wrong clock cannot keep it current."""
    with suppress(ValueError):
        return min(instant(document, (field, "deliverAt")), uploaded_at)
    return uploaded_at


def _within(document: Document, field: str, lowest: float, highest: float) -> float | None:
    with suppress(ValueError):
        if (value := number(document, field)) is not None and lowest <= value <= highest:
            return value
    return None
