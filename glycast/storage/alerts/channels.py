"""Where a user's notifications go."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Column, Connection, Table, Text, delete, update

from glycast.domain.time import Instant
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
)


def insert(connection: Connection, channel: Channel) -> None:
    connection.execute(channels.insert(), {n: getattr(channel, n) for n in channel.__slots__})


def find(connection: Connection, **equal: Any) -> list[Channel]:
    query = select_fields(channels, Channel).filter_by(**equal).order_by("created_at", "id")
    return [Channel(*row) for row in connection.execute(query)]


def change(connection: Connection, channel_id: str, **values: Any) -> None:
    connection.execute(update(channels).filter_by(id=channel_id).values(values))


def remove(connection: Connection, user_key: int, channel_id: str) -> None:
    connection.execute(delete(channels).filter_by(user_key=user_key, id=channel_id))
