"""Motion from a phone, and the recogniser that names it."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from fastapi import Header, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from glycast.api.http.bodies import validated
from glycast.api.http.dependencies import (
    Db,
    IdempotencyKey,
    OwnPatient,
    ReadablePatient,
    patient_router,
)
from glycast.api.native.forecasts.manifest import Manifest
from glycast.api.native.forecasts.models import FILE_ANSWER, model_file
from glycast.api.native.jobs.jobs import Queued
from glycast.api.native.shared.fields import Change, FromValue, Number, Time, TimeOut
from glycast.domain.errors import InvalidInputError
from glycast.domain.motion import Activity, Motion
from glycast.services.activity import motion, motion_models

router = patient_router("activity")

_WIDTHS = (6, 8)
_ROWS_PER_SLICE = 10_000
_Row: TypeAlias = Annotated[list[Number], Field(fail_fast=True)]
_ROWS: TypeAdapter[list[list[float]]] = TypeAdapter(Annotated[list[_Row], Field(fail_fast=True)])


class MotionUpload(Change):
    start: Time
    hz: Number = Field(ge=1, le=1000, examples=[20])
    samples: list[_Row] = Field(
        min_length=1,
        description="Evenly spaced rows of ax, ay, az in m/s² with gravity and gx, gy, gz in "
        "rad/s, which humidity in percent and temperature in °F may follow",
        examples=[[[0.1, 9.8, 0.2, 0, 0, 0]]],
    )
    label: Activity | None = Field(
        None, description="What the patient was doing throughout. The samples are then kept"
    )


def _read_upload(body: bytes) -> tuple[MotionUpload, Motion]:
    """The samples go a slice at a time, since checking all at once would double the memory."""
    try:
        fields = from_json(body)
    except ValueError as error:
        raise InvalidInputError(f"body: is not JSON: {error}") from None
    rows = fields.get("samples") if isinstance(fields, dict) else None
    if not isinstance(rows, list):
        rows = []
    upload = validated(MotionUpload, fields | {"samples": rows[:1]} if rows else fields)
    width, slices = len(upload.samples[0]), []
    for start in range(0, len(rows), _ROWS_PER_SLICE):
        checked = _checked_rows(rows[start : start + _ROWS_PER_SLICE], start, width)
        with np.errstate(over="ignore"):
            slices.append(np.array(checked, np.float32))
    return upload, Motion(upload.hz, np.concatenate(slices))


def _checked_rows(rows: list[Any], start: int, width: int) -> list[list[float]]:
    try:
        checked = _ROWS.validate_python(rows)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        row, *column = error["loc"]
        place = ("body", "samples", start + int(row), *column)
        raise RequestValidationError([{**error, "loc": place}]) from None
    for number, values in enumerate(checked, start):
        if len(values) != width or width not in _WIDTHS:
            raise InvalidInputError(
                f"samples[{number}]: every row needs ax, ay, az, gx, gy and gz, "
                "and either all or none have humidity and temperature too"
            )
    return checked


class LabelledRecording(FromValue):
    id: str
    start: TimeOut
    end: TimeOut
    label: Activity


class RecordingList(BaseModel):
    recordings: list[LabelledRecording]


_SCHEMA = MotionUpload.model_json_schema(ref_template="#/components/schemas/{model}")
del _SCHEMA["$defs"]
_BODY = {"content": {"application/json": {"schema": _SCHEMA}}, "required": True}


@router.post("/motion", status_code=202, openapi_extra={"requestBody": _BODY})
async def add_motion(
    request: Request, patient: OwnPatient, db: Db, idempotency_key: IdempotencyKey = None
) -> Queued:
    """The job's result has the `seconds` of each activity. Unlabelled samples are then deleted."""

    # Read here, since FastAPI would parse megabytes of numbers twice, and on the event loop.
    def submit(body: bytes) -> str:
        upload, recorded = _read_upload(body)
        return motion.submit(db, patient, upload.start, recorded, upload.label, idempotency_key)

    return Queued(job=await run_in_threadpool(submit, await request.body()))


@router.get("/motion/recordings")
def list_recordings(patient: ReadablePatient, db: Db) -> RecordingList:
    """The labelled motion that is kept, oldest first."""
    return RecordingList.model_validate({"recordings": motion.labelled_recordings(db, patient)})


@router.delete("/motion/recordings/{recording_id}", status_code=204)
def delete_recording(recording_id: str, patient: OwnPatient, db: Db) -> None:
    """A model that has learnt from it stays in service until it is deleted too, or beaten."""
    motion.delete_recording(db, patient, recording_id)


@router.post("/motion/trainings", status_code=202)
def teach_recogniser(patient: OwnPatient, db: Db, idempotency_key: IdempotencyKey = None) -> Queued:
    """Learn from the labelled recordings. The job's result has `promoted` and what decided it."""
    return Queued(job=motion_models.request_teaching(db, patient, idempotency_key))


@router.get("/motion/model")
def get_recogniser_manifest(patient: ReadablePatient, db: Db) -> Manifest:
    return Manifest(**motion_models.serving(db, patient).manifest)


@router.delete("/motion/model", status_code=204)
def forget_recogniser(patient: OwnPatient, db: Db) -> None:
    """Go back to the general model."""
    motion_models.return_to_general(db, patient)


@router.get("/motion/model.tflite", response_class=Response, responses=FILE_ANSWER)
def download_recogniser(
    patient: ReadablePatient, db: Db, if_none_match: Annotated[str, Header()] = ""
) -> Response:
    """The ETag is the manifest's `sha256`."""
    return model_file(motion_models.serving(db, patient), if_none_match)
