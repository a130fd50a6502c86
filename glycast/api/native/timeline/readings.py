"""CGM readings."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Annotated, Any

import orjson
from fastapi import Path, Request, Response
from pydantic import BaseModel, Field

from glycast.api.http.dependencies import Db, GlucoseReadablePatient, OwnPatient, patient_router
from glycast.api.http.group_commit import group_commit
from glycast.api.http.threads import INLINE_ITEMS, in_thread, read_on_event_loop
from glycast.api.native.shared.fields import (
    Change,
    GlucoseUnit,
    Name,
    Number,
    QueryTime,
    Time,
    TimeOut,
)
from glycast.api.native.shared.paging import MAX_PAGE_ITEMS, Page, PageQuery, UnitQuery
from glycast.api.native.shared.series import json_answer, moments
from glycast.api.native.shared.shortcuts import route_with
from glycast.api.native.timeline.batches import Items, read_items
from glycast.api.native.timeline.stored_schemas import BatchResult, counts_of
from glycast.api.native.timeline.versions import SeenVersion, etag
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit, checked_mg_dl, looks_mislabelled
from glycast.domain.ingest import IngestResult, Origin, Source, Unreadable
from glycast.domain.limits import CLOCK_SKEW_SECONDS
from glycast.domain.sensors import (
    READING_ID_PATTERN,
    ListedReading,
    NamedReading,
    ReadingId,
    sensor_id,
)
from glycast.domain.time import DAY, END_OF_TIME, now
from glycast.domain.trend import STALE_SECONDS, Trend, trend_of
from glycast.domain.users import Patient
from glycast.services.timeline import corrections, history
from glycast.services.timeline.ingest.group_commit import Batch
from glycast.storage.engine.database import Database

router = patient_router("readings")

IdInPath = Annotated[str, Path(pattern=READING_ID_PATTERN)]
SensorName = Annotated[
    Name | None, Field(description="Any name that tells this sensor from another worn with it")
]


class NewReading(BaseModel):
    time: Time
    value: Number = Field(examples=[112])
    sensor: SensorName = None


class ReadingBatch(BaseModel):
    unit: GlucoseUnit
    sensor: SensorName = None
    readings: Items[NewReading]

    def to_readings(self) -> list[NamedReading | Unreadable]:
        values = []

        def convert(item: NewReading) -> NamedReading:
            values.append(item.value)
            mg_dl = checked_mg_dl(item.value, self.unit)
            return NamedReading(item.time, mg_dl, item.sensor or self.sensor or "")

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
    sensor: str = Field(description="The same for all readings of one sensor")
    sensor_name: str | None
    followed: bool = Field(description="False while reports and forecasts follow another sensor")
    version: int


class LatestReading(BaseModel):
    unit: Unit
    time: TimeOut
    value: float
    change: float | None = Field(description="In five minutes. Null after a gap")
    trend: Trend | None
    age_seconds: int = Field(description="By the server's clock")
    is_stale: bool = Field(description="Too old to be shown as the current glucose")


class ReadingPage(BaseModel):
    unit: Unit
    readings: list[StoredReading]
    next: str | None


class _PlainQuery(BaseModel, extra="forbid"):
    start: QueryTime = Field(alias="from")
    end: QueryTime = Field(END_OF_TIME, alias="to")
    limit: int = Field(MAX_PAGE_ITEMS, ge=1, le=MAX_PAGE_ITEMS)
    unit: GlucoseUnit = Unit.MG_DL


def to_response(
    readings: Sequence[ListedReading], device_names: Mapping[int, str], unit: Unit
) -> list[dict[str, Any]]:
    """In the shape of `StoredReading`; a model for each reading would take most of the time."""
    in_unit = {mg_dl: unit.from_mg_dl(mg_dl) for mg_dl in set(map(itemgetter(2), readings))}
    sensors = {key: sensor_id(*key) for key in set(map(itemgetter(3, 4), readings))}
    times = moments(list(map(itemgetter(0), readings)))
    return [
        {
            "id": str(ReadingId(time, slot)) if slot else f"{time}",
            "time": moment,
            "value": in_unit[mg_dl],
            "sensor": sensors[device, lane],
            "sensor_name": device_names.get(device) or None,
            "followed": followed,
            "version": stamp,
        }
        for (time, slot, mg_dl, device, lane, followed, stamp), moment in zip(
            readings, times, strict=True
        )
    ]


async def add_readings(batch: ReadingBatch, patient: OwnPatient, request: Request) -> Response:
    """Store CGM readings, in any order. Sending a batch again adds nothing."""
    is_small = len(batch.readings) <= INLINE_ITEMS
    items = batch.to_readings() if is_small else await in_thread(batch.to_readings)
    verdicts = await group_commit(request.app).add(Batch(patient, Origin(Source.API), items))
    return json_answer(counts_of(IngestResult.of(verdicts)))


async def _add_quickly(request: Request, _db: Database, patient: Patient) -> Response | None:
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        return None
    try:
        batch = ReadingBatch.model_validate(orjson.loads(await request.body()))
    except ValueError:
        return None
    return await add_readings(batch, patient, request)


def list_readings(
    page: PageQuery, patient: GlucoseReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> Response:
    """Oldest first, from every sensor."""
    time, slot = page.first
    first = ReadingId(time, int(slot) if slot in ("1", "2", "3") else 0)
    fetched, names = history.all_sensors_page(db, patient, first, page.end, page.fetch_limit)
    readings, cursor = page.cut(fetched, lambda reading: (reading.time, str(reading.slot)))
    listed = to_response(readings, names, unit)
    return json_answer({"unit": unit, "readings": listed, "next": cursor})


async def _list_quickly(request: Request, db: Database, patient: Patient) -> Response | None:
    try:
        asked = _PlainQuery.model_validate(dict(request.query_params))
    except ValueError:
        return None
    if not 0 <= min(asked.end, now() + CLOCK_SKEW_SECONDS) - asked.start <= 2 * DAY:
        return None
    page = Page((asked.start, ""), asked.end, asked.limit)
    return await read_on_event_loop(db, list_readings, page, patient, db, asked.unit)


router.add_api_route(
    "/readings",
    add_readings,
    methods=["POST"],
    response_model=BatchResult,
    route_class_override=route_with(_add_quickly),
)
router.add_api_route(
    "/readings",
    list_readings,
    response_model=ReadingPage,
    route_class_override=route_with(_list_quickly),
)


@router.get("/readings/latest")
def get_latest_reading(
    patient: GlucoseReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> LatestReading:
    """Of the sensor that is followed, however old it is. 404 before the first."""
    reading, change = history.latest_reading(db, patient)
    age = max(now() - reading.time, 0)
    return LatestReading(
        unit=unit,
        time=reading.time,
        value=unit.from_mg_dl(reading.mg_dl),
        change=None if change is None else unit.from_mg_dl(change),
        trend=None if change is None else trend_of(change),
        age_seconds=age,
        is_stale=age > STALE_SECONDS,
    )


@router.patch("/readings/{reading_id}", response_model=StoredReading)
def correct_reading(
    reading_id: IdInPath, change: ReadingChange, patient: OwnPatient, db: Db, version: SeenVersion
) -> Response:
    """Answers in the unit that was sent."""
    try:
        mg_dl = checked_mg_dl(change.value, change.unit)
    except ValueError as error:
        raise InvalidInputError(str(error)) from None
    parsed = ReadingId.parse(reading_id)
    corrections.correct_reading(db, patient, parsed, mg_dl, version)
    found = history.all_sensors_page(db, patient, parsed, parsed.time + 1, 1)
    [reading] = to_response(*found, change.unit)
    answer = json_answer(reading)
    answer.headers.update(etag(reading["version"]))
    return answer


@router.delete("/readings/{reading_id}", status_code=204)
def delete_reading(reading_id: IdInPath, patient: OwnPatient, db: Db, version: SeenVersion) -> None:
    """Sending the reading again does not bring it back."""
    corrections.delete_reading(db, patient, ReadingId.parse(reading_id), version)
