"""Editing and deleting what Nightscout clients have stored."""

from itertools import islice
from typing import Any

import orjson
from sqlalchemy import Connection

from glycast.domain.errors import InvalidInputError, NotFoundError
from glycast.domain.ingest import WITHDRAWN, Source
from glycast.domain.nightscout import Access, Collection, Row, Written
from glycast.domain.users import Patient
from glycast.formats.nightscout.queries import Search
from glycast.formats.nightscout.times import OTHER_TIME_FIELDS, TIME_FIELDS
from glycast.services.nightscout import reading
from glycast.services.nightscout.revision import Revision
from glycast.services.nightscout.writing import is_reading, store
from glycast.services.timeline.ingest.readings import remove_readings
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.nightscout import nightscout_documents as documents
from glycast.storage.timeline import readings

_DELETED_AT_A_TIME = 5000


def edit(
    db: Database,
    patient: Patient,
    collection: Collection,
    name: str,
    sent: dict[str, Any],
    is_whole: bool,
) -> Written:
    """A whole document replaces the one of that name, or is created; a part is laid over it."""
    with db.write() as connection:
        users.lock(connection, patient.key)
        row = reading.named(connection, patient, collection, name)
        if row is None and not is_whole:
            raise NotFoundError("There is no such document.")
        old = orjson.loads(row[2]) if row else {"identifier": name}
        kept = {f: old[f] for f in ("_id", "identifier") if f in old}
        document = sent | kept if is_whole else _laid_over(collection, old, sent) | kept
        if row and is_reading(collection, old):
            if not _withdraw_readings(connection, patient, [row]):
                raise InvalidInputError("This reading came by another route; correct it there.")
            if document.get("isValid") is False:
                return Written(row[2])
        [written] = store(connection, patient, collection, [document], by_v3=True)
        if written.refusal:
            # Rolls back, so that a bad edit leaves the document as it was.
            raise InvalidInputError(written.refusal)
    return written._replace(is_new=row is None)


def _laid_over(collection: Collection, old: dict[str, Any], part: dict[str, Any]) -> dict[str, Any]:
    times = TIME_FIELDS.get(collection, OTHER_TIME_FIELDS)
    outdated = times if any(part.get(field) for field in times) else ()
    return {name: value for name, value in old.items() if name not in outdated} | part


def delete_named(db: Database, patient: Patient, collection: Collection, name: str) -> int:
    with db.write() as connection:
        users.lock(connection, patient.key)
        row = reading.named(connection, patient, collection, name)
        return _delete(connection, patient, collection, [row]) if row else 0


def delete_found(db: Database, access: Access, search: Search) -> int:
    """Only what came through the Nightscout routes is deleted."""
    if not search.filters:
        raise InvalidInputError("Name what to delete, by its id or with find[FIELD].")
    found, deleted = reading.found(db, access, search, with_echoes=True), 0
    while rows := list(islice(found, _DELETED_AT_A_TIME)):
        with db.write() as connection:
            users.lock(connection, access.patient.key)
            deleted += _delete(connection, access.patient, search.collection, rows)
    return deleted


def _delete(
    connection: Connection, patient: Patient, collection: Collection, rows: list[Row]
) -> int:
    parsed = [(row, orjson.loads(row[2])) for row in rows]
    ids = [document["_id"] for _, document in parsed if not is_reading(collection, document)]
    standing = [
        s for s in documents.among(connection, patient.key, collection, id=ids) if not s.deleted
    ]
    revision = Revision(connection, patient, collection)
    for stored in standing:
        revision.delete(stored)
    revision.finish()
    sensed = [row for row, document in parsed if is_reading(collection, document)]
    return len(standing) + _withdraw_readings(connection, patient, sensed)


def _withdraw_readings(connection: Connection, patient: Patient, rows: list[Row]) -> int:
    """Only those that came through the Nightscout routes."""
    ids = []
    for time_ms, _, text in rows:
        time = time_ms // 1000
        ids += [
            row.id
            for row in readings.stored_between(connection, patient.key, time, time + 1)
            if row.source is Source.NIGHTSCOUT and not row.deleted
            if row.document == text or row.corrected_from_mg_dl
        ]
    if ids:
        remove_readings(connection, patient, ids, sender=WITHDRAWN)
    return len(ids)
