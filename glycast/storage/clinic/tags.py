"""The words by which a team groups its patients, such as "pump start"."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Column, Connection, Table, Text, delete, select

from glycast.storage.clinic.audiences import audience_column, of_work_on
from glycast.storage.engine.schema import metadata, upsert, user_column
from glycast.storage.privacy.rules import rules

tags = Table(
    "tags",
    metadata,
    user_column(primary_key=True),
    audience_column(primary_key=True, index=True),
    Column("tag", Text, primary_key=True),
    info=rules(aged_by=None),
)


def add(connection: Connection, patient_key: int, clinician_key: int, tag: str) -> None:
    for audience in of_work_on(connection, patient_key, clinician_key):
        row = upsert(connection, tags).values(patient_key=patient_key, audience=audience, tag=tag)
        connection.execute(row.on_conflict_do_nothing())


def remove(connection: Connection, patient_key: int, audiences: Collection[str], tag: str) -> None:
    statement = delete(tags).filter_by(patient_key=patient_key, tag=tag)
    connection.execute(statement.where(tags.c.audience.in_(audiences)))


def by_patient(
    connection: Connection, audiences: Collection[str], patient_key: int | None = None
) -> dict[int, list[str]]:
    query = select(tags.c.patient_key, tags.c.tag).where(tags.c.audience.in_(audiences)).distinct()
    if patient_key is not None:
        query = query.filter_by(patient_key=patient_key)
    found = defaultdict(list)
    for key, tag in connection.execute(query.order_by(tags.c.tag)):
        found[key].append(tag)
    return found
