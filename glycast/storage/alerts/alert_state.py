"""For each patient: their alert rules, when silence becomes an alert, and a count of changes."""

from collections.abc import Collection, Sequence
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import JSON, BigInteger, Column, Connection, Table, bindparam, select, update

from glycast.domain.alerts import DEFAULT_RULES, Rules
from glycast.domain.time import Instant
from glycast.storage.engine.schema import Time, metadata, upsert, user_column

watches = Table(
    "watches",
    metadata,
    user_column(primary_key=True, autoincrement=False),
    Column("rules", JSON(none_as_null=True)),
    # Set by live readings only, so that imported history raises no alarm.
    Column("silence_due_at", Time, index=True),
    # Goes up whenever an open stream has something to look at.
    Column("changes", BigInteger, nullable=False),
)

_rules_json = TypeAdapter(Rules)
_of_patient = watches.c.patient_key == bindparam("key")
_rules = select(watches.c.rules).where(_of_patient)
_count_change = update(watches).where(_of_patient).values(changes=watches.c.changes + 1)


def rules(connection: Connection, patient_key: int) -> Rules:
    stored = connection.scalar(_rules, {"key": patient_key})
    return DEFAULT_RULES | _rules_json.validate_python(stored) if stored else DEFAULT_RULES


def set_rules(connection: Connection, patient_key: int, new: Rules) -> None:
    note_change(connection, patient_key, rules=_rules_json.dump_python(new, mode="json"))


def note_change(connection: Connection, patient_key: int, **values: Any) -> None:
    if not connection.execute(_count_change, {"key": patient_key, **values}).rowcount:
        first = upsert(connection, watches).values(patient_key=patient_key, changes=0)
        connection.execute(first.on_conflict_do_nothing())
        note_change(connection, patient_key, **values)


def changes(connection: Connection, patient_keys: Collection[int]) -> dict[int, int]:
    query = select(watches.c.patient_key, watches.c.changes)
    rows = connection.execute(query.where(watches.c.patient_key.in_(patient_keys)))
    return {row.patient_key: row.changes for row in rows}


def silence_due_at(connection: Connection, patient_key: int) -> Instant | None:
    query = select(watches.c.silence_due_at).filter_by(patient_key=patient_key)
    due_at: Instant | None = connection.scalar(query)
    return due_at


def patients_gone_silent(connection: Connection, now: Instant) -> Sequence[int]:
    query = select(watches.c.patient_key).where(watches.c.silence_due_at <= now)
    return connection.scalars(query).all()
