"""How far an unfinished copy from a Nightscout site has got."""

from sqlalchemy import BigInteger, Column, Connection, Table, Text, delete, select

from glycast.domain.nightscout import Collection
from glycast.storage.engine.schema import choice, metadata, upsert, user_column

nightscout_copies = Table(
    "nightscout_copies",
    metadata,
    user_column(primary_key=True),
    Column("site", Text, primary_key=True),
    Column("collection", choice(Collection), primary_key=True),
    # Everything from this time on has been copied.
    Column("before_ms", BigInteger, nullable=False),
)


def positions(connection: Connection, patient_key: int, site: str) -> dict[Collection, int]:
    query = select(nightscout_copies.c.collection, nightscout_copies.c.before_ms)
    return dict(connection.execute(query.filter_by(patient_key=patient_key, site=site)).all())


def advance(
    connection: Connection, patient_key: int, site: str, collection: Collection, before_ms: int
) -> None:
    key, position = (
        {"patient_key": patient_key, "site": site, "collection": collection},
        {"before_ms": before_ms},
    )
    statement = upsert(connection, nightscout_copies).values(key | position)
    connection.execute(statement.on_conflict_do_update(index_elements=[*key], set_=position))


def forget(connection: Connection, patient_key: int, site: str) -> None:
    connection.execute(delete(nightscout_copies).filter_by(patient_key=patient_key, site=site))
