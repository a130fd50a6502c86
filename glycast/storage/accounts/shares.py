"""Patients' grants, each to one account or one team."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    delete,
    or_,
    select,
)

from glycast.domain.ids import new_id
from glycast.domain.sharing import Scope
from glycast.domain.time import Instant, now
from glycast.domain.users import Patient, Role, User
from glycast.storage.accounts.teams import team_column, team_members, teams
from glycast.storage.accounts.users import select_users, users
from glycast.storage.engine.schema import Time, choice, metadata, upsert, user_column


@dataclass(frozen=True, slots=True)
class Terms:
    scope: Scope = Scope.ALL
    ends_at: Instant | None = None
    # Whether alerts that go unacknowledged are passed on to the reader.
    alerts: bool = False


@dataclass(frozen=True, slots=True)
class Share:
    id: str
    email: str | None
    role: Role | None
    team_id: str | None
    team_name: str | None
    scope: Scope
    ends_at: Instant | None
    alerts: bool
    created_at: Instant


shares = Table(
    "shares",
    metadata,
    Column("id", Text, primary_key=True),
    user_column(),
    Column("reader_key", ForeignKey("users.key", ondelete="CASCADE"), index=True),
    team_column(index=True),
    Column("scope", choice(Scope), nullable=False),
    Column("ends_at", Time),
    Column("alerts", Boolean, nullable=False),
    Column("created_at", Time, nullable=False),
    UniqueConstraint("patient_key", "reader_key"),
    UniqueConstraint("patient_key", "team_id"),
)

_in_force = or_(shares.c.ends_at.is_(None), shares.c.ends_at > bindparam("now"))
_teams_of_reader = select(team_members.c.team_id).filter_by(user_key=bindparam("reader"))
_grants = (
    select_users.add_columns(shares.c.scope)
    .join(shares, shares.c.patient_key == users.c.key)
    .where(or_(shares.c.reader_key == bindparam("reader"), shares.c.team_id.in_(_teams_of_reader)))
    .where(_in_force)
)
_grants_by_one = _grants.where(users.c.id == bindparam("patient_id"))


def put(connection: Connection, patient_key: int, terms: Terms, **reader: Any) -> str:
    """`reader` is a `reader_key` or a `team_id`. Granting again replaces the terms."""
    values = {name: getattr(terms, name) for name in terms.__slots__}
    statement = upsert(connection, shares).values(
        id=new_id(), patient_key=patient_key, created_at=now(), **reader, **values
    )
    statement = statement.on_conflict_do_update(
        index_elements=["patient_key", *reader], set_=values
    )
    return str(connection.scalar(statement.returning(shares.c.id)))


def of_patient(connection: Connection, patient_key: int) -> list[Share]:
    terms = (shares.c.scope, shares.c.ends_at, shares.c.alerts, shares.c.created_at)
    query = (
        select(shares.c.id, users.c.email, users.c.role, teams.c.id, teams.c.name, *terms)
        .select_from(shares.outerjoin(users, users.c.key == shares.c.reader_key).outerjoin(teams))
        .where(shares.c.patient_key == patient_key, _in_force)
        .order_by(shares.c.created_at, shares.c.id)
    )
    return [Share(*row) for row in connection.execute(query, {"now": now()})]


def remove(connection: Connection, patient_key: int, share_id: str) -> None:
    connection.execute(delete(shares).filter_by(patient_key=patient_key, id=share_id))


def granted_to(
    connection: Connection, reader_key: int, patient_id: str | None = None
) -> dict[Patient, Scope]:
    """The widest scope in force, directly or through a team."""
    wanted = {"reader": reader_key, "now": now(), "patient_id": patient_id}
    widest: dict[Patient, Scope] = {}
    for *fields, scope in connection.execute(_grants_by_one if patient_id else _grants, wanted):
        patient = User(*fields)
        if patient not in widest or scope.includes(widest[patient]):
            widest[patient] = scope
    return widest


def follower_keys(connection: Connection, patient_key: int) -> list[int]:
    query = select(shares.c.reader_key).filter_by(patient_key=patient_key, alerts=True)
    return list(connection.scalars(query.where(_in_force), {"now": now()}))
