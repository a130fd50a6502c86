"""Credentials for the Nightscout routes. They are apart, so that no other route can find them."""

from dataclasses import asdict

from sqlalchemy import Boolean, Column, Connection, Table, Text, bindparam, delete, update

from glycast.domain.nightscout import Access, Uploader
from glycast.domain.time import Instant, now
from glycast.domain.users import User
from glycast.storage.accounts import makers
from glycast.storage.accounts.makers import Maker
from glycast.storage.accounts.users import select_users
from glycast.storage.engine.prepared import Prepared
from glycast.storage.engine.schema import Time, metadata, select_fields, user_column
from glycast.storage.privacy.rules import rules

uploaders = Table(
    "uploaders",
    metadata,
    Column("id", Text, primary_key=True),
    user_column(index=True),
    Column("name", Text, nullable=False),
    Column("read_only", Boolean, nullable=False),
    Column("share_treatments", Boolean, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("last_seen_at", Time),
    Column("digest", Text, nullable=False, unique=True),
    # It fixes a JWT's expiry, and opens nothing by itself.
    Column("signing_secret", Text, nullable=False),
    *makers.maker_columns(outlasts_grant=True),
    info=rules(aged_by=None, secrets=["digest", "signing_secret"]),
)

_select_uploaders = select_fields(uploaders, Uploader)
_in_force = makers.in_force(uploaders.c.patient_key)
_USER_WIDTH = len(select_users.selected_columns)
_holder = Prepared(
    select_users.add_columns(*_select_uploaders.selected_columns, uploaders.c.signing_secret)
    .join(uploaders)
    .where(uploaders.c.digest == bindparam("digest"), _in_force)
)


def insert(
    connection: Connection,
    patient_key: int,
    uploader: Uploader,
    digest: str,
    signing_secret: str,
    maker: Maker,
) -> None:
    secrets = {"digest": digest, "signing_secret": signing_secret}
    connection.execute(
        uploaders.insert(),
        {**asdict(uploader), **secrets, **maker._asdict(), "patient_key": patient_key},
    )


def holder(connection: Connection, digest: str) -> tuple[Access, str] | None:
    """With the signing secret."""
    for row in _holder.run(connection, digest=digest, now=now()):
        return Access(User(*row[:_USER_WIDTH]), Uploader(*row[_USER_WIDTH:-1])), row[-1]
    return None


def of_patient(connection: Connection, patient_key: int) -> list[Uploader]:
    """Those in force."""
    query = _select_uploaders.filter_by(patient_key=patient_key).where(_in_force)
    query = query.order_by("created_at", "id")
    return [Uploader(*row) for row in connection.execute(query)]


def change(connection: Connection, patient_key: int, uploader: Uploader) -> None:
    statement = update(uploaders).filter_by(patient_key=patient_key, id=uploader.id)
    connection.execute(statement.values(asdict(uploader)))


def note_seen(
    connection: Connection, uploader_id: str, time: Instant
) -> list[tuple[int, int | None]]:
    """Gives the keys of its patient and its maker, unless it has just been revoked."""
    statement = update(uploaders).filter_by(id=uploader_id).values(last_seen_at=time)
    rows = connection.execute(statement.returning(*uploaders.c["patient_key", "made_by_key"]))
    return [(row.patient_key, row.made_by_key) for row in rows]


def remove(connection: Connection, patient_key: int, uploader_id: str) -> bool:
    statement = delete(uploaders).filter_by(patient_key=patient_key, id=uploader_id)
    return connection.execute(statement).rowcount > 0
