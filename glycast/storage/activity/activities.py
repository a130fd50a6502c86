"""Recognised activities: spans that never overlap."""

from collections.abc import Sequence

from sqlalchemy import Column, Connection, Table, bindparam, delete, func, select

from glycast.domain.motion import Activity, ActivitySpan
from glycast.domain.time import Instant
from glycast.storage.engine.schema import Time, choice, metadata, user_column

activities = Table(
    "activities",
    metadata,
    user_column(primary_key=True),
    Column("start", Time, primary_key=True, autoincrement=False),
    Column("end", Time, nullable=False),
    Column("label", choice(Activity), nullable=False),
)


_own, _earlier = activities.c, activities.alias().c
_of, _from, _to = (bindparam(name, type_=Time) for name in ("of", "since", "until"))
# Only the last span to begin by then can reach past it, so the key bounds the search.
_first = select(func.coalesce(func.max(_earlier.start), _from)).where(
    _earlier.patient_key == _of, _earlier.start <= _from
)
_in_reach = (_own.start >= _first.scalar_subquery()) & (_own.start < _to)
_overlaps = (_own.patient_key == _of) & _in_reach & (_own.end > _from)
_overlapping = (
    select(*_own[ActivitySpan._fields]).where(_overlaps).order_by("start").limit(bindparam("most"))
)


def overlapping(
    connection: Connection, patient_key: int, start: Instant, end: Instant, limit: int | None = None
) -> list[ActivitySpan]:
    """Oldest first, and whole: the first may begin before `start`."""
    span = {"of": patient_key, "since": start, "until": end, "most": limit or 2**31 - 1}
    return list(map(ActivitySpan._make, connection.execute(_overlapping, span).all()))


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
    around = {"of": patient_key, "since": start - 1, "until": end + 1}
    connection.execute(delete(activities).where(_overlaps), around)
    if joined := _joined([*before, *spans, *after]):
        rows = [{"patient_key": patient_key, **span._asdict()} for span in joined]
        connection.execute(activities.insert(), rows)


def _joined(spans: Sequence[ActivitySpan]) -> list[ActivitySpan]:
    joined: list[ActivitySpan] = []
    for span in spans:
        if joined and (joined[-1].end, joined[-1].label) == (span.start, span.label):
            span = span._replace(start=joined.pop().start)
        joined.append(span)
    return joined
