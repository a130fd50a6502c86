"""For each patient: their alert rules, what their sensors last said, and a count of changes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Connection,
    Table,
    bindparam,
    literal,
    select,
    update,
)

from glycast.domain.alerts import DEFAULT_RULES, Rules, SensorState
from glycast.domain.time import Instant
from glycast.storage.accounts.users import users
from glycast.storage.engine.schema import Time, metadata, upsert, user_column
from glycast.storage.engine.value_json import ValueJson


@dataclass(slots=True)
class AlertState:
    rules: Rules
    sensors: dict[str, SensorState] = field(default_factory=dict)
    # When next to look whether silence is an alert. Imported history never sets it.
    silence_due_at: Instant | None = None
    # When the patient was last sent word of a wrong clock.
    clock_named_at: Instant | None = None
    # When next to look at the loop and the pump. None while no rule asks for that.
    devices_due_at: Instant | None = None


watches = Table(
    "watches",
    metadata,
    user_column(primary_key=True, autoincrement=False),
    Column("rules", JSON(none_as_null=True)),
    Column("silence_due_at", Time, index=True),
    # Goes up whenever an open stream has something to look at.
    Column("changes", BigInteger, nullable=False),
    Column("sensors", ValueJson(dict[str, SensorState])),
    Column("clock_named_at", Time),
    Column("devices_due_at", Time, index=True),
)

_rules_json = TypeAdapter(Rules)
_of_patients = watches.c.patient_key.in_(bindparam("keys", expanding=True))
_states = select(watches).where(_of_patients)
# Always in one order, so that two batches cannot each wait for the other.
_locked_states = _states.order_by(watches.c.patient_key).with_for_update(key_share=True)
_rules = select(watches.c.patient_key, watches.c.rules).where(_of_patients)
_changes = select(watches.c.patient_key, watches.c.changes).where(_of_patients)
_count_changes = update(watches).values(changes=watches.c.changes + 1)
_count_change = _count_changes.where(watches.c.patient_key == bindparam("key"))
_count_each_change = _count_changes.where(_of_patients)


def get(connection: Connection, patient_key: int) -> AlertState:
    row = connection.execute(_states, {"keys": [patient_key]}).first()
    return _to_state(row) if row else AlertState(DEFAULT_RULES)


def lock(connection: Connection, patient_keys: Collection[int]) -> dict[int, AlertState]:
    """Whatever changes a patient's alerts holds this lock. Erased patients are left out."""
    asked = {"keys": list(patient_keys)}
    rows = connection.execute(_locked_states, asked).all()
    if len(rows) < len(patient_keys):
        _add_missing(connection, patient_keys)
        rows = connection.execute(_locked_states, asked).all()
    return {row.patient_key: _to_state(row) for row in rows}


def save_all(connection: Connection, states: Mapping[int, AlertState]) -> None:
    """Stores all but the rules, of patients who are locked, and counts a change for each."""
    names = ("sensors", "silence_due_at", "clock_named_at", "devices_due_at")
    rows = [{"key": key} | {n: getattr(state, n) for n in names} for key, state in states.items()]
    if rows:
        connection.execute(_count_change, rows)


def rules(connection: Connection, patient_key: int) -> Rules:
    return rules_of(connection, [patient_key])[patient_key]


def rules_of(connection: Connection, patient_keys: Collection[int]) -> dict[int, Rules]:
    rows = connection.execute(_rules, {"keys": list(patient_keys)})
    stored = {row.patient_key: row.rules for row in rows}
    return {key: _to_rules(stored.get(key)) for key in patient_keys}


def set_rules(connection: Connection, patient_key: int, new: Rules) -> None:
    note_change(connection, patient_key, rules=_rules_json.dump_python(new, mode="json"))


def note_change(connection: Connection, patient_key: int, **values: Any) -> None:
    if not connection.execute(_count_change, {"key": patient_key, **values}).rowcount:
        _add_missing(connection, [patient_key])
        connection.execute(_count_change, {"key": patient_key, **values})


def note_changes(connection: Connection, patient_keys: Collection[int]) -> None:
    """For patients who are locked."""
    if patient_keys:
        connection.execute(_count_each_change, {"keys": list(patient_keys)})


def changes(connection: Connection, patient_keys: Collection[int]) -> dict[int, int]:
    rows = connection.execute(_changes, {"keys": list(patient_keys)})
    return {row.patient_key: row.changes for row in rows}


def patients_gone_silent(connection: Connection, now: Instant) -> Sequence[int]:
    query = select(watches.c.patient_key).where(watches.c.silence_due_at <= now)
    return connection.scalars(query).all()


def patients_with_devices_due(connection: Connection, now: Instant, limit: int) -> Sequence[int]:
    query = select(watches.c.patient_key).where(watches.c.devices_due_at <= now)
    return connection.scalars(query.order_by(watches.c.devices_due_at).limit(limit)).all()


def _add_missing(connection: Connection, patient_keys: Collection[int]) -> None:
    fresh = (
        select(users.c.key, literal(0)).where(users.c.key.in_(patient_keys)).order_by(users.c.key)
    )
    statement = upsert(connection, watches).from_select(["patient_key", "changes"], fresh)
    connection.execute(statement.on_conflict_do_nothing())


def _to_state(row: Any) -> AlertState:
    times = (row.silence_due_at, row.clock_named_at, row.devices_due_at)
    return AlertState(_to_rules(row.rules), row.sensors or {}, *times)


def _to_rules(stored: Any) -> Rules:
    """A kind that is newer than the stored rules has its default."""
    return DEFAULT_RULES | _rules_json.validate_python(stored) if stored else DEFAULT_RULES
