"""Clinics' teams, and the patients whom they have invited."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Column, Connection, ForeignKey, Select, Table, Text, delete, select

from glycast.domain.ids import new_id
from glycast.storage.accounts.users import users
from glycast.storage.engine.schema import metadata, upsert, user_column


@dataclass(frozen=True, slots=True)
class Team:
    id: str
    name: str
    members: list[str]


def team_column(**options: Any) -> Column[str]:
    return Column("team_id", ForeignKey("teams.id", ondelete="CASCADE"), **options)


teams = Table(
    "teams", metadata, Column("id", Text, primary_key=True), Column("name", Text, nullable=False)
)
team_members = Table(
    "team_members",
    metadata,
    user_column("user_key", primary_key=True),
    team_column(primary_key=True, index=True),
)
invitations = Table(
    "invitations",
    metadata,
    user_column(primary_key=True),
    team_column(primary_key=True, index=True),
)


def insert(connection: Connection, name: str) -> str:
    team_id = new_id()
    connection.execute(teams.insert().values(id=team_id, name=name))
    return team_id


def remove(connection: Connection, team_id: str) -> None:
    connection.execute(delete(teams).filter_by(id=team_id))


def find(connection: Connection, team_id: str) -> Team | None:
    found = _teams(connection, select(teams.c.id).filter_by(id=team_id))
    return found[0] if found else None


def every(connection: Connection) -> list[Team]:
    return _teams(connection, select(teams.c.id))


def add_member(connection: Connection, team_id: str, user_key: int) -> None:
    statement = upsert(connection, team_members).values(team_id=team_id, user_key=user_key)
    connection.execute(statement.on_conflict_do_nothing())


def remove_member(connection: Connection, team_id: str, user_key: int) -> None:
    connection.execute(delete(team_members).filter_by(team_id=team_id, user_key=user_key))


def teammate_keys(connection: Connection, user_key: int) -> list[int]:
    own_teams = select(team_members.c.team_id).filter_by(user_key=user_key).correlate(None)
    query = select(team_members.c.user_key).where(team_members.c.team_id.in_(own_teams))
    return list(connection.scalars(query))


def invite(connection: Connection, team_id: str, patient_key: int) -> None:
    statement = upsert(connection, invitations).values(team_id=team_id, patient_key=patient_key)
    connection.execute(statement.on_conflict_do_nothing())


def remove_invitation(connection: Connection, team_id: str, patient_key: int) -> None:
    connection.execute(delete(invitations).filter_by(team_id=team_id, patient_key=patient_key))


def inviting(connection: Connection, patient_key: int) -> list[Team]:
    return _teams(connection, select(invitations.c.team_id).filter_by(patient_key=patient_key))


def invited_emails(connection: Connection, team_id: str) -> list[str]:
    query = select(users.c.email).join(invitations).filter_by(team_id=team_id).order_by("email")
    return list(connection.scalars(query))


def _teams(connection: Connection, ids: Select[str]) -> list[Team]:
    query = select(teams, users.c.email).select_from(teams.join(team_members).join(users))
    found: dict[str, Team] = {}
    for team_id, name, email in connection.execute(
        query.where(teams.c.id.in_(ids.correlate(None))).order_by(teams.c.name, users.c.email)
    ):
        found.setdefault(team_id, Team(team_id, name, [])).members.append(email)
    return list(found.values())
