"""Clinics' teams. Members choose members: an admin who could join would read without a grant."""

from sqlalchemy import Connection

from glycast.domain.errors import InvalidInputError, NotFoundError
from glycast.domain.users import Patient, Role, User
from glycast.services.accounts import users as accounts
from glycast.storage.accounts import teams, users
from glycast.storage.accounts.teams import Team
from glycast.storage.engine.database import Database


def every(db: Database) -> list[Team]:
    with db.read() as connection:
        return teams.every(connection)


def create(db: Database, founder: User, name: str) -> Team:
    with db.write() as connection:
        users.lock(connection, founder.key)
        for earlier in teams.every(connection):
            if earlier.name == name and founder.email in earlier.members:
                return earlier
        team_id = teams.insert(connection, name)
        teams.add_member(connection, team_id, founder.key)
        return _own_team(connection, founder, team_id)


def add_member(db: Database, member: User, team_id: str, email: str) -> Team:
    colleague = accounts.with_email(db, email)
    with db.write() as connection:
        _own_team(connection, member, team_id)
        if colleague.role is not Role.CLINICIAN:
            raise InvalidInputError("email: must be a clinician's")
        teams.add_member(connection, team_id, colleague.key)
        return _own_team(connection, member, team_id)


def remove_member(db: Database, member: User, team_id: str, email: str) -> None:
    """A team ends with its last member, and its patients' grants with it."""
    colleague = accounts.with_email(db, email)
    with db.write() as connection:
        team = _own_team(connection, member, team_id)
        teams.remove_member(connection, team_id, colleague.key)
        if team.members == [colleague.email]:
            teams.remove(connection, team_id)


def invite(
    db: Database, member: User, team_id: str, email: str, timezone: str, name: str | None
) -> str | None:
    """Ask a patient for a grant. Gives a password link's secret, if they need one."""
    with db.write() as connection:
        _own_team(connection, member, team_id)
        patient, secret = accounts.invite(connection, member, email, Role.PATIENT, timezone, name)
        if patient.role is not Role.PATIENT:
            raise InvalidInputError("email: must be a patient's")
        teams.invite(connection, team_id, patient.key)
    return secret


def invited_by(db: Database, member: User, team_id: str) -> list[str]:
    with db.read() as connection:
        return teams.invited_emails(connection, _own_team(connection, member, team_id).id)


def inviting(db: Database, patient: Patient) -> list[Team]:
    with db.read() as connection:
        return teams.inviting(connection, patient.key)


def decline(db: Database, patient: Patient, team_id: str) -> None:
    with db.write() as connection:
        teams.remove_invitation(connection, team_id, patient.key)


def _own_team(connection: Connection, member: User, team_id: str) -> Team:
    team = teams.find(connection, team_id)
    if team is None or member.email not in team.members:
        raise NotFoundError("You are in no such team.")
    return team
