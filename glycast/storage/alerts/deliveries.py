"""What became of each alert on each channel."""

from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Column, Connection, ForeignKey, Table, Text, update

from glycast.domain.time import Instant
from glycast.storage.engine.schema import Time, metadata, select_fields, upsert, user_column


@dataclass(frozen=True, slots=True)
class Delivery:
    alert_id: str
    channel_id: str
    patient_key: int
    # The secret in the message's link, which acknowledges this one alert.
    token: str
    # Of the latest sending: an alert may be sent many times.
    job_id: str
    queued_at: Instant
    # When it last arrived, and why the latest try failed.
    delivered_at: Instant | None = None
    error: str | None = None


deliveries = Table(
    "alert_deliveries",
    metadata,
    Column("alert_id", ForeignKey("alerts.id", ondelete="CASCADE"), primary_key=True),
    Column(
        "channel_id", ForeignKey("channels.id", ondelete="CASCADE"), primary_key=True, index=True
    ),
    user_column(index=True),
    Column("token", Text, nullable=False, unique=True),
    Column("job_id", Text, nullable=False),
    Column("queued_at", Time, nullable=False),
    Column("delivered_at", Time),
    Column("error", Text),
)


def put(connection: Connection, delivery: Delivery) -> None:
    """A later sending keeps the link of the first, and the time at which that arrived."""
    again = {"job_id": delivery.job_id, "queued_at": delivery.queued_at}
    key = ["alert_id", "channel_id"]
    statement = upsert(connection, deliveries).values(asdict(delivery))
    connection.execute(statement.on_conflict_do_update(index_elements=key, set_=again))


def find(connection: Connection, **equal: Any) -> list[Delivery]:
    query = select_fields(deliveries, Delivery).filter_by(**equal)
    return [Delivery(*row) for row in connection.execute(query)]


def change(connection: Connection, alert_id: str, channel_id: str, **values: Any) -> None:
    statement = update(deliveries).filter_by(alert_id=alert_id, channel_id=channel_id)
    connection.execute(statement.values(values))
