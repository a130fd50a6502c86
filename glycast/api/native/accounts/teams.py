"""Clinics' teams, and their invitations to patients."""

from pydantic import BaseModel, Field

from glycast.api.http.dependencies import Clinician, Db, OwnPatient, PublicUrl, authenticated_router
from glycast.api.native.accounts.shares import Invited
from glycast.api.native.shared.fields import Email, FromValue, Name
from glycast.services.accounts import teams, users

router = authenticated_router("/v1", "teams")


class NewTeam(BaseModel):
    name: Name


class Colleague(BaseModel):
    email: Email


class Team(FromValue):
    id: str
    name: str
    members: list[str] = Field(description="The emails of all who read what is shared with it")


class TeamList(BaseModel):
    teams: list[Team]


class Invitee(BaseModel):
    email: Email
    name: Name | None = None
    timezone: Name = "UTC"


class InviteeList(BaseModel):
    emails: list[str]


@router.get("/teams")
def list_teams(db: Db) -> TeamList:
    return TeamList.model_validate({"teams": teams.every(db)})


@router.post("/teams", status_code=201)
def create_team(team: NewTeam, clinician: Clinician, db: Db) -> Team:
    return Team.model_validate(teams.create(db, clinician, team.name))


@router.post("/teams/{team_id}/members", status_code=201)
def add_team_member(team_id: str, colleague: Colleague, clinician: Clinician, db: Db) -> Team:
    return Team.model_validate(teams.add_member(db, clinician, team_id, colleague.email))


@router.delete("/teams/{team_id}/members/{email}", status_code=204)
def remove_team_member(team_id: str, email: str, clinician: Clinician, db: Db) -> None:
    teams.remove_member(db, clinician, team_id, email)


@router.post("/teams/{team_id}/invitations", status_code=201)
def invite_patient(
    team_id: str,
    invitee: Invitee,
    clinician: Clinician,
    db: Db,
    public_url: PublicUrl,
) -> Invited:
    """The team sees nothing until the patient shares with it."""
    secret = teams.invite(db, clinician, team_id, invitee.email, invitee.timezone, invitee.name)
    return Invited(password_link=secret and users.password_link(public_url, secret))


@router.get("/teams/{team_id}/invitations")
def list_team_invitations(team_id: str, clinician: Clinician, db: Db) -> InviteeList:
    """Those who have not answered yet."""
    return InviteeList(emails=teams.invited_by(db, clinician, team_id))


@router.get("/patients/{patient_id}/invitations")
def list_invitations(patient: OwnPatient, db: Db) -> TeamList:
    """The teams that have asked for a share."""
    return TeamList.model_validate({"teams": teams.inviting(db, patient)})


@router.delete("/patients/{patient_id}/invitations/{team_id}", status_code=204)
def decline_invitation(team_id: str, patient: OwnPatient, db: Db) -> None:
    teams.decline(db, patient, team_id)
