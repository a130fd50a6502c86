"""Clinicians' notes on a patient, which belong to the team that they were written for."""

from typing import NamedTuple

from glycast.access import access
from glycast.domain.errors import ForbiddenError, InvalidInputError
from glycast.domain.time import now
from glycast.domain.users import Patient, User
from glycast.storage.accounts import shares, teams
from glycast.storage.accounts.teams import Team
from glycast.storage.clinic import audiences, notes
from glycast.storage.clinic.notes import Note
from glycast.storage.engine.database import Database


class CareTeam(NamedTuple):
    team: Team
    # Whether a new note can be written for it.
    takes_notes: bool
    # Whether the patient shares with the team itself.
    has_share: bool


def add(
    db: Database,
    clinician: User,
    patient: Patient,
    text: str,
    team_id: str | None,
    once_key: str | None,
) -> Note:
    with db.write() as connection:
        possible = audiences.of_work_on(connection, patient.key, clinician.key)
        if team_id is None and len(possible) > 1:
            raise InvalidInputError(
                "team_id: is required, as several of your teams see this patient"
            )
        if team_id is not None and team_id not in possible:
            raise InvalidInputError("team_id: must be a team of yours that sees this patient")
        audience = team_id or possible[0]
        return notes.insert(connection, patient.key, clinician.key, audience, now(), text, once_key)


def teams_of(db: Database, clinician: User, patient: Patient) -> list[CareTeam]:
    with db.read() as connection:
        possible = audiences.of_work_on(connection, patient.key, clinician.key)
        caring = shares.teams_caring(connection, clinician.key, patient.key)
        own = teams.listing(connection, teams.team_members, clinician.key)
    return [CareTeam(team, team.id in possible, team.id in caring) for team in own]


def has_own_share(db: Database, clinician: User, patient: Patient) -> bool:
    with db.read() as connection:
        return any(
            s.reader_key == clinician.key for s in shares.of_patient(connection, patient.key)
        )


def page(
    db: Database, clinician: User, patient: Patient, from_id: str | None, limit: int
) -> list[Note]:
    with db.read() as connection:
        own = access.audiences(connection, clinician)
        return notes.page(connection, patient.key, own, from_id, limit)


def remove(db: Database, clinician: User, patient: Patient, note_id: str) -> None:
    with db.write() as connection:
        note = notes.find(connection, patient.key, access.audiences(connection, clinician), note_id)
        if note is None:
            return
        if note.clinician_key != clinician.key:
            raise ForbiddenError("Only its author may delete a note.")
        notes.remove(connection, patient.key, note_id)
