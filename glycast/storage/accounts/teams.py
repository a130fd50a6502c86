"""Clinics' teams, and the colleagues and patients whom they have invited."""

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


def _people_of_teams(name: str, person: str) -> Table:
    return Table(
        name,
        metadata,
        user_column(person, primary_key=True),
        team_column(primary_key=True, index=True),
    )


teams = Table(
    "teams", metadata, Column("id", Text, primary_key=True), Column("name", Text, nullable=False)
)
team_members = _people_of_teams("team_members", "user_key")
# Colleagues who were asked to join. They are apart from the members, so no query can admit them.
team_offers = _people_of_teams("team_offers", "user_key")
# Patients who were asked to share.
invitations = _people_of_teams("invitations", "patient_key")


def insert(connection: Connection, name: str) -> str:
    team_id = new_id()
    connection.execute(teams.insert().values(id=team_id, name=name))
    return team_id


def remove(connection: Connection, team_id: str) -> None:
    connection.execute(delete(teams).filter_by(id=team_id))


def lock(connection: Connection, team_id: str) -> None:
    """So that two members who leave at once cannot each count on the other to stay."""
    connection.execute(select(teams.c.id).filter_by(id=team_id).with_for_update(key_share=True))


def find(connection: Connection, team_id: str) -> Team | None:
    found = _teams(connection, select(teams.c.id).filter_by(id=team_id))
    return found[0] if found else None


def every(connection: Connection) -> list[Team]:
    return _teams(connection, select(teams.c.id))


def add_to(connection: Connection, people: Table, team_id: str, user_key: int) -> None:
    """`people` is `team_members`, `team_offers` or `invitations`, here and below."""
    statement = upsert(connection, people).values({people.c[0]: user_key, "team_id": team_id})
    connection.execute(statement.on_conflict_do_nothing())


def remove_from(connection: Connection, people: Table, team_id: str, user_key: int) -> bool:
    statement = delete(people).where(people.c[0] == user_key, people.c.team_id == team_id)
    return connection.execute(statement).rowcount > 0


def emails_in(connection: Connection, people: Table, team_id: str) -> list[str]:
    query = select(users.c.email).join(people).filter_by(team_id=team_id).order_by("email")
    return list(connection.scalars(query))


def listing(connection: Connection, people: Table, user_key: int) -> list[Team]:
    """The teams that have this user among those people."""
    return _teams(connection, select(people.c.team_id).where(people.c[0] == user_key))


def ids_of_member(connection: Connection, user_key: int) -> list[str]:
    return list(connection.scalars(select(team_members.c.team_id).filter_by(user_key=user_key)))


def _teams(connection: Connection, ids: Select[str]) -> list[Team]:
    query = select(teams, users.c.email).select_from(teams.join(team_members).join(users))
    found: dict[str, Team] = {}
    for team_id, name, email in connection.execute(
        query.where(teams.c.id.in_(ids.correlate(None))).order_by(teams.c.name, users.c.email)
    ):
        found.setdefault(team_id, Team(team_id, name, [])).members.append(email)
    return list(found.values())
