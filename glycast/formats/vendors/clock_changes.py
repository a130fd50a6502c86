"""From a clock's face to instants, through the hours that it shows twice."""

from datetime import datetime, timedelta
from typing import TypeAlias
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from glycast.domain.time import DAY, HOUR, MINUTE
from glycast.formats.vendors.clock import Ints

Floats: TypeAlias = NDArray[np.float64]

# Every zone changes its offset on a quarter of an hour.
_QUARTER = 15 * MINUTE
_STEP_BACK_SECONDS = (10 * MINUTE, 14 * HOUR)
_READINGS_IN_LONGEST_STEP = _STEP_BACK_SECONDS[1] // MINUTE
_MOST_STEPS = 1000
_MOST_DEVICES = 4
_PART = 200_000


def face(wall: int) -> datetime:
    return datetime.fromisoformat("1970-01-01") + timedelta(seconds=wall)


def instants_of(walls: Ints, zone: ZoneInfo, fold: int = 0) -> Ints:
    """`fold` is 1 for the second pass through a repeated hour."""
    instants = walls.copy()
    # In parts, so that years of readings need no more than their own memory.
    for part in np.array_split(instants, len(walls) // _PART + 1):
        # Asking the zone is slow, so it is asked for each quarter hour only where it changes.
        days, day_of = np.unique(part // DAY, return_inverse=True)
        before, after = (_offsets(days * DAY + edge, zone, fold) for edge in (-DAY, 2 * DAY))
        offsets, is_near_change = before[day_of], (before != after)[day_of]
        quarters, quarter_of = np.unique(part[is_near_change] // _QUARTER, return_inverse=True)
        offsets[is_near_change] = _offsets(quarters * _QUARTER, zone, fold)[quarter_of]
        part -= offsets
    return instants


def _offsets(walls: Ints, zone: ZoneInfo, fold: int) -> Ints:
    found = [zone.utcoffset(face(wall).replace(fold=fold)) for wall in walls.tolist()]
    return np.array(found, "timedelta64[s]").astype(np.int64)


def place_readings(walls: Ints, values: Floats, zone: ZoneInfo) -> tuple[Ints, list[datetime]]:
    """The instants of faces that are in the order taken, and those at which the clock left the
    zone's time.
    """
    interval, instants = _usual_interval(walls), instants_of(walls, zone)
    is_repeated = instants_of(walls, zone, fold=1) > instants
    repeated = np.flatnonzero(is_repeated)
    for day in np.unique(walls[repeated] // DAY):
        hour = repeated[walls[repeated] // DAY == day]
        second = _after_step_back(hour, walls) or _untangled(hour, walls, values, interval)
        instants[second] = instants_of(walls[second], zone, fold=1)
    steps = _unexplained_steps(instants, is_repeated)
    for step in steps:
        _keep_apart(instants, step)
    return instants, [face(int(walls[step])) for step in steps]


def order_taken(walls: Ints, counters: Floats | None) -> Ints | slice:
    """`counters` are the transmitter's own seconds, which no clock change touches."""
    is_newest_first = np.sum(walls[1:] < walls[:-1]) > np.sum(walls[1:] > walls[:-1])
    rows = slice(None, None, -1 if is_newest_first else 1)
    if counters is None:
        return rows
    transmitters = _transmitters(walls[rows] - counters[rows])
    order = np.lexsort((counters[rows], transmitters))
    return len(order) - 1 - order if is_newest_first else order


def _transmitters(skews: Floats) -> NDArray[np.int32]:
    """Within one transmitter's readings, clock and counter keep in step but for a clock change."""
    slips = np.abs(np.diff(skews, prepend=skews[0]).astype(np.float32))
    is_same = (slips <= DAY) & ((slips + MINUTE) % (HOUR / 2) <= 2 * MINUTE)
    return np.cumsum(~is_same, dtype=np.int32)


def _usual_interval(walls: Ints) -> float:
    gaps = np.diff(np.sort(walls[:_PART]).astype(np.float64))
    gaps = gaps[gaps >= MINUTE / 2]
    return float(np.median(gaps)) if len(gaps) else MINUTE


def _after_step_back(hour: Ints, walls: Ints) -> list[int]:
    """The second pass, where rows are in the order taken. Each device has its own run of rows."""
    runs = np.split(hour, np.flatnonzero(np.diff(hour) > 1) + 1)
    if len(runs) > _MOST_DEVICES:
        return []
    steps = [np.flatnonzero(np.diff(walls[run]) < 0) for run in runs]
    if any(len(back) > 1 for back in steps):
        return []
    passes = (run[back[0] + 1 :] for run, back in zip(runs, steps, strict=True) if len(back))
    return [index for second in passes for index in second.tolist()]


def _untangled(hour: Ints, walls: Ints, values: Floats, interval: float) -> list[int]:
    """The second pass, where rows are sorted by the clock's face: each pass is a smooth curve."""
    hour = hour[np.argsort(walls[hour], kind="stable")]
    before = np.flatnonzero((walls < walls[hour[0]]) & (walls > walls[hour[0]] - HOUR))
    last_first = values[before[np.argmax(walls[before])]] if len(before) else values[hour[0]]
    last_second, second = None, []
    for slot in np.split(hour, np.flatnonzero(np.diff(walls[hour]) >= interval / 2) + 1):
        costs = np.abs(values[slot] - last_first)
        if last_second is not None:
            costs -= np.abs(values[slot] - last_second)
        first = slot[np.argmin(costs)]
        others = slot[values[slot] != values[first]].tolist() or slot[slot != first].tolist()
        last_first, last_second = values[first], values[others[0]] if others else last_second
        second += others
    return second


def _unexplained_steps(instants: Ints, is_repeated: NDArray[np.bool_]) -> list[int]:
    """Where steady rows go back by hours: a journey, a clock set late, or the wrong zone."""
    gaps = np.diff(instants)
    is_step = (gaps <= -_STEP_BACK_SECONDS[0]) & (gaps >= -_STEP_BACK_SECONDS[1])
    found = np.flatnonzero(is_step & ~is_repeated[1:] & ~is_repeated[:-1])[:_MOST_STEPS]
    is_steady = (gaps > 0) & (gaps <= 20 * MINUTE)
    around = (np.delete(is_steady[max(0, at - 2) : at + 3], min(at, 2)) for at in found)
    return [int(at) for at, near in zip(found, around, strict=True) if len(near) > 2 and near.all()]


def _keep_apart(instants: Ints, step: int) -> None:
    """One second holds one reading, so a later one that falls on an earlier is put a second on."""
    earlier = instants[max(0, step - _READINGS_IN_LONGEST_STEP) : step + 1]
    later = instants[step + 1 : step + 1 + _READINGS_IN_LONGEST_STEP]
    later[np.isin(later, earlier)] += 1
