"""Alerts that have been raised."""

from collections.abc import Collection, Sequence
from dataclasses import asdict

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Double,
    Index,
    Integer,
    Table,
    Text,
    bindparam,
    or_,
    select,
    tuple_,
)

from glycast.domain.alerts import Alert, AlertKind
from glycast.domain.time import Instant
from glycast.storage.engine.schema import Time, choice, metadata, select_fields, upsert, user_column
from glycast.storage.engine.value_json import ValueJson

alerts = Table(
    "alerts",
    metadata,
    Column("id", Text, primary_key=True),
    user_column(),
    Column("kind", choice(AlertKind), nullable=False),
    Column("raised_at", Time, nullable=False),
    Column("reading_time", Time),
    Column("mg_dl", Double),
    Column("snoozed_until", Time, nullable=False),
    Column("times_sent", Integer, nullable=False),
    Column("escalate_at", Time, index=True),
    Column("escalated_at", Time),
    Column("acknowledged_at", Time),
    Column("acknowledged_by", Text),
    Column("ended_at", Time),
    Column("repeat_at", Time, index=True),
    # Until it has ended and will not be sent again.
    Column("active", Boolean, nullable=False),
    Column("sensors", ValueJson(tuple[str, ...]), nullable=False, server_default="[]"),
    Column("clock_fast_seconds", Integer, nullable=False, server_default="0"),
    Column("seen", Text),
    Column("cause", Time),
    Index(None, "patient_key", "active"),
    Index(None, "patient_key", "raised_at", "id"),
)

_select_alerts = select_fields(alerts, Alert)
_active = (
    _select_alerts.filter_by(active=True)
    .add_columns(alerts.c.patient_key)
    .where(alerts.c.patient_key.in_(bindparam("keys", expanding=True)))
)


def save(connection: Connection, patient_key: int, alert: Alert) -> None:
    values = asdict(alert) | {"active": alert.is_active}
    statement = upsert(connection, alerts).values(patient_key=patient_key, **values)
    connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_=values))


def find(connection: Connection, patient_key: int, alert_id: str) -> Alert | None:
    row = connection.execute(_select_alerts.filter_by(patient_key=patient_key, id=alert_id)).first()
    return None if row is None else Alert(*row)


def active(connection: Connection, patient_key: int) -> dict[AlertKind, Alert]:
    """At most one of each kind."""
    return active_of(connection, [patient_key])[patient_key]


def active_of(
    connection: Connection, patient_keys: Collection[int]
) -> dict[int, dict[AlertKind, Alert]]:
    found: dict[int, dict[AlertKind, Alert]] = {key: {} for key in patient_keys}
    for row in connection.execute(_active, {"keys": list(patient_keys)}):
        found[row.patient_key][row.kind] = Alert(*row[:-1])
    return found


def tests_of(
    connection: Connection, patient_keys: Collection[int], since: Instant
) -> dict[int, list[Alert]]:
    query = _select_alerts.filter_by(kind=AlertKind.TEST).add_columns(alerts.c.patient_key)
    query = query.where(alerts.c.patient_key.in_(patient_keys), alerts.c.raised_at >= since)
    found: dict[int, list[Alert]] = {key: [] for key in patient_keys}
    for row in connection.execute(query.order_by(alerts.c.raised_at, alerts.c.id)):
        found[row.patient_key].append(Alert(*row[:-1]))
    return found


def last_of_kind(
    connection: Connection, patient_key: int, kind: AlertKind, since: Instant
) -> Alert | None:
    query = _select_alerts.filter_by(patient_key=patient_key, kind=kind)
    query = query.where(alerts.c.raised_at >= since).order_by(alerts.c.raised_at.desc())
    row = connection.execute(query.limit(1)).first()
    return None if row is None else Alert(*row)


def page(
    connection: Connection,
    patient_key: int,
    first: tuple[Instant, str],
    end: Instant,
    limit: int | None = None,
) -> list[Alert]:
    order = (alerts.c.raised_at, alerts.c.id)
    query = _select_alerts.filter_by(patient_key=patient_key).order_by(*order).limit(limit)
    query = query.where(tuple_(*order) >= first, alerts.c.raised_at < end)
    return [Alert(*row) for row in connection.execute(query)]


def patients_with_any_due(connection: Connection, now: Instant) -> Sequence[int]:
    due = or_(alerts.c.repeat_at <= now, alerts.c.escalate_at <= now)
    return connection.scalars(select(alerts.c.patient_key).where(due)).all()
