"""Storing, correcting and deleting CGM readings."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, cast

from sqlalchemy import Connection

from glycast.domain.entries import Reading
from glycast.domain.errors import NotFoundError
from glycast.domain.ingest import (
    ACCEPTED,
    IngestResult,
    Origin,
    Source,
    Unreadable,
    Upload,
    Verdict,
)
from glycast.domain.limits import EARLIEST_TIME, check_range, check_time
from glycast.domain.sensors import NamedReading, ReadingId
from glycast.domain.time import Instant, now
from glycast.domain.users import Patient
from glycast.services.timeline.ingest import sensors
from glycast.services.timeline.ingest.batches import first_verdicts, spans
from glycast.services.timeline.ingest.changes import readings_changed
from glycast.services.timeline.ingest.known_readings import CLASH, KnownReadings, SentReading
from glycast.services.timeline.ingest.live import LiveNews
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.timeline import devices, reading_claims, readings
from glycast.storage.timeline.readings import StoredReading


def add_readings(
    db: Database, patient: Patient, items: Sequence[SentReading | Unreadable], source: Source
) -> IngestResult:
    with db.write() as connection:
        return store_readings(connection, patient, items, source)


def store_readings(
    connection: Connection,
    patient: Patient,
    items: Sequence[SentReading | Unreadable],
    source: Source,
    sender: str = "",
    device: str = "",
) -> IngestResult:
    """`sender` is the import's id. `device` names the sensor of readings that name none."""
    origin = Origin(source, sender, device)
    return IngestResult.of(judge_readings(connection, patient, items, origin))


def judge_readings(
    connection: Connection,
    patient: Patient,
    items: Sequence[SentReading | Unreadable],
    origin: Origin,
) -> list[Verdict]:
    """Store what is new, and say what became of each item. All items must be of one type."""
    arrival = now()

    def check(reading: SentReading) -> None:
        # A file's reader has judged its early dates already.
        if reading.time > EARLIEST_TIME or origin.source is not Source.IMPORT:
            check_time(reading.time, arrival)
        check_range("mg_dl", reading.mg_dl)

    @cache
    def number_of(name: str) -> int:
        return devices.number_of(connection, patient.key, origin.source, name)

    def device_of(reading: SentReading) -> tuple[int, str]:
        name = origin.device if isinstance(reading, Reading) else reading.device
        return number_of(name), name

    users.lock(connection, patient.key)
    news = LiveNews(arrival, device_of)
    verdicts, valid = [ACCEPTED] * len(items), cast(Sequence[SentReading], items)
    indexes: Sequence[int] = range(len(items))
    if not _all_pass(items, check):
        verdicts = first_verdicts(items, check)
        indexes = [index for index, verdict in enumerate(verdicts) if verdict is ACCEPTED]
        news.refused(item for item, verdict in zip(items, verdicts, strict=True) if verdict.reason)
    indexes = sorted(indexes, key=lambda index: valid[index][0])
    ordered = [valid[index] for index in indexes]
    times = list(map(itemgetter(0), ordered))
    is_named = bool(ordered) and not isinstance(ordered[0], Reading)
    names = map(itemgetter(2), ordered) if is_named else [origin.device] * len(ordered)
    numbers = list(map(number_of, names))
    has_changed = False
    for part in spans(times, sensors.CONTEXT_SECONDS):
        span = times[part.start], times[part.stop - 1]
        stored = sensors.around(connection, patient.key, span)
        known = KnownReadings(stored, origin)
        judged = list(map(known.admit, ordered[part], numbers[part]))
        if judged.count(ACCEPTED) < len(judged):
            for index, verdict in zip(indexes[part], judged, strict=True):
                verdicts[index] = verdict
            news.refused(valid[index] for index in indexes[part] if verdicts[index] is CLASH)
            news.repeated(ordered[part], stored)
        has_changed |= _write(connection, patient.key, origin, span, stored, known, news)
    if has_changed:
        readings_changed(connection, patient)
    news.send(connection, patient.key)
    return verdicts


def _all_pass(items: Sequence[Any], check: Callable[[Reading], None]) -> bool:
    """Every limit is a range, so a batch passes if its extremes do."""
    if not items or Unreadable in set(map(type, items)):
        return False
    times, values = (list(map(itemgetter(field), items)) for field in (0, 1))
    try:
        check(Reading(min(times), min(values)))
        check(Reading(max(times), max(values)))
    except ValueError:
        return False
    # NaN is neither the least nor the greatest.
    return math.isfinite(sum(values))


def _write(
    connection: Connection,
    patient_key: int,
    origin: Origin,
    span: tuple[Instant, Instant],
    stored: list[StoredReading],
    known: KnownReadings,
    news: LiveNews,
) -> bool:
    """Gives whether the trace may have changed."""
    readings.forget(connection, patient_key, known.replaced)
    reading_claims.forget(connection, patient_key, known.replaced)
    reading_claims.add(connection, patient_key, origin.sender, known.claimed)
    readings.change(connection, patient_key, [(id_, {"sender": ""}) for id_ in known.adopted])
    # A reading that two apps send belongs to the better ranked, whose series is then whole.
    moved = {row.id: device for row, _, device in known.echoed if device < row.device}
    readings.change(connection, patient_key, [(i, {"device": to}) for i, to in moved.items()])
    news.echoed(reading for _, reading, _ in known.echoed)
    if not (known.new or moved):
        return False
    standing = [row for row in stored if not row.deleted]
    if known.replaced or moved:
        kept = (row for row in standing if row.id not in known.replaced)
        standing = [row._replace(device=moved.get(row.id, row.device)) for row in kept]
    times, mg_dl, *uploaded = zip(*known.new, strict=True) if known.new else ((), ())
    # An uploader's name is an app's, which may relay two sensors. Any other names one sensor.
    named = zip(known.new, known.devices, strict=True)
    single = {device for one, device in named if type(one) is NamedReading and one.device}
    new = sensors.NewReadings(times, mg_dl, known.devices, origin.source is Source.IMPORT, single)
    lanes, followed = sensors.arrange(connection, patient_key, span, standing, new)
    if known.new:
        columns: dict[str, Sequence[Any]] = {"time": times, "slot": known.slots, "mg_dl": mg_dl}
        columns |= {"device": known.devices, "lane": lanes, "followed": followed}
        if isinstance(known.new[0], Upload):
            columns["sender"], columns["document"] = uploaded
        readings.insert(connection, patient_key, origin, columns)
        news.stored(known.new, lanes)
    return True


def correct_reading(
    connection: Connection, patient: Patient, old: StoredReading, mg_dl: float
) -> None:
    values = {"mg_dl": mg_dl, "corrected_from_mg_dl": old.corrected_from_mg_dl or old.mg_dl}
    readings.change(connection, patient.key, [(old.id, values | {"is_history": False})])
    readings_changed(connection, patient)


def remove_readings(
    connection: Connection, patient: Patient, ids: Sequence[ReadingId], **more: str
) -> None:
    """Marks them as deleted, and lets any other sensor that was running stand in for them."""
    values = {"deleted": True, "followed": False, "is_history": False, **more}
    readings.change(connection, patient.key, [(reading_id, values) for reading_id in ids])
    sensors.rearrange(connection, patient.key, (reading_id.time for reading_id in ids))
    readings_changed(connection, patient)


def locked_reading(
    connection: Connection, patient: Patient, reading_id: ReadingId
) -> StoredReading:
    users.lock(connection, patient.key)
    time = reading_id.time
    for row in readings.stored_between(connection, patient.key, time, time + 1):
        if row.id == reading_id:
            return row
    raise NotFoundError("There is no such reading.")
