"""Which patients a clinician has marked as reviewed."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Column, Connection, Table, Text, delete, select

from glycast.domain.time import Instant
from glycast.storage.accounts.users import users
from glycast.storage.clinic.audiences import AUTHOR_NAME, audience_column, author_column, of_work_on
from glycast.storage.engine.schema import Time, metadata, upsert, user_column

reviews = Table(
    "reviews",
    metadata,
    user_column(primary_key=True),
    audience_column(primary_key=True, index=True),
    author_column(),
    Column("time", Time, nullable=False),
    # What the clinician saw: something new undoes the review.
    Column("flags", Text, nullable=False),
    Column("seen", Text, nullable=False, server_default=""),
)


class Review(NamedTuple):
    time: Instant
    by: str
    flags: list[str]
    # The serious events, as `serious_events.as_seen` writes them.
    seen: str


def store(connection: Connection, patient_key: int, clinician_key: int, review: Review) -> None:
    seen = {"clinician_key": clinician_key, "time": review.time, "flags": " ".join(review.flags)}
    seen["seen"] = review.seen
    for audience in of_work_on(connection, patient_key, clinician_key):
        keys = {"patient_key": patient_key, "audience": audience}
        statement = upsert(connection, reviews).values(keys | seen)
        connection.execute(statement.on_conflict_do_update(index_elements=list(keys), set_=seen))


def remove(connection: Connection, patient_key: int, audiences: Collection[str]) -> None:
    statement = delete(reviews).filter_by(patient_key=patient_key)
    connection.execute(statement.where(reviews.c.audience.in_(audiences)))


def newest_by_patient(
    connection: Connection, audiences: Collection[str], since: Instant
) -> dict[int, Review]:
    query = (
        select(reviews.c.patient_key, reviews.c.time, AUTHOR_NAME, *reviews.c["flags", "seen"])
        .outerjoin(users, users.c.key == reviews.c.clinician_key)
        .where(reviews.c.audience.in_(audiences), reviews.c.time > since)
        .order_by(reviews.c.time)
    )
    return {
        patient_key: Review(time, name, flags.split(), seen)
        for patient_key, time, name, flags, seen in connection.execute(query)
    }
