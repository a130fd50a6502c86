"""Clinics' teams. Members choose members: an admin who could join would read without a grant."""

from typing import NamedTuple

from sqlalchemy import Connection

from glycast.domain.errors import ConflictError, InvalidInputError, NotFoundError
from glycast.domain.users import Patient, Role, User
from glycast.services.accounts import invitations
from glycast.services.accounts import shares as sharing
from glycast.services.accounts import users as accounts
from glycast.services.accounts.invitations import Invited, Invitee
from glycast.settings import Settings
from glycast.storage.accounts import audit, shares, teams, users
from glycast.storage.accounts.teams import Team
from glycast.storage.alerts import alert_state
from glycast.storage.clinic import notes
from glycast.storage.engine.database import Database
from glycast.storage.privacy import erasure


class Overview(NamedTuple):
    """What a team's members know of it."""

    invited_patients: list[str]
    invited_colleagues: list[str]
    patients: int


def every(db: Database) -> list[Team]:
    with db.read() as connection:
        return teams.every(connection)


def overview(db: Database, member: User, team_id: str) -> Overview:
    with db.read() as connection:
        _own_team(connection, member, team_id)
        return Overview(
            teams.emails_in(connection, teams.invitations, team_id),
            teams.emails_in(connection, teams.team_offers, team_id),
            shares.count_patients(connection, team_id),
        )


def create(db: Database, founder: User, name: str) -> Team:
    with db.write() as connection:
        users.lock(connection, founder.key)
        for earlier in teams.listing(connection, teams.team_members, founder.key):
            if earlier.name == name:
                return earlier
        team_id = teams.insert(connection, name)
        teams.add_to(connection, teams.team_members, team_id, founder.key)
        return _own_team(connection, founder, team_id)


def ask_to_join(db: Database, member: User, team_id: str, email: str) -> Team:
    colleague = accounts.with_email(db, email)
    with db.write() as connection:
        team = _own_team(connection, member, team_id)
        if colleague.role is not Role.CLINICIAN:
            raise InvalidInputError("email: must be a clinician's")
        if colleague.email not in team.members:
            teams.add_to(connection, teams.team_offers, team_id, colleague.key)
        return team


def asking_to_join(db: Database, clinician: User) -> list[Team]:
    with db.read() as connection:
        return teams.listing(connection, teams.team_offers, clinician.key)


def join(db: Database, clinician: User, team_id: str) -> Team:
    with db.write() as connection:
        teams.lock(connection, team_id)
        if teams.remove_from(connection, teams.team_offers, team_id, clinician.key):
            teams.add_to(connection, teams.team_members, team_id, clinician.key)
        return _own_team(connection, clinician, team_id)


def remove_member(db: Database, caller: User, team_id: str, email: str) -> None:
    """Also withdraws an invitation to join, or declines the caller's own."""
    colleague = accounts.with_email(db, email)
    with db.write() as connection:
        teams.lock(connection, team_id)
        if colleague.key != caller.key:
            _own_team(connection, caller, team_id)
        if teams.remove_from(connection, teams.team_offers, team_id, colleague.key):
            return
        if _own_team(connection, caller, team_id).members == [colleague.email]:
            raise ConflictError("A team needs a member. Add a colleague first, or close the team.")
        patients = shares.granted_to(connection, colleague.key)
        teams.remove_from(connection, teams.team_members, team_id, colleague.key)
        # Wakes the streams that they have open, each of which checks their access again.
        for key in sorted(patient.key for patient in patients):
            alert_state.note_change(connection, key)


def close(db: Database, member: User, team_id: str, typed_name: str) -> None:
    with db.write() as connection:
        teams.lock(connection, team_id)
        team = _own_team(connection, member, team_id)
        if len(team.members) > 1:
            raise ConflictError("Only its last member can close a team.")
        if typed_name.strip().casefold() != team.name.strip().casefold():
            raise InvalidInputError("name: is not this team's name")
        dissolve(connection, team_id)


def dissolve(connection: Connection, team_id: str) -> None:
    """Its patients' shares and its invitations end. Each note goes back to its author."""
    invited = teams.emails_in(connection, teams.invitations, team_id)
    notes.return_to_authors(connection, team_id)
    erasure.forget_audience(connection, team_id)
    teams.remove(connection, team_id)
    for patient in filter(None, (users.find(connection, email=email) for email in invited)):
        invitations.lapse(connection, patient.key)


def invite(
    db: Database, settings: Settings, member: User, team_id: str, invitee: Invitee
) -> Invited:
    """Ask a patient for a grant."""
    with db.write() as connection:
        _own_team(connection, member, team_id)
        invited = invitations.invite(connection, settings, member, invitee)
        if invited.user.role is not Role.PATIENT:
            raise InvalidInputError(
                "email: has an account that is not a patient's. An admin can change its role."
            )
        teams.add_to(connection, teams.invitations, team_id, invited.user.key)
    return invited


def withdraw_invitation(db: Database, member: User, team_id: str, email: str) -> None:
    with db.write() as connection:
        _own_team(connection, member, team_id)
        patient = users.find(connection, email=accounts.normal_email(email))
        if patient and teams.remove_from(connection, teams.invitations, team_id, patient.key):
            invitations.lapse(connection, patient.key)


def discharge(db: Database, member: User, team_id: str, patient_id: str) -> None:
    """Ends the patient's share with the team, as their access log then says. Notes are kept."""
    with db.write() as connection:
        _own_team(connection, member, team_id)
        if (patient := users.find(connection, id=patient_id)) is None:
            return
        users.lock(connection, patient.key)
        for share in shares.of_patient(connection, patient.key):
            if share.team_id == team_id:
                sharing.remove(connection, member, patient, share.id)
                audit.record(connection, member, "discharge_patient", [patient.key])


def inviting(db: Database, patient: Patient) -> list[Team]:
    with db.read() as connection:
        return teams.listing(connection, teams.invitations, patient.key)


def decline(db: Database, patient: Patient, team_id: str) -> None:
    with db.write() as connection:
        teams.remove_from(connection, teams.invitations, team_id, patient.key)


def _own_team(connection: Connection, member: User, team_id: str) -> Team:
    team = teams.find(connection, team_id)
    if team is None or member.email not in team.members:
        raise NotFoundError("You are in no such team.")
    return team
