"""Spoken and typed meal logs."""

from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel
from starlette.datastructures import UploadFile

from glycast.api.bodies import is_form, validated
from glycast.api.dependencies import Db, IdempotencyKey, OwnPatient, ReadablePatient, patient_router
from glycast.api.native.fields import Time
from glycast.api.native.log_shapes import Corrections, Log, LogReceipt, TypedLog
from glycast.domain.errors import InvalidInputError
from glycast.domain.time import Instant
from glycast.services import log_confirmation, logs

router = patient_router("meal logs")

_AUDIO_FORM = {
    "type": "object",
    "required": ["audio"],
    "properties": {
        "audio": {"type": "string", "format": "binary", "description": "m4a, ogg, webm, mp3, wav"},
        "time": {"type": "string", "format": "date-time"},
    },
}
_EITHER_BODY = {
    "required": True,
    "content": {
        "application/json": {"schema": TypedLog.model_json_schema()},
        "multipart/form-data": {"schema": _AUDIO_FORM},
    },
}


class _SpokenAt(BaseModel):
    time: Time | None = None


async def _said_and_when(request: Request) -> tuple[str | bytes, Instant | None]:
    if not is_form(request):
        typed = validated(TypedLog, await request.body())
        return typed.text, typed.time
    async with request.form(max_files=1) as form:
        audio = form.get("audio")
        if not isinstance(audio, UploadFile):
            raise InvalidInputError("audio: a form needs this file; send text as JSON")
        return await audio.read(), validated(_SpokenAt, {"time": form.get("time") or None}).time


@router.post("/logs", status_code=202, openapi_extra={"requestBody": _EITHER_BODY})
def add_log(
    patient: OwnPatient,
    body: Annotated[tuple[str | bytes, Instant | None], Depends(_said_and_when)],
    db: Db,
    idempotency_key: IdempotencyKey = None,
) -> LogReceipt:
    """Say or type what was eaten and injected. Once the job is done, the log holds a draft."""
    log = logs.submit(db, patient, *body, idempotency_key)
    return LogReceipt(id=log.id, job=log.job_id)


@router.get("/logs/{log_id}")
def get_log(log_id: str, patient: ReadablePatient, db: Db) -> Log:
    return Log.of(logs.get(db, patient, log_id))


@router.post("/logs/{log_id}/confirm")
def confirm_log(log_id: str, corrections: Corrections, patient: OwnPatient, db: Db) -> Log:
    """Put the draft on the timeline. 409 while a question about a dose is open."""
    return Log.of(log_confirmation.confirm(db, patient, log_id, corrections.applied_to))
