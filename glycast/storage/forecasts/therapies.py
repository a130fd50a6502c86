"""A patient's insulin settings, and the therapy that was last estimated from them."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Boolean, Column, Connection, Integer, Table, Text, bindparam, select, update

from glycast.domain.insulin import THERAPIES_IN_MEMORY, InsulinSettings, Therapy
from glycast.domain.time import Instant
from glycast.storage.accounts.users import users
from glycast.storage.engine.schema import Time, metadata, upsert, user_column
from glycast.storage.engine.value_json import ValueJson
from glycast.storage.privacy.rules import rules

therapies = Table(
    "therapies",
    metadata,
    user_column(primary_key=True),
    Column("settings", ValueJson(InsulinSettings)),
    # As JSON, or null when it must be estimated again.
    Column("therapy", Text),
    Column("history_end", Time),
    Column("is_nightly", Boolean, nullable=False, server_default="0"),
    # Counts changes to what a therapy rests on, so that one estimated meanwhile is not kept.
    Column("changes", Integer, nullable=False, server_default="0"),
    info=rules(aged_by=None),
)

_column = therapies.c
_therapy_json = TypeAdapter(Therapy)
_parsed = lru_cache(THERAPIES_IN_MEMORY)(_therapy_json.validate_json)
_of_patients = (
    select(
        *users.c["key", "timezone", "model_version", "model_sha256"],
        *_column["therapy", "history_end", "is_nightly", "changes"],
    )
    .outerjoin_from(users, therapies)
    .where(users.c.key.in_(bindparam("keys", expanding=True)))
)
_FORGOTTEN = {"therapy": None, "changes": _column.changes + 1}


class Subject(NamedTuple):
    """All that a forecast needs to know of a patient, besides their history."""

    key: int
    timezone: str
    model_version: int | None
    model_sha256: str | None
    therapy_json: str | None
    # These are None until a therapy or a setting is stored.
    history_end: Instant | None
    is_nightly: bool | None
    changes: int | None

    @property
    def therapy(self) -> Therapy | None:
        return _parsed(self.therapy_json) if self.therapy_json else None


def subjects(connection: Connection, patient_keys: Collection[int]) -> dict[int, Subject]:
    """Those who have been erased are left out."""
    rows = connection.execute(_of_patients, {"keys": list(patient_keys)}).all()
    return {row[0]: Subject(*row) for row in rows}


def keep(
    connection: Connection, seen: Subject, therapy: Therapy, history_end: Instant, is_nightly: bool
) -> None:
    """Does nothing if what it rests on has changed since `seen` was read."""
    text = _therapy_json.dump_json(therapy, exclude_defaults=True).decode()
    values = {"therapy": text, "history_end": history_end, "is_nightly": is_nightly}
    statement = upsert(connection, therapies).values(patient_key=seen.key, **values)
    unchanged = _column.changes == (seen.changes or 0)
    if not is_nightly:
        unchanged &= _column.is_nightly == bool(seen.is_nightly)
    connection.execute(
        statement.on_conflict_do_update(
            index_elements=["patient_key"], set_=values, where=unchanged
        )
    )


def settings_of(connection: Connection, patient_key: int) -> InsulinSettings:
    query = select(_column.settings).filter_by(patient_key=patient_key)
    return connection.scalar(query) or InsulinSettings()


def forget(connection: Connection, patient_key: int, **new: Any) -> None:
    """Call it in the transaction that changes a loop's profile. `settings` may be given too."""
    statement = upsert(connection, therapies).values(patient_key=patient_key, changes=1, **new)
    connection.execute(
        statement.on_conflict_do_update(index_elements=["patient_key"], set_=_FORGOTTEN | new)
    )


def forget_if_later_than(connection: Connection, patient_key: int, time: Instant) -> None:
    rests_on_it = (_column.patient_key == patient_key) & (_column.history_end > time)
    connection.execute(update(therapies).where(rests_on_it).values(_FORGOTTEN))
