"""What came with a log beside its words: a photo, and the packets that were found."""

from sqlalchemy import Column, Connection, ForeignKey, LargeBinary, Table, Text, select, update

from glycast.domain.packets import Scans
from glycast.domain.time import Instant
from glycast.storage.engine.schema import Time, metadata, user_column
from glycast.storage.engine.value_json import ValueJson
from glycast.storage.privacy.rules import rules

log_packets = Table(
    "log_packets",
    metadata,
    Column("log_id", ForeignKey("logs.id", ondelete="CASCADE"), primary_key=True),
    user_column(index=True),
    Column("time", Time, nullable=False),
    # A JPEG of the pixels alone.
    Column("photo", LargeBinary),
    # Why the photo that was sent could not be kept.
    Column("refusal", Text),
    # Null until the photo and the barcodes have been read.
    Column("scans", ValueJson(Scans)),
    info=rules(aged_by="time"),
)


def add(
    connection: Connection,
    patient_key: int,
    log_id: str,
    time: Instant,
    photo: bytes | None,
    refusal: str | None,
) -> None:
    row = {"patient_key": patient_key, "log_id": log_id, "time": time}
    connection.execute(log_packets.insert(), {**row, "photo": photo, "refusal": refusal})


def photo(connection: Connection, log_id: str) -> bytes | None:
    return connection.execute(select(log_packets.c.photo).filter_by(log_id=log_id)).scalar()


def refusal(connection: Connection, log_id: str) -> str | None:
    return connection.execute(select(log_packets.c.refusal).filter_by(log_id=log_id)).scalar()


def scans(connection: Connection, log_id: str) -> Scans | None:
    return connection.execute(select(log_packets.c.scans).filter_by(log_id=log_id)).scalar()


def has_any(connection: Connection, log_id: str) -> bool:
    return connection.scalar(select(log_packets.c.log_id).filter_by(log_id=log_id)) is not None


def change(connection: Connection, log_id: str, **values: object) -> None:
    connection.execute(update(log_packets).filter_by(log_id=log_id).values(values))
