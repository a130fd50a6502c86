"""Clinicians' notes on a patient."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from glycast.api.http.dependencies import (
    Clinician,
    Db,
    GlucoseReadablePatient,
    IdempotencyKey,
    patient_router,
)
from glycast.api.native.shared.fields import Change, Name, Text, TimeOut
from glycast.domain.errors import InvalidInputError
from glycast.domain.users import User
from glycast.services.clinic import notes
from glycast.storage.clinic import notes as stored

router = patient_router("triage")


class NewNote(Change):
    text: Text = Field(examples=["Called about the night lows; review next week."])
    team_id: Name | None = Field(
        None, description="If several of the caller's teams see the patient"
    )


class Note(BaseModel):
    id: str
    time: TimeOut
    by: str
    own: bool = Field(description="Whether the caller wrote it, and so may delete it")
    team_id: str | None = Field(description="Whose it is; null if it is the caller's alone")
    text: str


class CareTeam(BaseModel):
    id: str
    name: str
    takes_notes: bool = Field(description="Whether a new note can be written for it")
    has_share: bool = Field(description="Whether the patient shares with the team itself")


class NotePage(BaseModel):
    teams: list[CareTeam] = Field(description="The caller's")
    has_own_share: bool = Field(description="Whether the patient shares with the caller by name")
    notes: list[Note]
    next: str | None


def _to_response(note: stored.Note, caller: User) -> Note:
    own = note.clinician_key == caller.key
    team_id = None if note.audience == caller.id else note.audience
    return Note(id=note.id, time=note.time, by=note.by, own=own, team_id=team_id, text=note.text)


@router.post("/notes", status_code=201)
def add_note(
    note: NewNote,
    clinician: Clinician,
    patient: GlucoseReadablePatient,
    db: Db,
    idempotency_key: IdempotencyKey = None,
) -> Note:
    """It belongs to the caller's team, and is part of the patient's export."""
    if not note.text.strip():
        raise InvalidInputError("text: must not be empty")
    added = notes.add(db, clinician, patient, note.text, note.team_id, idempotency_key)
    return _to_response(added, clinician)


@router.get("/notes")
def list_notes(
    clinician: Clinician,
    patient: GlucoseReadablePatient,
    db: Db,
    limit: Annotated[int, Query(ge=1, le=1000)] = 1000,
    cursor: Annotated[str | None, Query(description="The `next` of the page before")] = None,
) -> NotePage:
    """Those of the caller's teams, and the caller's own, newest first."""
    found = notes.page(db, clinician, patient, cursor or None, limit + 1)
    return NotePage(
        teams=[
            CareTeam(id=team.id, name=team.name, takes_notes=takes_notes, has_share=has_share)
            for team, takes_notes, has_share in notes.teams_of(db, clinician, patient)
        ],
        has_own_share=notes.has_own_share(db, clinician, patient),
        notes=[_to_response(note, clinician) for note in found[:limit]],
        next=found[limit].id if len(found) > limit else None,
    )


@router.delete("/notes/{note_id}", status_code=204)
def delete_note(
    note_id: str, clinician: Clinician, patient: GlucoseReadablePatient, db: Db
) -> None:
    notes.remove(db, clinician, patient, note_id)
