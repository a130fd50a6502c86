"""Storing what Nightscout clients send."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from glycast.domain.ingest import ACCEPTED, Origin, Source, Unreadable, Upload, Verdict
from glycast.domain.nightscout import Collection, Refusal, Written
from glycast.domain.users import Patient
from glycast.formats.nightscout.documents import refused
from glycast.formats.nightscout.entries import as_upload, entry_type
from glycast.services.nightscout.arrivals import Arrival, arrival
from glycast.services.nightscout.revision import Revision
from glycast.services.timeline.ingest.readings import judge_readings
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.nightscout import refused_uploads
from glycast.storage.timeline.change_sequence import now_ms

UPLOADED = Origin(Source.NIGHTSCOUT)
# Each holds the write lock for about a tenth of a second.
_READINGS_PER_SLICE, _DOCUMENTS_PER_SLICE = 12_000, 1500


def is_reading(collection: Collection, item: Any) -> bool:
    return (
        collection is Collection.ENTRIES
        and type(item) is dict
        and (item.get("type") == "sgv" or entry_type(item) == "sgv")
    )


def uploads_of(items: Sequence[dict[str, Any]]) -> list[Upload | Unreadable]:
    uploads: list[Upload | Unreadable] = []
    for item in items:
        try:
            uploads.append(as_upload(item))
        except ValueError as error:
            uploads.append(Unreadable(str(error)))
    return uploads


def outcomes(
    items: Sequence[dict[str, Any]],
    uploads: Sequence[Upload | Unreadable],
    verdicts: Sequence[Verdict],
) -> tuple[list[Written], list[Refusal]]:
    written, refusals = [], []
    for item, upload, verdict in zip(items, uploads, verdicts, strict=True):
        if isinstance(upload, Upload) and not verdict.reason:
            written.append(Written(upload.document, verdict is ACCEPTED))
        else:
            answer, refusal = refused(Collection.ENTRIES, item, verdict.reason)
            written.append(answer)
            refusals.append(refusal)
    return written, refusals


def keep_refusals(db: Database, patient: Patient, refusals: Sequence[Refusal]) -> None:
    with db.write() as connection:
        refused_uploads.keep(connection, patient.key, refusals)


def add(
    db: Database, patient: Patient, collection: Collection, items: list[Any], by_v3: bool = False
) -> list[Written]:
    """In slices, between which live readings go in. An app sends a failed batch again."""
    written: list[Written] = []
    size = _READINGS_PER_SLICE if collection is Collection.ENTRIES else _DOCUMENTS_PER_SLICE
    for start in range(0, len(items), size):
        with db.write() as connection:
            written += store(
                connection, patient, collection, items[start : start + size], "", by_v3
            )
    return written


def store(
    connection: Connection,
    patient: Patient,
    collection: Collection,
    items: Sequence[Any],
    copied_from: str = "",
    by_v3: bool = False,
) -> list[Written]:
    """One answer for each item, in their order. `copied_from` is the address of another site."""
    users.lock(connection, patient.key)
    are_readings = [is_reading(collection, item) for item in items]
    readings = [item for item, is_one in zip(items, are_readings, strict=True) if is_one]
    others = [item for item, is_one in zip(items, are_readings, strict=True) if not is_one]
    uploads = uploads_of(readings)
    verdicts = judge_readings(connection, patient, uploads, UPLOADED._replace(sender=copied_from))
    of_readings, refusals = outcomes(readings, uploads, verdicts)
    refused_uploads.keep(connection, patient.key, refusals)
    revision = Revision(connection, patient, collection, bool(copied_from), by_v3)
    of_others = _store_documents(connection, patient, collection, others, revision)
    answers = {True: iter(of_readings), False: iter(of_others)}
    return [next(answers[is_one]) for is_one in are_readings]


def _store_documents(
    connection: Connection,
    patient: Patient,
    collection: Collection,
    items: list[Any],
    revision: Revision,
) -> list[Written]:
    arrivals: list[Arrival] = []
    refusals: dict[int, tuple[Written, Refusal]] = {}
    arrived_ms = now_ms()
    for index, item in enumerate(items):
        try:
            arrivals.append(arrival(collection, item, arrived_ms, patient.unit))
        except ValueError as error:
            refusals[index] = refused(collection, item, str(error))
    stored = iter(revision.store(arrivals, arrived_ms))
    revision.finish()
    refused_uploads.keep(connection, patient.key, [refusal for _, refusal in refusals.values()])
    return [refusals[i][0] if i in refusals else next(stored) for i in range(len(items))]
