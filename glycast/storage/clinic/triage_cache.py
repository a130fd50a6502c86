"""Each patient's last two weeks, worked out ahead for triage.

The transaction that changes a patient's readings deletes their row. Figures are written only into
a row that was claimed before the readings were read, so a row that has figures is true.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Column, Connection, Table, Text, bindparam, delete, select, update

from glycast.domain.time import Instant
from glycast.domain.users import Patient, Role, User
from glycast.storage.accounts.users import select_users, users
from glycast.storage.engine.schema import Time, metadata, upsert, user_column

_KEYS_PER_QUERY = 10_000

weeks = Table(
    "weeks",
    metadata,
    user_column(primary_key=True),
    Column("claim", Text, nullable=False),
    # The weeks are the patient's local days, so they move at midnight and with the zone.
    Column("timezone", Text),
    Column("valid_from", Time),
    Column("valid_until", Time),
    # A line of JSON for each day that it is valid on. A migration that comes with a change to
    # its shape must empty the table.
    Column("figures", Text),
)

_is_current = (
    (weeks.c.patient_key == users.c.key)
    & (weeks.c.timezone == users.c.timezone)
    & (weeks.c.valid_from <= bindparam("now"))
    & (weeks.c.valid_until > bindparam("until"))
)
_current = (
    select(weeks.c.patient_key, weeks.c.figures)
    .join(users, _is_current)
    .where(weeks.c.patient_key.in_(bindparam("keys", expanding=True)))
)
_lacking = (
    select(users.c.key)
    .outerjoin(weeks, _is_current)
    .where(users.c.role == Role.PATIENT, weeks.c.patient_key.is_(None))
    .order_by(users.c.key)
    .limit(bindparam("limit"))
)
_forget = delete(weeks).where(weeks.c.patient_key == bindparam("patient_key"))
_fill = update(weeks).where(
    weeks.c.patient_key == bindparam("of_patient"), weeks.c.claim == bindparam("under_claim")
)


class StoredWeeks(NamedTuple):
    of_patient: int
    timezone: str
    valid_from: Instant
    valid_until: Instant
    figures: str


def forget(connection: Connection, patient_key: int) -> None:
    """Call it, with `users.lock` held, in every transaction that changes a patient's readings."""
    connection.execute(_forget, {"patient_key": patient_key})


def current(connection: Connection, patient_keys: Sequence[int], now: Instant) -> dict[int, str]:
    found: dict[int, str] = {}
    for start in range(0, len(patient_keys), _KEYS_PER_QUERY):
        among = patient_keys[start : start + _KEYS_PER_QUERY]
        found.update(connection.execute(_current, {"keys": among, "now": now, "until": now}).all())
    return found


def patients_without(connection: Connection, now: Instant, until: Instant, limit: int) -> list[int]:
    """Those whose figures do not hold for all of that time."""
    return list(connection.scalars(_lacking, {"now": now, "until": until, "limit": limit}))


def claim(connection: Connection, patient_keys: Sequence[int], token: str) -> list[Patient]:
    """Passes over those who have been erased, or whose upload is under way."""
    query = select_users.where(users.c.key.in_(patient_keys))
    locked = connection.execute(query.with_for_update(key_share=True, skip_locked=True))
    if patients := [User(*row) for row in locked]:
        statement = upsert(connection, weeks).on_conflict_do_update(
            index_elements=["patient_key"], set_={"claim": token}
        )
        connection.execute(statement, [{"patient_key": p.key, "claim": token} for p in patients])
    return patients


def fill(connection: Connection, rows: Sequence[StoredWeeks], token: str) -> None:
    """Figures for a patient whose readings have changed since the claim are dropped."""
    connection.execute(_fill, [row._asdict() | {"under_claim": token} for row in rows])
