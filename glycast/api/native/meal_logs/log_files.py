"""Meal logs that come as files: a recording, a photo, or both."""

from typing import Annotated, Any, Self

from fastapi import Form, Path, Response, UploadFile
from pydantic import BaseModel, BeforeValidator, Field, model_validator

from glycast.api.http.dependencies import (
    Db,
    IdempotencyKey,
    OwnPatient,
    ReadablePatient,
    patient_router,
)
from glycast.api.native.meal_logs.log_schemas import LogReceipt
from glycast.api.native.shared.fields import Time
from glycast.domain.draft import MAX_LOG_CHARACTERS
from glycast.services.meal_logs import logs
from glycast.services.packets import attachments

router = patient_router("meal logs")

_LogId = Annotated[str, Path(pattern=r"^[^\x00]*$")]
_Words = Annotated[str, Field(max_length=MAX_LOG_CHARACTERS, pattern=r"^[^\x00]*$")]
_JPEG = {"content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}}


def _unless_empty(value: Any) -> Any:
    """A form sends the fields that were left empty too, and a file that was not chosen."""
    is_unchosen = getattr(value, "size", None) == 0 and not value.filename
    return None if is_unchosen or value == "" else value


_Optional = BeforeValidator(_unless_empty)


def _file_schema(schema: dict[str, Any]) -> None:
    """Client generators know a file only as a plain binary string, and not in a union with null."""
    del schema["anyOf"]
    schema.pop("default", None)
    schema.update(type="string", format="binary")


class LogForm(BaseModel):
    audio: Annotated[UploadFile | None, _Optional] = Field(
        None, description="m4a, ogg, webm, mp3 or wav", json_schema_extra=_file_schema
    )
    photo: Annotated[UploadFile | None, _Optional] = Field(
        None,
        description="Of a barcode, a nutrition label or the meal: JPEG, PNG, WebP or HEIC",
        json_schema_extra=_file_schema,
    )
    text: Annotated[_Words | None, _Optional] = Field(None, description="Words with the photo")
    time: Annotated[Time | None, _Optional] = Field(None, description="Now if unset")

    @model_validator(mode="after")
    def _has_something_to_read(self) -> Self:
        if not (self.audio or self.photo or self.text):
            raise ValueError("a form needs audio, a photo or text")
        if self.audio and self.text:
            raise ValueError("send the words as audio or as text, not as both")
        return self


@router.post("/logs/upload", status_code=202)
def upload_log(
    form: Annotated[LogForm, Form(media_type="multipart/form-data")],
    patient: OwnPatient,
    db: Db,
    idempotency_key: IdempotencyKey = None,
) -> LogReceipt:
    """Send a recording, or a photo with any words about it. `POST logs` takes this form too.

    If the photo is of no use, the log's `error` says why, and its words are drafted without it.
    """
    said = form.audio.file.read() if form.audio else (form.text or "").strip()
    photo = attachments.taken_in(form.photo.file.read(), bool(said)) if form.photo else None
    log = logs.submit(db, patient, said, form.time, idempotency_key, photo)
    return LogReceipt(id=log.id, job=log.job_id)


@router.get("/logs/{log_id}/photo", response_class=Response, responses={200: _JPEG})
def get_log_photo(log_id: _LogId, patient: ReadablePatient, db: Db) -> Response:
    """Without its location or any other metadata."""
    return Response(attachments.photo_of(db, patient, log_id), media_type="image/jpeg")


@router.delete("/logs/{log_id}/photo", status_code=204)
def delete_log_photo(log_id: _LogId, patient: OwnPatient, db: Db) -> None:
    """The log and its meal stay."""
    attachments.delete_photo(db, patient, log_id)
