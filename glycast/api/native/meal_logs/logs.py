"""Spoken and typed meal logs."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated

from fastapi import Depends, Path, Request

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
from glycast.api.native.meal_logs.log_files import LogForm, upload_log
from glycast.api.native.meal_logs.log_schemas import (
    EarlierMeal,
    Log,
    LogPage,
    LogReceipt,
    LogSummary,
    TypedLog,
)
from glycast.api.native.shared.paging import PageQuery, UnitQuery
from glycast.domain.glucose import Unit
from glycast.services.meal_logs import foods, log_confirmation, logs
from glycast.services.meal_logs.earlier_meals import earlier_responses
from glycast.storage.meal_logs.logs import LogStatus

router = patient_router("meal logs")

LogId = Annotated[str, Path(pattern=r"^[^\x00]*$")]

# Client generators cannot give one operation two bodies, so the form is described at `upload_log`.
_JSON_BODY = {
    "required": True,
    "content": {"application/json": {"schema": TypedLog.model_json_schema()}},
}


async def _typed_or_form(request: Request) -> AsyncIterator[TypedLog | LogForm]:
    if is_form(request):
        async with request.form(max_files=2) as form:
            yield validated(LogForm, dict(form))
    else:
        yield validated(TypedLog, await request.body())


@router.post("/logs", status_code=202, openapi_extra={"requestBody": _JSON_BODY})
def add_log(
    patient: OwnPatient,
    body: Annotated[TypedLog | LogForm, Depends(_typed_or_form)],
    db: Db,
    idempotency_key: IdempotencyKey = None,
) -> LogReceipt:
    """Say, type or photograph a meal and its insulin. When the job is done, there is a draft."""
    if isinstance(body, LogForm):
        return upload_log(body, patient, db, idempotency_key)
    log = logs.submit(db, patient, body.text, body.time, idempotency_key)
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
