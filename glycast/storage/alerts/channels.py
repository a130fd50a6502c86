"""Where a user's notifications go."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Column, Connection, Table, Text, bindparam, delete, update

from glycast.domain.alerts import DEVICE_GONE
from glycast.domain.time import Instant
from glycast.storage.accounts import makers
from glycast.storage.engine.schema import Time, metadata, select_fields, user_column


@dataclass(frozen=True, slots=True)
class Channel:
    id: str
    user_key: int
    name: str
    service: str
    # It holds the service's secrets, and is never shown again.
    url: str
    created_at: Instant
    # Who answers for the address, so that one slow service cannot hold every sender.
    destination: str | None = None
    # Where the user reached Glycast when they added it: its messages link there by default.
    site: str | None = None
    delivered_at: Instant | None = None
    # Of the latest try.
    error: str | None = None
    made_by_key: int | None = None
    grant_id: str | None = None
    # A phone's or a browser's channel ends when this login is logged out, but not when it expires.
    login_id: str | None = None

    @property
    def is_gone(self) -> bool:
        return self.error == DEVICE_GONE

    @property
    def working(self) -> bool:
        return self.delivered_at is not None and self.error is None

    def site_under(self, public_url: str | None) -> str:
        """Where its messages link to. It is empty if that is not known."""
        return (public_url or self.site or "").rstrip("/")


channels = Table(
    "channels",
    metadata,
    Column("id", Text, primary_key=True),
    user_column("user_key", index=True),
    Column("name", Text, nullable=False),
    Column("service", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("delivered_at", Time),
    Column("error", Text),
    Column("destination", Text),
    Column("site", Text),
    Column("login_id", Text),
    *makers.maker_columns(),
)

_in_force = (
    select_fields(channels, Channel)
    .where(makers.in_force(channels.c.user_key))
    .order_by(channels.c.created_at, channels.c.id)
)
_of_users = _in_force.where(channels.c.user_key.in_(bindparam("keys", expanding=True)))
_with_id = _in_force.where(channels.c.id == bindparam("id"))


def insert(connection: Connection, channel: Channel) -> None:
    connection.execute(channels.insert(), {n: getattr(channel, n) for n in channel.__slots__})


def find(connection: Connection, channel_id: str) -> Channel | None:
    """None too once the share under which it was made has ended."""
    row = connection.execute(_with_id, {"id": channel_id}).first()
    return None if row is None else Channel(*row)


def of_users(connection: Connection, user_keys: Iterable[int]) -> list[Channel]:
    """Those that are in force, in the order of their users."""
    keys = list(user_keys)
    found = (Channel(*row) for row in connection.execute(_of_users, {"keys": keys}))
    return sorted(found, key=lambda channel: keys.index(channel.user_key))


def change(connection: Connection, channel_id: str, **values: Any) -> None:
    connection.execute(update(channels).filter_by(id=channel_id).values(values))


def remove(connection: Connection, user_key: int, **equal: str) -> None:
    connection.execute(delete(channels).filter_by(user_key=user_key, **equal))
