"""Spoken and typed meal logs."""

from functools import partial
from typing import Annotated

from fastapi import Depends, Path, Request
from pydantic import BaseModel
from starlette.datastructures import UploadFile

from glycast.api.http.bodies import is_form, validated
from glycast.api.http.dependencies import (
    AppSettings,
    Db,
    IdempotencyKey,
    OwnPatient,
    ReadablePatient,
    patient_router,
)
from glycast.api.native.meal_logs.log_corrections import Corrections
from glycast.api.native.meal_logs.log_schemas import (
    EarlierMeal,
    Log,
    LogPage,
    LogReceipt,
    LogSummary,
    TypedLog,
)
from glycast.api.native.shared.fields import Time
from glycast.api.native.shared.paging import PageQuery, UnitQuery
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.time import Instant
from glycast.services.meal_logs import foods, log_confirmation, logs
from glycast.services.meal_logs.earlier_meals import earlier_responses
from glycast.storage.meal_logs.logs import LogStatus

router = patient_router("meal logs")

LogId = Annotated[str, Path(pattern=r"^[^\x00]*$")]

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


@router.get("/logs")
def list_logs(
    page: PageQuery, patient: ReadablePatient, db: Db, status: LogStatus | None = None
) -> LogPage:
    """Oldest first."""
    fetched = logs.page(db, patient, page.first, page.end, page.fetch_limit, status)
    found, cursor = page.cut(fetched, lambda log: (log.time, log.id))
    return LogPage(logs=[LogSummary.of(log) for log in found], next=cursor)


@router.get("/logs/{log_id}")
def get_log(log_id: LogId, patient: ReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL) -> Log:
    log = logs.get(db, patient, log_id)
    earlier = earlier_responses(db, patient, log.shown)
    return Log.of(log, earlier=[EarlierMeal.of(response, unit) for response in earlier])


@router.post("/logs/{log_id}/confirm")
def confirm_log(
    log_id: LogId,
    patient: OwnPatient,
    db: Db,
    settings: AppSettings,
    corrections: Corrections | None = None,
) -> LogSummary:
    """Put the draft on the timeline. 409 while a question about a dose is open."""
    look_up = partial(foods.item_named, db, settings, patient)
    corrected = partial((corrections or Corrections()).applied_to, look_up=look_up)
    return LogSummary.of(log_confirmation.confirm(db, patient, log_id, corrected))


@router.post("/logs/{log_id}/retry", status_code=202)
def retry_log(log_id: LogId, patient: OwnPatient, db: Db) -> LogReceipt:
    """Queue again a log that failed through the server's fault."""
    log = logs.retry(db, patient, log_id)
    return LogReceipt(id=log.id, job=log.job_id)


@router.delete("/logs/{log_id}", status_code=204)
def discard_log(log_id: LogId, patient: OwnPatient, db: Db) -> None:
    """For a log that is not confirmed."""
    logs.discard(db, patient, log_id)
