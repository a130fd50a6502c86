"""Clinics' teams, and their invitations to patients."""

from pydantic import BaseModel, Field

from glycast.api.http.dependencies import (
    AppSettings,
    Clinician,
    Db,
    OwnPatient,
    PublicUrl,
    authenticated_router,
)
from glycast.api.native.accounts.shares import Invited
from glycast.api.native.shared.fields import Email, FromValue, Name
from glycast.domain.users import Role
from glycast.services.accounts import invitations, teams

router = authenticated_router("/v1", "teams")


class NewTeam(BaseModel):
    name: Name


class Closing(BaseModel):
    name: Name = Field(description="The team's name, typed again")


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
    emails: list[str] = Field(description="Patients who were asked to share")
    colleagues: list[str] = Field(description="Clinicians who were asked to join")
    patients: int = Field(description="How many patients do share with the team")


@router.get("/teams")
def list_teams(db: Db) -> TeamList:
    return TeamList.model_validate({"teams": teams.every(db)})


@router.post("/teams", status_code=201)
def create_team(team: NewTeam, clinician: Clinician, db: Db) -> Team:
    return Team.model_validate(teams.create(db, clinician, team.name))


@router.delete("/teams/{team_id}", status_code=204)
def close_team(team_id: str, closing: Closing, clinician: Clinician, db: Db) -> None:
    """For its last member. Every share with it ends, and each note goes back to its author."""
    teams.close(db, clinician, team_id, closing.name)


@router.post("/teams/{team_id}/members", status_code=201)
def add_team_member(team_id: str, colleague: Colleague, clinician: Clinician, db: Db) -> Team:
    """Asks a colleague to join. They are a member only once they have accepted."""
    return Team.model_validate(teams.ask_to_join(db, clinician, team_id, colleague.email))


@router.get("/team-invitations")
def list_teams_to_join(clinician: Clinician, db: Db) -> TeamList:
    """The teams that have asked the caller to join."""
    return TeamList.model_validate({"teams": teams.asking_to_join(db, clinician)})


@router.put("/teams/{team_id}/membership")
def join_team(team_id: str, clinician: Clinician, db: Db) -> Team:
    """Accepts the team's invitation."""
    return Team.model_validate(teams.join(db, clinician, team_id))


@router.delete("/teams/{team_id}/members/{email}", status_code=204)
def remove_team_member(team_id: str, email: str, clinician: Clinician, db: Db) -> None:
    """Also withdraws an invitation to join, or declines one. The last member cannot leave."""
    teams.remove_member(db, clinician, team_id, email)


@router.post("/teams/{team_id}/invitations", status_code=201)
def invite_patient(
    team_id: str,
    invitee: Invitee,
    clinician: Clinician,
    db: Db,
    settings: AppSettings,
    public_url: PublicUrl,
) -> Invited:
    """The team sees nothing until the patient shares with it."""
    patient = invitations.Invitee(invitee.email, Role.PATIENT, invitee.timezone, invitee.name)
    return Invited.of(teams.invite(db, settings, clinician, team_id, patient), public_url)


@router.get("/teams/{team_id}/invitations")
def list_team_invitations(team_id: str, clinician: Clinician, db: Db) -> InviteeList:
    """Those who have not answered yet."""
    patients, colleagues, accepted = teams.overview(db, clinician, team_id)
    return InviteeList(emails=patients, colleagues=colleagues, patients=accepted)


@router.delete("/teams/{team_id}/invitations/{email}", status_code=204)
def withdraw_team_invitation(team_id: str, email: str, clinician: Clinician, db: Db) -> None:
    """An account that it made, and that nobody has opened, goes too."""
    teams.withdraw_invitation(db, clinician, team_id, email)


@router.delete("/teams/{team_id}/patients/{patient_id}", status_code=204)
def discharge_patient(team_id: str, patient_id: str, clinician: Clinician, db: Db) -> None:
    """Ends the patient's share with the team. Its notes are there again if they come back."""
    teams.discharge(db, clinician, team_id, patient_id)


@router.get("/patients/{patient_id}/invitations")
def list_invitations(patient: OwnPatient, db: Db) -> TeamList:
    """The teams that have asked for a share."""
    return TeamList.model_validate({"teams": teams.inviting(db, patient)})


@router.delete("/patients/{patient_id}/invitations/{team_id}", status_code=204)
def decline_invitation(team_id: str, patient: OwnPatient, db: Db) -> None:
    teams.decline(db, patient, team_id)
