"""Who else has looked at a patient's data, or changed it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import (
    Column,
    Connection,
    Integer,
    Table,
    Text,
    bindparam,
    exists,
    text,
    tuple_,
    update,
)

from glycast.domain.time import MINUTE, Instant, now
from glycast.domain.users import Role, User
from glycast.storage.engine.schema import Time, choice, metadata, select_fields, user_column

# A page that refreshes itself would bury everything else, so repeats are counted in one row.
_SLOT_SECONDS = 10 * MINUTE


@dataclass(frozen=True, slots=True)
class Access:
    slot: Instant
    email: str
    action: str
    role: Role
    first_at: Instant
    last_at: Instant
    times: int

    @property
    def position(self) -> tuple[Instant, str]:
        return self.slot, f"{self.email} {self.action}"


audit = Table(
    "audit",
    metadata,
    user_column(primary_key=True),
    Column("slot", Time, primary_key=True),
    # Not a key: the record must outlast the reader's account.
    Column("email", Text, primary_key=True),
    Column("action", Text, primary_key=True),
    Column("role", choice(Role), nullable=False),
    Column("first_at", Time, nullable=False),
    Column("last_at", Time, nullable=False),
    Column("times", Integer, nullable=False),
    sqlite_with_rowid=False,
)


# Built once, as it runs before every look by someone else. The order rules out a deadlock.
_record = text("""
    INSERT INTO audit (patient_key, slot, email, action, role, first_at, last_at, times)
    SELECT key, :slot, :email, :action, :role, :time, :time, 1
    FROM users WHERE key IN :keys ORDER BY key
    ON CONFLICT (patient_key, slot, email, action)
    DO UPDATE SET last_at = excluded.last_at, times = audit.times + 1
    """).bindparams(bindparam("keys", expanding=True), bindparam("time", type_=Time))


def record(connection: Connection, by: User, action: str, patient_keys: Sequence[int]) -> None:
    time = now()
    who = {"email": by.email, "role": by.role.value, "action": action, "keys": patient_keys}
    connection.execute(_record, who | {"slot": time - time % _SLOT_SECONDS, "time": time})


def page(
    connection: Connection, patient_key: int, first: tuple[Instant, str], end: Instant, limit: int
) -> list[Access]:
    time, (email, _, action) = first[0], first[1].partition(" ")
    order = (audit.c.slot, audit.c.email, audit.c.action)
    query = select_fields(audit, Access).filter_by(patient_key=patient_key).order_by(*order)
    query = query.where(tuple_(*order) >= (time - time % _SLOT_SECONDS, email, action))
    query = query.where(audit.c.last_at >= time, audit.c.first_at < end).limit(limit)
    return [Access(*row) for row in connection.execute(query)]


def rename(connection: Connection, email: str, new_email: str) -> None:
    """So that the log goes on naming the same person, and their erasure finds every entry."""
    same = audit.alias()
    is_taken = exists().where(
        *(same.c[name] == audit.c[name] for name in ("patient_key", "slot", "action")),
        same.c.email == new_email,
    )
    connection.execute(
        update(audit).filter_by(email=email).where(~is_taken).values(email=new_email)
    )
