"""A forecast on request, with what is on board and what there is to say of it."""

from dataclasses import dataclass, replace
from operator import attrgetter

from sqlalchemy import Connection

from glycast.domain.forecast import Forecast, ModelKind, RecordedForecast
from glycast.domain.insulin import LONGEST_ACTION_SECONDS, OnBoard, Therapy, TherapySource
from glycast.domain.loop import LoopRun
from glycast.domain.record import Record
from glycast.domain.time import END_OF_TIME, Instant, now
from glycast.domain.users import Patient
from glycast.models.forecast import insulin_notes
from glycast.models.forecast.forecaster import READINGS_LOOKBACK_SECONDS
from glycast.models.forecast.physiology.on_board import on_board
from glycast.services.forecasts import models, therapies
from glycast.services.forecasts.models import LoadedModel
from glycast.services.loop_status import loop_of
from glycast.storage.engine.database import Database
from glycast.storage.forecasts import forecasts, recent


@dataclass(frozen=True)
class Treatments:
    """All of it tells of doses and meals, and so is not for someone who may see glucose only."""

    on_board: OnBoard
    # A loop's latest run, if it is current and has figures of its own.
    loop: LoopRun | None
    explanation: str
    insulin_seen: str | None
    no_path_reason: str | None
    notes: list[str]
    logs_carbs: bool
    sensitivity_source: TherapySource


def forecast_at(
    db: Database, patient: Patient, at: Instant | None, kind: ModelKind
) -> tuple[LoadedModel, Forecast, Treatments]:
    moment, end = (now(), END_OF_TIME) if at is None else (at, at + 1)
    with db.read() as connection:
        subject = therapies.subject_of(connection, patient.key)
        personal = models.personal(connection, subject) if kind is ModelKind.PERSONAL else None
        record = _record(connection, patient, moment, end)
        loop = loop_of(connection, patient.key, moment)
    # A phone whose clock runs fast must get the forecast for what it has just sent.
    sent = [entries[-1].time for entries in (record.doses, record.meals) if entries]
    at = max([moment, *sent, *record.reading_times[-1:].tolist()])
    model, therapy = personal or models.general(), therapies.therapy_at(db, subject, moment)
    forecast = model.forecaster.forecast(record, at, therapy)
    run = loop.current if loop and loop.current and loop.current.insulin_units is not None else None
    treatments = _treatments(record, therapy, at, forecast, run)
    if treatments.no_path_reason:
        forecast = replace(forecast, if_nothing_eaten=None)
    return model, forecast, treatments


def on_board_now(db: Database, patient: Patient) -> tuple[float | None, float | None]:
    """Units and grams, which need no reading. Each is None if none has been logged lately."""
    at = now()
    with db.read() as connection:
        record = _record(connection, patient, at, at + 1)
        if not (record.doses or record.meals):
            return None, None
        subject = therapies.subject_of(connection, patient.key)
    acting = on_board(record, therapies.therapy_at(db, subject, at), at)
    return acting.insulin_units if record.doses else None, acting.carbs_g if record.meals else None


def recorded(
    db: Database, patient: Patient, first: tuple[Instant, str], end: Instant, limit: int
) -> list[RecordedForecast]:
    with db.read() as connection:
        return forecasts.page(connection, patient.key, first, end, limit)


def _record(connection: Connection, patient: Patient, at: Instant, end: Instant) -> Record:
    """All that may still be acting at `at`, and the injections of the day before that."""
    key, start = patient.key, at - LONGEST_ACTION_SECONDS
    zones = {key: patient.zone}
    record = recent.records(connection, zones, at - READINGS_LOOKBACK_SECONDS, start, end)[key]
    earlier = recent.injections(connection, [key], at - insulin_notes.DOSES_NEEDED_SECONDS, start)
    return replace(record, doses=sorted([*earlier[key], *record.doses], key=attrgetter("time")))


def _treatments(
    record: Record, therapy: Therapy, at: Instant, forecast: Forecast, loop: LoopRun | None
) -> Treatments:
    acting = on_board(record, therapy, at)
    seen = (
        insulin_notes.insulin_seen(record, therapy, at).seen if forecast.insulin_warning else None
    )
    due = insulin_notes.long_acting_due(therapy, record.zone, at)
    notes = [
        insulin_notes.repeated_long_acting(record, therapy, at),
        insulin_notes.missed_long_acting(record.doses, due, record.zone).seen if due else None,
    ]
    return Treatments(
        on_board=acting,
        loop=loop,
        explanation=insulin_notes.what_moves_it(acting, therapy),
        insulin_seen=seen,
        no_path_reason=insulin_notes.why_no_path(record, therapy, at),
        notes=list(filter(None, notes)),
        logs_carbs=therapy.logs_carbs,
        sensitivity_source=therapy.sensitivity_source,
    )
