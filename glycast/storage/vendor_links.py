"""Patients' accounts at Dexcom Share or LibreLinkUp, from which readings are pulled."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    Column,
    Connection,
    Integer,
    Select,
    Table,
    Text,
    bindparam,
    delete,
    or_,
    select,
    update,
)

from glycast.domain.ids import new_id
from glycast.domain.time import DAY, Instant, now
from glycast.domain.vendors import Trouble, Vendor
from glycast.storage.accounts import makers
from glycast.storage.accounts.makers import Maker
from glycast.storage.accounts.users import users
from glycast.storage.engine.schema import Time, choice, metadata, user_column
from glycast.storage.privacy.rules import rules


@dataclass(frozen=True, slots=True)
class Link:
    id: str
    vendor: Vendor
    name: str
    created_at: Instant
    pulled_at: Instant | None
    newest_at: Instant | None
    due_at: Instant | None
    trouble: Trouble | None
    in_force: bool


@dataclass(frozen=True, slots=True)
class DueLink:
    id: str
    vendor: Vendor
    patient_key: int
    credentials: str
    newest_at: Instant | None
    swept_at: Instant | None
    failures: int
    trouble: Trouble | None
    patient_id: str


vendor_links = Table(
    "vendor_links",
    metadata,
    Column("id", Text, primary_key=True),
    user_column(index=True),
    Column("vendor", choice(Vendor), nullable=False),
    Column("name", Text, nullable=False),
    Column("created_at", Time, nullable=False),
    # Encrypted with a key that the database does not hold. Null once the link has stopped.
    Column("credentials", Text),
    # When it is next pulled; null once it has stopped. A worker that takes it moves this on.
    Column("due_at", Time, index=True),
    Column("pulled_at", Time),
    # When all that the vendor holds was last asked for.
    Column("swept_at", Time),
    Column("newest_at", Time),
    # In a row.
    Column("failures", Integer, nullable=False),
    Column("trouble", choice(Trouble)),
    *makers.maker_columns(outlasts_grant=True),
    info=rules(aged_by=None, secrets=("credentials",)),
)

_column = vendor_links.c
_in_force = makers.in_force(_column.patient_key)
# No wait is longer than a day, so the second kind was set by a clock that has been put back since.
_is_due = (
    or_(_column.due_at <= bindparam("at"), _column.due_at > bindparam("at", type_=Time) + 2 * DAY),
    _in_force,
)
_vendors_due = select(_column.vendor).where(*_is_due).distinct()
_due: Select[*tuple[Any, ...]] = (
    select(*_column[tuple(DueLink.__slots__[:-1])], users.c.id)
    .join(users, users.c.key == _column.patient_key)
    .where(_column.vendor == bindparam("of_vendor"), *_is_due)
    .order_by(_column.due_at)
    .limit(bindparam("limit"))
    .with_for_update(of=vendor_links, skip_locked=True)
)
_of_patient: Select[*tuple[Any, ...]] = (
    select(*_column[tuple(Link.__slots__[:-1])], _in_force)
    .where(_column.patient_key == bindparam("patient"))
    .order_by(_column.vendor)
)
_settle = update(vendor_links).where(
    _column.id == bindparam("link_id"), _column.credentials == bindparam("taken_with"), _in_force
)


def put(
    connection: Connection,
    patient_key: int,
    vendor: Vendor,
    name: str,
    credentials: str,
    maker: Maker,
) -> None:
    """In place of the patient's earlier link to that vendor, whose id it keeps. It is due now."""
    of = {"patient_key": patient_key, "vendor": vendor}
    earlier = connection.scalar(delete(vendor_links).filter_by(**of).returning(_column.id))
    row = {"id": earlier or new_id(), "name": name, "credentials": credentials, "failures": 0}
    times = {"created_at": now(), "due_at": now()}
    connection.execute(vendor_links.insert(), {**of, **row, **times, **maker._asdict()})


def of_patient(connection: Connection, patient_key: int) -> list[Link]:
    return [Link(*row) for row in connection.execute(_of_patient, {"patient": patient_key})]


def remove(connection: Connection, patient_key: int, link_id: str) -> None:
    connection.execute(delete(vendor_links).filter_by(patient_key=patient_key, id=link_id))


def forget_logins_of(connection: Connection, maker_key: int) -> None:
    stopped = {"credentials": None, "due_at": None, "trouble": Trouble.WITHDRAWN}
    connection.execute(update(vendor_links).filter_by(made_by_key=maker_key).values(stopped))


def vendors_due(connection: Connection, at: Instant) -> list[Vendor]:
    return list(connection.scalars(_vendors_due, {"at": at}))


def take_due(
    connection: Connection, vendor: Vendor, at: Instant, lease_seconds: int, limit: int
) -> list[DueLink]:
    """Those that have waited longest. No other worker takes them until the lease is over."""
    wanted = {"of_vendor": vendor, "at": at, "limit": limit}
    links = [DueLink(*row) for row in connection.execute(_due, wanted)]
    taken = update(vendor_links).where(_column.id.in_([link.id for link in links]))
    connection.execute(taken.values(due_at=at + lease_seconds))
    return links


def settle(connection: Connection, link: DueLink, state: dict[str, Any]) -> bool:
    """False if the link is no longer as it was when it was taken."""
    taken = {"link_id": link.id, "taken_with": link.credentials}
    return connection.execute(_settle, state | taken).rowcount > 0
