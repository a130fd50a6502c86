"""Removing an account and every mention of it."""

from sqlalchemy import Column, Connection, Integer, Table, Text, delete, select, update

from glycast.domain.ids import new_id
from glycast.domain.time import Instant, now
from glycast.domain.users import User
from glycast.storage import vendor_links
from glycast.storage.accounts import audit, users
from glycast.storage.alerts.alerts import alerts
from glycast.storage.engine.catalogue import all_metadata
from glycast.storage.engine.schema import Time, metadata
from glycast.storage.privacy import patient_rows
from glycast.storage.timeline.readings import readings

# In place of the email, where other patients keep the fact that this person did something.
ERASED_PREFIX = "erased-"
# With these gone, nobody reaches the account and nothing more is added to it or sent from it.
_WAYS_IN = ["credentials", "uploaders", "vendor_links", "channels", "shares", "invitations"]
_WAYS_IN += ["team_members", "team_offers", "jobs"]

# Erasures that are not finished. Each stands until the database's files are clear of it.
scrubs = Table(
    "scrubs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("requested_at", Time, nullable=False),
    # The account, for as long as it has rows left to delete.
    Column("erased_key", Integer),
)


def rename(connection: Connection, email: str, new_email: str) -> None:
    """In other patients' records, which name people by email."""
    audit.rename(connection, email, new_email)
    acknowledged = update(alerts).filter_by(acknowledged_by=email)
    connection.execute(acknowledged.values(acknowledged_by=new_email))


def close_account(connection: Connection, user: User) -> None:
    """From this commit on the account is out of everyone's reach, and its email is free."""
    rename(connection, user.email, f"{ERASED_PREFIX}{user.key}")
    forget_audience(connection, user.id)
    vendor_links.forget_logins_of(connection, user.key)
    tables = all_metadata().tables
    for table in (tables[name] for name in _WAYS_IN):
        connection.execute(delete(table).where(patient_rows.belongs_to(table, user.key)))
    nameless = {"email": f"{user.id}@{users.ERASED_DOMAIN}", "name": None, "password_hash": None}
    users.change(connection, user.key, **nameless, disabled_at=now(), new_data_since=None)
    request = {"id": new_id(), "requested_at": now(), "erased_key": user.key}
    connection.execute(scrubs.insert(), request)


def remove_closed(connection: Connection, user_key: int) -> None:
    _remove(connection, user_key)
    connection.execute(update(scrubs).filter_by(erased_key=user_key).values(erased_key=None))


def remove_unused(connection: Connection, user: User) -> None:
    """An invitation that nobody took up."""
    _remove(connection, user.key)


def _remove(connection: Connection, user_key: int) -> None:
    """Whatever rows it still has go by cascade, but for readings, which have no foreign key."""
    # The account goes first: that waits for any upload which holds its lock, and stops the next.
    connection.execute(delete(users.users).filter_by(key=user_key))
    connection.execute(delete(readings).filter_by(patient_key=user_key))


def forget_audience(connection: Connection, audience: str) -> None:
    """What clinicians wrote for a team, or for themselves alone."""
    for table in all_metadata().tables.values():
        if "audience" in table.c:
            connection.execute(delete(table).filter_by(audience=audience))


def closed_keys(connection: Connection, before: Instant) -> list[int]:
    query = select(scrubs.c.erased_key).where(scrubs.c.requested_at < before)
    return list(connection.scalars(query.where(scrubs.c.erased_key.is_not(None))))


def awaiting_scrub(connection: Connection, before: Instant) -> list[str]:
    query = select(scrubs.c.id).where(scrubs.c.requested_at < before)
    return list(connection.scalars(query.where(scrubs.c.erased_key.is_(None))))


def mark_scrubbed(connection: Connection, request_ids: list[str]) -> None:
    connection.execute(delete(scrubs).where(scrubs.c.id.in_(request_ids)))
