"""Which jobs go next: the most urgent, then patients in turn, and nobody past their share."""

from collections import Counter
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, bindparam, or_, select

from glycast.domain.jobs import QUEUES, Priority, Queue
from glycast.domain.time import now
from glycast.storage.jobs.jobs import jobs


class _Entry(NamedTuple):
    id: str
    priority: int
    patient_key: int
    destination: str | None


_in_queue: Select[*tuple[Any, ...]] = select(*(jobs.c[name] for name in _Entry._fields)).where(
    jobs.c.queue == bindparam("queue")
)
_under_way = _in_queue.where(jobs.c.leased, jobs.c.due_at > bindparam("now"))
# A retry keeps its place, since the order is by when a job was made and not by when it fell due.
# The sum keeps the planner to the index that gives this order, so a long queue is never sorted.
_due = (
    _in_queue.where(jobs.c.due_at.is_not(None), jobs.c.due_at + 0 <= bindparam("now"))
    .order_by(jobs.c.priority, jobs.c.turn, jobs.c.created_at)
    .limit(bindparam("limit"))
    .with_for_update(skip_locked=True)
)


class _Shares:
    """Counts the jobs under way for each patient and destination.

    A job counts only against those that are no more urgent, so tests never hold an alert back.
    """

    def __init__(self, queue: Queue) -> None:
        policy = QUEUES[queue]
        shares = {"patient_key": policy.patient_share, "destination": policy.destination_share}
        self.most = {column: share for column, share in shares.items() if share}
        self._used: Counter[tuple[str, object, int]] = Counter()

    def count(self, entry: _Entry) -> None:
        for column in self.most:
            if (holder := getattr(entry, column)) is not None:
                self._used.update((column, holder, p) for p in Priority if p >= entry.priority)

    def allow(self, entry: _Entry) -> bool:
        return all(
            self._used[column, getattr(entry, column), entry.priority] < most
            for column, most in self.most.items()
        )

    def conditions(self) -> list[ColumnElement[bool]]:
        """What `allow` says, for the database, so that one long line need not be read through."""
        full: dict[tuple[str, int], list[object]] = {}
        for (column, holder, priority), used in self._used.items():
            if used >= self.most[column]:
                full.setdefault((column, int(priority)), []).append(holder)
        return [
            or_(jobs.c.priority != priority, jobs.c[name].is_(None), jobs.c[name].not_in(holders))
            for (name, priority), holders in full.items()
        ]


def next_due(connection: Connection, queue: Queue, limit: int) -> list[str]:
    """The ids of the jobs to start now, locked until the transaction ends."""
    shares, asked = _Shares(queue), {"queue": queue, "now": now(), "limit": limit}
    if not shares.most:
        return list(connection.scalars(_due, asked))
    for row in connection.execute(_under_way, asked):
        shares.count(_Entry(*row))
    chosen: list[str] = []
    while room := limit - len(chosen):
        allowed = _due.where(jobs.c.id.not_in(chosen), *shares.conditions())
        entries = [_Entry(*row) for row in connection.execute(allowed, asked | {"limit": room})]
        for entry in filter(shares.allow, entries):
            shares.count(entry)
            chosen.append(entry.id)
        if len(entries) < room:
            break
    return chosen
