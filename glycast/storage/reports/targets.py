"""A patient's own targets, and the targets that a clinician has proposed to them."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

from sqlalchemy import Column, Connection, Integer, Table, Text, delete, func, select

from glycast.domain.targets import Proposal, TargetChoice, TargetValues
from glycast.domain.users import TargetGroup
from glycast.storage.accounts.users import users
from glycast.storage.engine.schema import Time, choice, metadata, user_column
from glycast.storage.privacy.rules import rules

_KEYS_PER_QUERY = 10_000
_VALUES = tuple(field.name for field in fields(TargetValues))


def _value_columns() -> list[Column[Any]]:
    return [Column(name, Integer) for name in _VALUES]


# A row counts only while the patient's `targets` is `own`.
own_targets = Table(
    "own_targets",
    metadata,
    user_column(primary_key=True),
    *_value_columns(),
    info=rules(aged_by=None),
)
target_proposals = Table(
    "target_proposals",
    metadata,
    user_column(primary_key=True),
    user_column("clinician_key", primary_key=True, index=True),
    Column("id", Text, nullable=False),
    Column("time", Time, nullable=False),
    Column("targets", choice(TargetGroup), nullable=False),
    *_value_columns(),
    Column("reason", Text),
    info=rules(aged_by="time"),
)


def own(connection: Connection, patient_keys: Sequence[int]) -> dict[int, TargetValues]:
    found = {}
    for start in range(0, len(patient_keys), _KEYS_PER_QUERY):
        among = own_targets.c.patient_key.in_(patient_keys[start : start + _KEYS_PER_QUERY])
        for key, *values in connection.execute(select(own_targets).where(among)):
            found[key] = TargetValues(*values)
    return found


def replace_own(connection: Connection, patient_key: int, values: TargetValues | None) -> None:
    connection.execute(delete(own_targets).filter_by(patient_key=patient_key))
    if values:
        connection.execute(own_targets.insert().values(patient_key=patient_key, **asdict(values)))


def proposals(connection: Connection, patient_key: int) -> list[Proposal]:
    """Newest first."""
    stored = target_proposals.c
    query = (
        select(*stored["id", "time", "clinician_key"], func.coalesce(users.c.name, users.c.email))
        .add_columns(*stored["reason", "targets", *_VALUES])
        .join(users, users.c.key == stored.clinician_key)
        .where(stored.patient_key == patient_key)
        .order_by(stored.time.desc(), stored.id)
    )
    found = []
    for id_, time, by_key, by, reason, group, *values in connection.execute(query):
        own_values = TargetValues(*values) if group is TargetGroup.OWN else None
        found.append(Proposal(id_, time, by_key, by, TargetChoice(group, own_values), reason))
    return found


def propose(connection: Connection, patient_key: int, proposal: Proposal) -> None:
    """It takes the place of that clinician's earlier one."""
    keys = {"patient_key": patient_key, "clinician_key": proposal.by_key}
    connection.execute(delete(target_proposals).filter_by(**keys))
    row = {"id": proposal.id, "time": proposal.time, "reason": proposal.reason}
    row["targets"] = proposal.choice.group
    values = asdict(proposal.choice.own) if proposal.choice.own else {}
    connection.execute(target_proposals.insert().values(**keys, **row, **values))


def remove_proposal(connection: Connection, patient_key: int, proposal_id: str) -> None:
    connection.execute(delete(target_proposals).filter_by(patient_key=patient_key, id=proposal_id))
