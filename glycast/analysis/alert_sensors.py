"""Which of a sensor's uploads is the newest thing known of it, when its clock may be wrong."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise

from glycast.analysis.alert_conditions import READINGS_NEEDED_SECONDS
from glycast.domain.alerts import FAST_CLOCK_SECONDS, Heard, SensorState
from glycast.domain.entries import Reading
from glycast.domain.time import HOUR, MINUTE, Instant

# Clocks that are right still differ by about this much.
_CLOCK_NOISE_SECONDS = MINUTE
# No sensor gives two readings this close together.
_SHORTEST_STEP_SECONDS = 45
# An app sends its backfill with a reading, so what comes this long after is the next reading.
_NEXT_READING_DUE_SECONDS = 4 * MINUTE
_CURRENT_SECONDS = 6 * MINUTE
_LONGEST_STEP_SECONDS = 20 * MINUTE
# A sensor that has sent nothing for this long, while another has, was taken off.
_WORN_SECONDS = HOUR
_MOST_SENSORS = 16

_SLOW_CLOCK_SECONDS = 10 * MINUTE
# One late upload is a bad connection. This many, equally late, are a clock.
_SLOW_CLOCK_READINGS = 3


def worth_judging(upload: Iterable[Heard], arrived_at: Instant) -> list[Heard]:
    """Each sensor's newest reading in one upload.

    A phone that was offline may send readings from before and after its clock was put right. Then
    those stamped in the future stand apart from the rest, and the newest of each part is given.
    """
    by_sensor: dict[str, list[Heard]] = {}
    for heard in sorted(upload, key=lambda heard: heard.time):
        by_sensor.setdefault(heard.sensor, []).append(heard)
    chosen = []
    for series in by_sensor.values():
        chosen.append(series[-1])
        chosen += [
            earlier
            for earlier, later in pairwise(series)
            if earlier.time <= arrived_at + _CLOCK_NOISE_SECONDS < later.time
            and later.time - earlier.time > _LONGEST_STEP_SECONDS
        ]
    return chosen


def hear(
    state: SensorState | None, heard: Heard, arrived_at: Instant, low_mg_dl: float
) -> tuple[SensorState, bool]:
    """The sensor's state after an upload, and whether the reading is now its newest."""
    reading = Reading(heard.time, heard.mg_dl)
    new = SensorState(reading, arrived_at, heard.device)
    if state is None:
        return replace(new, refused=() if heard.is_stored else (reading,)), True
    if reading == state.reading or reading in state.refused:
        return state, False
    if arrived_at < state.arrived_at and new.taken_at <= state.taken_at:
        # It has been judged already, or has been overtaken by an upload that came after it.
        return state, False
    if not _is_newer(state, new, low_mg_dl):
        return replace(state, passed_over=(reading.time, arrived_at)), False
    refused = [one for one in state.refused if arrived_at - one.time < READINGS_NEEDED_SECONDS]
    is_steady = _keeps_pace(new, state.reading.time, state.arrived_at)
    return SensorState(
        reading,
        arrived_at,
        heard.device,
        steady_count=state.steady_count + 1 if is_steady else 1,
        refused=(*refused, *([] if heard.is_stored else [reading])),
    ), True


def worn(sensors: Mapping[str, SensorState]) -> dict[str, SensorState]:
    """Those that are still being worn, going by the latest to be heard from."""
    recent = sorted(sensors.items(), key=lambda item: -item[1].arrived_at)[:_MOST_SENSORS]
    return {
        sensor: state
        for sensor, state in recent
        if recent[0][1].arrived_at - state.arrived_at < _WORN_SECONDS
    }


def newest(states: Iterable[SensorState]) -> SensorState | None:
    return max(states, key=lambda state: state.taken_at, default=None)


def has_wrong_clock(state: SensorState) -> bool:
    if state.lateness_seconds >= _SLOW_CLOCK_SECONDS:
        return state.steady_count >= _SLOW_CLOCK_READINGS
    return -state.lateness_seconds >= FAST_CLOCK_SECONDS


def _is_newer(state: SensorState, new: SensorState, low_mg_dl: float) -> bool:
    if new.reading.time > state.reading.time:
        return True
    # An earlier stamp is a backfill, or a clock that has been set back. A second one that keeps
    # pace with it settles the doubt. Until then it may raise a low, but never end one.
    if state.passed_over and _keeps_pace(new, *state.passed_over):
        return True
    was_fast = -state.lateness_seconds > _CLOCK_NOISE_SECONDS
    return new.reading.mg_dl < min(state.reading.mg_dl, low_mg_dl) and (
        state.reading.time - new.reading.time < _SHORTEST_STEP_SECONDS
        or (was_fast and new.lateness_seconds < _CURRENT_SECONDS)
        or new.arrived_at - state.arrived_at >= _NEXT_READING_DUE_SECONDS
    )


def _keeps_pace(new: SensorState, stamp: Instant, arrived_at: Instant) -> bool:
    """Whether as much time has passed between two stamps as between their arrivals."""
    passed = new.arrived_at - arrived_at
    drift = abs(new.reading.time - stamp - passed)
    return passed >= _SHORTEST_STEP_SECONDS and drift <= min(passed / 2, 2 * _CLOCK_NOISE_SECONDS)
