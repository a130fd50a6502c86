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
from glycast.api.native.shared.fields import Change, Text, TimeOut
from glycast.domain.errors import InvalidInputError
from glycast.domain.users import User
from glycast.services.clinic import notes
from glycast.storage.clinic import notes as stored

router = patient_router("triage")


class NewNote(Change):
    text: Text = Field(examples=["Called about the night lows; review next week."])


class Note(BaseModel):
    id: str
    time: TimeOut
    by: str
    own: bool = Field(description="Whether the caller wrote it, and so may delete it")
    text: str


class NotePage(BaseModel):
    notes: list[Note]
    next: str | None


def _shown(note: stored.Note, caller: User) -> Note:
    own = note.clinician_key == caller.key
    return Note(id=note.id, time=note.time, by=note.by, own=own, text=note.text)


@router.post("/notes", status_code=201)
def add_note(
    note: NewNote,
    clinician: Clinician,
    patient: GlucoseReadablePatient,
    db: Db,
    idempotency_key: IdempotencyKey = None,
) -> Note:
    """The caller's teammates can read it, and it is part of the patient's export."""
    if not note.text.strip():
        raise InvalidInputError("text: must not be empty")
    return _shown(notes.add(db, clinician, patient, note.text, idempotency_key), clinician)


@router.get("/notes")
def list_notes(
    clinician: Clinician,
    patient: GlucoseReadablePatient,
    db: Db,
    limit: Annotated[int, Query(ge=1, le=1000)] = 1000,
    cursor: Annotated[str | None, Query(description="The `next` of the page before")] = None,
) -> NotePage:
    """The caller's and their teammates', newest first."""
    found = notes.page(db, clinician, patient, cursor or None, limit + 1)
    return NotePage(
        notes=[_shown(note, clinician) for note in found[:limit]],
        next=found[limit].id if len(found) > limit else None,
    )


@router.delete("/notes/{note_id}", status_code=204)
def delete_note(
    note_id: str, clinician: Clinician, patient: GlucoseReadablePatient, db: Db
) -> None:
    notes.remove(db, clinician, patient, note_id)
