"""Taking in what comes with a log beside its words."""

import hashlib
import threading
from typing import NamedTuple

from sqlalchemy import Connection

from glycast.domain.errors import InvalidInputError, NotFoundError, TooLargeError
from glycast.domain.users import Patient
from glycast.formats.packets.barcodes import typed_in
from glycast.storage.engine.database import Database
from glycast.storage.meal_logs import logs
from glycast.storage.meal_logs.logs import Log
from glycast.storage.packets import log_packets

# A photo can take 150 MB while it is decoded, so they take turns.
_decoding = threading.Lock()


class Photo(NamedTuple):
    # Of the file as it was sent, by which a second sending is known.
    digest: str
    jpeg: bytes | None
    refusal: str | None = None


def taken_in(sent: bytes, has_words: bool) -> Photo:
    """Its location data is never stored. A bad photo is refused only if no words would be lost."""
    from glycast.formats.packets import photos

    digest = hashlib.sha256(sent).hexdigest()
    try:
        with _decoding:
            return Photo(digest, photos.cleaned(sent))
    except (InvalidInputError, TooLargeError) as refusal:
        if not has_words:
            raise type(refusal)(f"photo: {refusal}") from None
        return Photo(digest, None, str(refusal))


def needs_reading(said: str | bytes, photo: Photo | None) -> bool:
    return photo is not None or (isinstance(said, str) and bool(typed_in(said).codes))


def attach(connection: Connection, patient_key: int, log: Log, photo: Photo | None) -> None:
    jpeg, refusal = (photo.jpeg, photo.refusal) if photo else (None, None)
    log_packets.add(connection, patient_key, log.id, log.time, jpeg, refusal)
    logs.change(connection, log.id, has_photo=jpeg is not None)


def photo_of(db: Database, patient: Patient, log_id: str) -> bytes:
    with db.read() as connection:
        is_own = logs.find(connection, patient.key, id=log_id) is not None
        if is_own and (jpeg := log_packets.photo(connection, log_id)):
            return jpeg
    raise NotFoundError("There is no such photo.")


def plate_of(connection: Connection, log_id: str) -> bytes | None:
    """The log's photo as a JPEG, if it is of something other than a packet."""
    scans = log_packets.scans(connection, log_id)
    return log_packets.photo(connection, log_id) if scans and scans.has_other_photo else None


def delete_photo(db: Database, patient: Patient, log_id: str) -> None:
    with db.write() as connection:
        if logs.find(connection, patient.key, id=log_id):
            log_packets.change(connection, log_id, photo=None)
            logs.change(connection, log_id, has_photo=False)
