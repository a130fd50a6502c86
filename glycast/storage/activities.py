"""Recognised activities: spans that never overlap."""

from collections.abc import Sequence

from sqlalchemy import Column, ColumnElement, Connection, Table, delete, func, select

from glycast.domain.motion import Activity, ActivitySpan
from glycast.domain.time import Instant
from glycast.storage.schema import Time, choice, metadata, user_column

activities = Table(
    "activities",
    metadata,
    user_column(primary_key=True),
    Column("start", Time, primary_key=True, autoincrement=False),
    Column("end", Time, nullable=False),
    Column("label", choice(Activity), nullable=False),
)


def overlapping(
    connection: Connection, patient_key: int, start: Instant, end: Instant, limit: int | None = None
) -> list[ActivitySpan]:
    """Oldest first, and whole: the first may begin before `start`."""
    query = select(*(activities.c[name] for name in ActivitySpan._fields))
    query = query.where(_overlaps(patient_key, start, end)).order_by("start").limit(limit)
    return [ActivitySpan(*row) for row in connection.execute(query)]


def replace(
    connection: Connection,
    patient_key: int,
    start: Instant,
    end: Instant,
    spans: Sequence[ActivitySpan] = (),
) -> None:
    """From `start` to `end`, only `spans` are left. Call it with the patient locked."""
    touching = overlapping(connection, patient_key, start - 1, end + 1)
    before = [span._replace(end=start) for span in touching if span.start < start]
    after = [span._replace(start=end) for span in touching if span.end > end]
    connection.execute(delete(activities).where(_overlaps(patient_key, start - 1, end + 1)))
    if joined := _joined([*before, *spans, *after]):
        rows = [{"patient_key": patient_key, **span._asdict()} for span in joined]
        connection.execute(activities.insert(), rows)


def _overlaps(patient_key: int, start: Instant, end: Instant) -> ColumnElement[bool]:
    # Only the last span to begin by `start` can reach past it, so the key bounds the search.
    earlier = activities.alias().c
    first = select(func.coalesce(func.max(earlier.start), start)).where(
        earlier.patient_key == patient_key, earlier.start <= start
    )
    own = activities.c
    in_reach = own.start.between(first.scalar_subquery(), end - 1)
    return (own.patient_key == patient_key) & in_reach & (own.end > start)


def _joined(spans: Sequence[ActivitySpan]) -> list[ActivitySpan]:
    joined: list[ActivitySpan] = []
    for span in spans:
        if joined and (joined[-1].end, joined[-1].label) == (span.start, span.label):
            span = span._replace(start=joined.pop().start)
        joined.append(span)
    return joined
