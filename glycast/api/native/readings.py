"""CGM readings."""

from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import Path, Response
from pydantic import BaseModel, Field
from pydantic_core import to_json

from glycast.api.dependencies import Db, GlucoseReadablePatient, OwnPatient, patient_router
from glycast.api.native.batches import Items, read_items
from glycast.api.native.fields import Change, GlucoseUnit, Number, Time, TimeOut
from glycast.api.native.paging import PageQuery, UnitQuery
from glycast.domain.entries import Reading
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit, checked_mg_dl, looks_mislabelled
from glycast.domain.ingest import IngestResult, Source, Unreadable
from glycast.domain.time import END_OF_TIME, format_time
from glycast.services import records
from glycast.services.ingest import readings as ingest

router = patient_router("readings")

ReadingId = Annotated[int, Path(gt=-END_OF_TIME, lt=END_OF_TIME)]


class NewReading(BaseModel):
    time: Time
    value: Number = Field(examples=[112])


class ReadingBatch(BaseModel):
    unit: GlucoseUnit
    readings: Items[NewReading]

    def to_readings(self) -> list[Reading | Unreadable]:
        values = []

        def convert(item: NewReading) -> Reading:
            values.append(item.value)
            return Reading(item.time, checked_mg_dl(item.value, self.unit))

        items = read_items(self.readings, NewReading, convert)
        if not looks_mislabelled(values, self.unit):
            return items
        doubt = Unreadable(f"value: the batch as a whole only makes sense in {self.unit.other}")
        return [item if isinstance(item, Unreadable) else doubt for item in items]


class ReadingChange(Change):
    value: Number
    unit: GlucoseUnit


class StoredReading(BaseModel):
    id: str
    time: TimeOut
    value: float


class ReadingPage(BaseModel):
    unit: Unit
    readings: list[StoredReading]
    next: str | None


def readings_as_json(readings: Iterable[Reading], unit: Unit) -> list[dict[str, Any]]:
    """In the shape of `StoredReading`; a model for each would take most of the request's time."""
    return [
        {"id": str(time), "time": format_time(time), "value": unit.from_mg_dl(mg_dl)}
        for time, mg_dl in readings
    ]


@router.post("/readings")
def add_readings(batch: ReadingBatch, patient: OwnPatient, db: Db) -> IngestResult:
    """Store CGM readings, in any order. Sending a batch again adds nothing."""
    return ingest.add_readings(db, patient, batch.to_readings(), Source.API)


@router.get("/readings", response_model=ReadingPage)
def list_readings(
    page: PageQuery, patient: GlucoseReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> Response:
    """Oldest first."""
    fetched = records.readings_page(db, patient, page.first[0], page.end, page.fetch_limit)
    readings, cursor = page.cut(fetched, lambda reading: (reading.time, ""))
    body = {"unit": unit, "readings": readings_as_json(readings, unit), "next": cursor}
    return Response(to_json(body), media_type="application/json")


@router.patch("/readings/{reading_id}")
def correct_reading(
    reading_id: ReadingId, change: ReadingChange, patient: OwnPatient, db: Db
) -> StoredReading:
    """Answers in the unit that was sent."""
    try:
        mg_dl = checked_mg_dl(change.value, change.unit)
    except ValueError as error:
        raise InvalidInputError(str(error)) from None
    ingest.correct_reading(db, patient, Reading(reading_id, mg_dl))
    return StoredReading(id=str(reading_id), time=reading_id, value=change.unit.from_mg_dl(mg_dl))


@router.delete("/readings/{reading_id}", status_code=204)
def delete_reading(reading_id: ReadingId, patient: OwnPatient, db: Db) -> None:
    """Sending the reading again does not bring it back."""
    ingest.delete_reading(db, patient, reading_id)
