"""Which readings make the one trace that reports, forecasts and training follow."""

import numpy as np
from numpy.typing import NDArray

from glycast.analysis.trace import Times
from glycast.domain.time import END_OF_TIME, MINUTE, Instant

# A sensor that has lost two readings is still followed, so that the trace does not zigzag.
TAKEOVER_SECONDS = 11 * MINUTE
_USUAL_PACE_SECONDS, _SLOW_PACE_SECONDS = 5 * MINUTE, 15 * MINUTE
# Readings nearer than this share of a sensor's pace cannot both be its own.
_CLOSE_SHARE = 0.75
_SIDE_BY_SIDE_SECONDS = 20 * MINUTE


def followed(times: Times, ranks: Times) -> NDArray[np.bool_]:
    """Each sensor has its own rank, and the lowest is followed while it gives readings.

    Sources that only take turns, as when a file fills a phone's gaps, make one whole trace.
    """
    is_followed = np.ones(len(times), bool)
    if not len(times) or ranks.min() == ranks.max():
        return is_followed
    order = np.lexsort((ranks, times))
    is_followed[order] = _sweep(times[order].tolist(), ranks[order].tolist())
    return is_followed


def without_strays(times: Times, ranks: Times) -> Times:
    """The ranks, with the best one for each reading that is not surely from a second sensor.

    Sensors run side by side only once they have alternated twice. Until then a reading that is off
    the rhythm, or jumps, belongs to the trace: it may be the only sign of a real fall.
    """
    if not len(times) or ranks.min() == ranks.max():
        return ranks
    order = np.lexsort((ranks, times))
    is_switch = np.append(False, ranks[order[1:]] != ranks[order[:-1]])
    switches = np.flatnonzero(is_switch)
    # From the reading before a switch to the one after the third.
    is_quick = times[order[switches[2:]]] - times[order[switches[:-2] - 1]] <= _SIDE_BY_SIDE_SECONDS
    is_alternating = np.zeros(len(switches) + 1, bool)
    for offset in range(4):
        is_alternating[offset : offset + len(is_quick)] |= is_quick
    merged = ranks.copy()
    merged[order[~is_alternating[is_switch.cumsum()]]] = ranks.min()
    return merged


def _sweep(times: list[Instant], ranks: list[int]) -> list[bool]:
    is_followed = [True] * len(times)
    last_time: dict[int, Instant] = {}
    pace: dict[int, int] = {}
    # When each sensor was last seen running beside a better one.
    beside: dict[int, Instant] = {}
    leader = 0
    for n, (time, rank) in enumerate(zip(times, ranks, strict=True)):
        pace[rank] = _pace(time - last_time[rank]) if rank in last_time else _USUAL_PACE_SECONDS
        last_time[rank] = time
        silence, leaders_pace = time - times[leader], pace[ranks[leader]]
        if rank > ranks[leader]:
            if silence <= _CLOSE_SHARE * leaders_pace:
                beside[rank] = time
            is_second = time - beside.get(rank, -END_OF_TIME) <= _SIDE_BY_SIDE_SECONDS
            if is_second and silence <= max(TAKEOVER_SECONDS, leaders_pace + MINUTE):
                is_followed[n] = False
                continue
        elif n and rank == ranks[leader] and not silence:
            is_followed[n] = False
            continue
        for earlier in {leader, max(n - 1, 0)}:
            close = _CLOSE_SHARE * min(pace[rank], pace[ranks[earlier]])
            if ranks[earlier] > rank and time - times[earlier] <= close:
                is_followed[earlier], beside[ranks[earlier]] = False, time
        leader = n
    return is_followed


def _pace(step: int) -> int:
    if abs(step - _SLOW_PACE_SECONDS) <= MINUTE:
        return _SLOW_PACE_SECONDS
    return min(max(step, MINUTE), _USUAL_PACE_SECONDS)
