"""Which patients a clinician has marked as reviewed."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Column, Connection, Table, Text, delete, func, select

from glycast.domain.time import Instant
from glycast.storage.accounts.users import users
from glycast.storage.engine.schema import Time, metadata, upsert, user_column

reviews = Table(
    "reviews",
    metadata,
    user_column(primary_key=True),
    user_column("clinician_key", primary_key=True, index=True),
    Column("time", Time, nullable=False),
    # What the clinician saw: something new undoes the review.
    Column("flags", Text, nullable=False),
    Column("last_very_low", Time),
)


class Review(NamedTuple):
    time: Instant
    by: str
    flags: list[str]
    last_very_low: Instant | None


def store(connection: Connection, patient_key: int, clinician_key: int, review: Review) -> None:
    keys = {"patient_key": patient_key, "clinician_key": clinician_key}
    seen = {"time": review.time, "flags": " ".join(review.flags)}
    seen["last_very_low"] = review.last_very_low
    statement = upsert(connection, reviews).values(keys | seen)
    connection.execute(statement.on_conflict_do_update(index_elements=list(keys), set_=seen))


def remove(connection: Connection, patient_key: int, clinician_keys: Collection[int]) -> None:
    statement = delete(reviews).filter_by(patient_key=patient_key)
    connection.execute(statement.where(reviews.c.clinician_key.in_(clinician_keys)))


def newest_by_patient(
    connection: Connection, clinician_keys: Collection[int], since: Instant
) -> dict[int, Review]:
    by = func.coalesce(users.c.name, users.c.email)
    query = (
        select(reviews.c.patient_key, reviews.c.time, by, reviews.c.flags, reviews.c.last_very_low)
        .join(users, users.c.key == reviews.c.clinician_key)
        .where(reviews.c.clinician_key.in_(clinician_keys), reviews.c.time > since)
        .order_by(reviews.c.time)
    )
    return {
        patient_key: Review(time, name, flags.split(), last_very_low)
        for patient_key, time, name, flags, last_very_low in connection.execute(query)
    }
