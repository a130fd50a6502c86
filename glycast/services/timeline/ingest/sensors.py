"""Keeping each reading's sensor, and the choice of the one that is followed, up to date."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from glycast.analysis.followed_sensor import followed, without_strays
from glycast.analysis.sensor_lanes import NO_LANE, lanes_of
from glycast.domain.ingest import Source
from glycast.domain.sensors import MOST_SENSORS_AT_ONCE
from glycast.domain.time import MINUTE, Instant
from glycast.services.timeline.ingest.batches import spans
from glycast.storage.timeline import readings
from glycast.storage.timeline.readings import StoredReading

# A change can alter the readings this near to it, and those are judged by the ones beyond.
_REACH_SECONDS = 20 * MINUTE
CONTEXT_SECONDS = 2 * _REACH_SECONDS
# Added to an imported device's number, so that it ranks after every live one.
_IMPORTED = 2**32


class NewReadings(NamedTuple):
    times: Sequence[Instant] = ()
    mg_dl: Sequence[float] = ()
    devices: Sequence[int] = ()
    is_imported: bool = False
    # The devices whose sender has said that each is one sensor.
    single: Container[int] = ()


def arrange(
    connection: Connection,
    patient_key: int,
    span: tuple[Instant, Instant],
    stored: Sequence[StoredReading],
    new: NewReadings,
) -> tuple[list[int], list[bool]]:
    """Gives each new reading's lane and whether it is followed, and revises the stored ones.

    `stored` holds the readings that stand within `CONTEXT_SECONDS` of the span that changed.
    """
    times = np.array([*(row.time for row in stored), *new.times], np.int64)
    mg_dl = np.array([*(row.mg_dl for row in stored), *new.mg_dl], np.float64)
    lanes = np.array([row.lane for row in stored] + [NO_LANE] * len(new.times), np.int64)
    old_devices = (row.device + _IMPORTED * (row.source is Source.IMPORT) for row in stored)
    devices = np.array([*old_devices, *new.devices], np.int64)
    devices[len(stored) :] += _IMPORTED * new.is_imported
    order = np.lexsort((times, devices))
    edges = (np.flatnonzero(devices[order[1:]] != devices[order[:-1]]) + 1).tolist()
    for first, last in zip([0, *edges], [*edges, len(order)], strict=True):
        own = order[first:last]
        if not (lanes[own] == NO_LANE).any():
            continue
        if devices[own[0]] in new.single:
            lanes[own] = 0
        else:
            lanes[own] = lanes_of(times[own], mg_dl[own], lanes[own], devices[own[0]] < _IMPORTED)
    all_lanes = lanes.tolist()
    ranks, is_live = devices * MOST_SENSORS_AT_ONCE + lanes, devices < _IMPORTED
    ranks[is_live] = without_strays(times[is_live], ranks[is_live])
    all_followed = followed(times, ranks).tolist()
    start, end = span[0] - _REACH_SECONDS, span[1] + _REACH_SECONDS
    revised = [
        (row.id, {"lane": lane, "followed": is_followed})
        for row, lane, is_followed in zip(stored, all_lanes, all_followed, strict=False)
        if (row.lane != lane or row.followed != is_followed) and start <= row.time <= end
    ]
    readings.change(connection, patient_key, revised)
    return all_lanes[len(stored) :], all_followed[len(stored) :]


def rearrange(connection: Connection, patient_key: int, times: Iterable[Instant]) -> None:
    """For after the readings at these times have been corrected or removed."""
    ordered = sorted(times)
    for part in spans(ordered, CONTEXT_SECONDS):
        span = ordered[part.start], ordered[part.stop - 1]
        stored = around(connection, patient_key, span)
        arrange(connection, patient_key, span, [r for r in stored if not r.deleted], NewReadings())


def around(
    connection: Connection, patient_key: int, span: tuple[Instant, Instant]
) -> list[StoredReading]:
    start, end = span[0] - CONTEXT_SECONDS, span[1] + CONTEXT_SECONDS + 1
    return readings.stored_between(connection, patient_key, start, end)
