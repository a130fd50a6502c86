"""Telling apart sensors that upload under one name, by what a single sensor cannot do."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glycast.analysis.trace import Times, Values
from glycast.domain.sensors import MOST_SENSORS_AT_ONCE
from glycast.domain.time import MINUTE, Instant

NO_LANE = -1

_BEAT_SECONDS = 5 * MINUTE
_SLOW_BEAT_SECONDS = 15 * MINUTE
_JITTER_SECONDS = 15
_FAST_JITTER_SECONDS = 5
# The fastest sensors give a reading a minute.
_SHORTEST_STEP_SECONDS = 45
# Two sensors that agree more closely than this need not be told apart.
_ZIGZAG_MG_DL = 3
# Noise, and the fastest that glucose moves.
_NOISE_MG_DL, _FASTEST_MG_DL_PER_MINUTE = 10, 4
# How far a sign of a second sensor reaches, and how long a lane waits for its next reading.
_REACH_SECONDS = 20 * MINUTE


@dataclass(slots=True)
class _Track:
    time: Instant
    mg_dl: float
    last_step: int = 0


def lanes_of(times: Times, mg_dl: Values, known: Times, is_live: bool) -> Times:
    """The lane of each of one device's readings, which are given oldest first.

    `known` holds the lanes that they had, or `NO_LANE`. A sensor keeps the lane that most of its
    readings had, so that it stays the same sensor from one upload to the next.
    """
    crowded = _crowded(times, mg_dl, is_live)
    if not crowded.any():
        return _carried_on(known)
    signs = times[crowded]
    after = np.searchsorted(signs, times - _REACH_SECONDS).clip(max=len(signs) - 1)
    is_near = abs(signs[after] - times) <= _REACH_SECONDS
    tracks = _tracks(times.tolist(), mg_dl.tolist(), crowded.tolist(), is_near.tolist())
    return _named(tracks, known.tolist())


def _crowded(times: Times, mg_dl: Values, is_live: bool) -> NDArray[np.bool_]:
    """For each reading, whether the one before it must be another sensor's."""
    steps, changes = times[1:] - times[:-1], mg_dl[1:] - mg_dl[:-1]
    crowded = np.zeros(len(times), bool)
    if not len(steps) or _is_one_beat(steps):
        return crowded
    between = crowded[1:]
    between |= steps < _SHORTEST_STEP_SECONDS
    if is_live:
        # An alert cannot wait for a rhythm to show. In a file, scans jump like this.
        is_even = np.append(abs(np.diff(steps)) <= _FAST_JITTER_SECONDS, False)
        possible = _NOISE_MG_DL + _FASTEST_MG_DL_PER_MINUTE * steps / MINUTE
        is_early = steps < _BEAT_SECONDS - MINUTE
        between |= is_early & (abs(changes) > possible) & ~is_even & ~np.roll(is_even, 1)
    # Each of two sensors keeps its beat, so two steps add up to one, and the values zigzag.
    pairs = steps[:-1] + steps[1:]
    on_beat = abs(pairs - _BEAT_SECONDS) <= _JITTER_SECONDS
    on_beat |= (abs(pairs - _SLOW_BEAT_SECONDS) <= _JITTER_SECONDS) & ~_on_beat(steps[1:])
    turns = changes[:-1] * changes[1:] <= -(_ZIGZAG_MG_DL**2)
    interleaved = on_beat[:-1] & on_beat[1:] & turns[:-1] & turns[1:]
    for offset in range(3):
        between[offset : offset + len(interleaved)] |= interleaved
    return crowded


def _is_one_beat(steps: Times) -> bool:
    shortest, longest = steps.min(), steps.max()
    is_even = len(steps) > 1 and longest - shortest <= _FAST_JITTER_SECONDS
    return bool(is_even and abs(shortest - MINUTE) <= _FAST_JITTER_SECONDS) or bool(
        shortest >= _BEAT_SECONDS - _JITTER_SECONDS and longest <= _BEAT_SECONDS + _JITTER_SECONDS
    )


def _on_beat(steps: Times) -> NDArray[np.bool_]:
    return (steps + _JITTER_SECONDS) % _BEAT_SECONDS <= 2 * _JITTER_SECONDS


def _tracks(
    times: list[Instant], mg_dl: list[float], crowded: list[bool], is_near: list[bool]
) -> list[int]:
    tracks, chosen = [_Track(times[0], mg_dl[0])], [0]
    for n in range(1, len(times)):
        time, value, choice = times[n], mg_dl[n], chosen[-1]
        if is_near[n]:
            choice = _next_track(tracks, choice, time, value, crowded[n])
        if choice == len(tracks):
            tracks.append(_Track(time, value))
        tracks[choice] = _Track(time, value, time - tracks[choice].time)
        chosen.append(choice)
    return chosen


def _next_track(
    tracks: list[_Track], previous: int, time: Instant, mg_dl: float, is_crowded: bool
) -> int:
    def is_due(number: int) -> bool:
        track = tracks[number]
        step = time - track.time
        if abs(step - MINUTE) <= _FAST_JITTER_SECONDS:
            return number != previous or abs(track.last_step - MINUTE) <= _FAST_JITTER_SECONDS
        is_recent = _SHORTEST_STEP_SECONDS <= step <= _REACH_SECONDS
        return is_recent and (step + _JITTER_SECONDS) % _BEAT_SECONDS <= 2 * _JITTER_SECONDS

    numbers = range(len(tracks))
    fitting = list(filter(is_due, numbers))
    if not fitting and is_crowded:
        rested = (n for n in numbers if time - tracks[n].time >= _SHORTEST_STEP_SECONDS)
        fitting = [number for number in rested if number != previous]
        if not fitting and len(tracks) < MOST_SENSORS_AT_ONCE:
            return len(tracks)
    return min(fitting, key=lambda number: abs(tracks[number].mg_dl - mg_dl), default=previous)


def _named(tracks: list[int], known: list[int]) -> Times:
    lanes: dict[int, int] = {}
    votes = Counter(pair for pair in zip(tracks, known, strict=True) if pair[1] != NO_LANE)
    unused = [(track, lane) for track in sorted({*tracks}) for lane in range(MOST_SENSORS_AT_ONCE)]
    # The sensor that was there first keeps a lane that it has had to share so far.
    most_first = sorted(votes, key=lambda pair: -votes[pair])
    firsts = [next((pair for pair in most_first if pair[0] == 0), (0, NO_LANE))]
    for track, lane in (*firsts, *most_first, *unused):
        if lane != NO_LANE and track not in lanes and lane not in lanes.values():
            lanes[track] = lane
    return np.array([lanes[track] for track in tracks])


def _carried_on(known: Times) -> Times:
    """Readings that one sensor could have given all take the lane of the newest known one."""
    had = known[known != NO_LANE]
    return np.full(len(known), had[-1] if len(had) else 0)
