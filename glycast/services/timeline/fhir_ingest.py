"""Storing readings for a sender who must be told where each one went."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glycast.analysis.duplicates import CUT_SECONDS
from glycast.analysis.trace import Times
from glycast.domain.entries import Reading
from glycast.domain.ingest import ACCEPTED, DUPLICATE, Origin, Source, Unreadable
from glycast.domain.time import Instant
from glycast.domain.users import Patient
from glycast.services.timeline.ingest.readings import judge_readings
from glycast.storage.engine.database import Database
from glycast.storage.timeline import traces


class Receipt(NamedTuple):
    # Of the stored reading: a copy that came by another route may be stamped seconds apart.
    time: Instant
    is_new: bool


def store(
    db: Database, patient: Patient, items: Sequence[Reading | Unreadable]
) -> list[Receipt | Unreadable]:
    with db.write() as connection:
        verdicts = judge_readings(connection, patient, items, Origin(Source.FHIR))
    times = [item.time if isinstance(item, Reading) else 0 for item in items]
    copies = [time for time, verdict in zip(times, verdicts, strict=True) if verdict is DUPLICATE]
    stored = _stored_times(db, patient, copies)
    return [
        Unreadable(verdict.reason)
        if verdict.reason
        else Receipt(time if verdict is ACCEPTED else _nearest(stored, time), verdict is ACCEPTED)
        for time, verdict in zip(times, verdicts, strict=True)
    ]


def _stored_times(db: Database, patient: Patient, near: list[Instant]) -> Times:
    if not near:
        return np.empty(0, np.int64)
    with db.read() as connection:
        span = min(near) - CUT_SECONDS, max(near) + CUT_SECONDS + 1
        return traces.between(connection, patient.key, *span)[0]


def _nearest(times: Times, time: Instant) -> Instant:
    index = int(np.searchsorted(times, time))
    neighbours: list[Instant] = times[max(index - 1, 0) : index + 1].tolist()
    return min(neighbours, key=lambda other: abs(other - time), default=time)
