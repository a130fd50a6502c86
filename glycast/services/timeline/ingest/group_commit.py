"""Storing the readings of several requests with one commit."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from glycast.domain.ingest import Origin, Unreadable, Verdict
from glycast.domain.users import Patient
from glycast.services.timeline.ingest.known_readings import SentReading
from glycast.services.timeline.ingest.readings import judge_readings
from glycast.storage.engine.database import Database


class Batch(NamedTuple):
    patient: Patient
    origin: Origin
    items: Sequence[SentReading | Unreadable]


def add_together(db: Database, batches: Sequence[Batch]) -> list[list[Verdict]]:
    alike: defaultdict[tuple[int, Origin], list[Batch]] = defaultdict(list)
    for batch in batches:
        alike[batch.patient.key, batch.origin].append(batch)
    verdicts = {}
    with db.write() as connection:
        for key, group in alike.items():
            items = [item for batch in group for item in batch.items]
            verdicts[key] = iter(judge_readings(connection, group[0].patient, items, key[1]))
    return [list(islice(verdicts[b.patient.key, b.origin], len(b.items))) for b in batches]
