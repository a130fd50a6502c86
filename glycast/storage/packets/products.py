"""What is known of each barcode that a patient has scanned.

Each patient has their own, since the list says what they eat and must go when they are erased.
"""

from typing import NamedTuple

from sqlalchemy import Column, Connection, Table, Text, select

from glycast.domain.packets import Scan
from glycast.domain.time import Instant, now
from glycast.storage.engine.schema import Time, metadata, upsert, user_column
from glycast.storage.engine.value_json import ValueJson
from glycast.storage.privacy.rules import rules

products = Table(
    "products",
    metadata,
    user_column(primary_key=True),
    Column("barcode", Text, primary_key=True),
    Column("learned_at", Time, nullable=False),
    Column("scan", ValueJson(Scan), nullable=False),
    info=rules(aged_by="learned_at"),
)


class Known(NamedTuple):
    scan: Scan
    learned_at: Instant


def find(connection: Connection, patient_key: int, barcode: str) -> Known | None:
    query = select(products.c.scan, products.c.learned_at)
    row = connection.execute(query.filter_by(patient_key=patient_key, barcode=barcode)).first()
    return None if row is None else Known(*row)


def put(connection: Connection, patient_key: int, scan: Scan) -> None:
    values = {"scan": scan, "learned_at": now()}
    new = upsert(connection, products).values(
        patient_key=patient_key, barcode=scan.barcode, **values
    )
    connection.execute(new.on_conflict_do_update(index_elements=products.primary_key, set_=values))
