"""The state of a patient's loop and pump, and the age of what they wear."""

from pydantic import BaseModel, Field

from glycast.api.http.dependencies import Db, ReadablePatient, patient_router
from glycast.api.native.shared.fields import FromValue, GlucoseUnit, TimeOut
from glycast.domain.entries import Event, EventKind
from glycast.domain.glucose import Unit
from glycast.domain.loop import Loop, LoopState, Prediction
from glycast.domain.time import MINUTE
from glycast.services import loop_status

router = patient_router("loop")


class LoopPrediction(BaseModel):
    name: str | None = Field(description="IOB, COB, UAM or ZT; null for Loop's only curve")
    start: TimeOut
    values: list[float] = Field(description="At `start`, and every five minutes after it")


class LoopReport(BaseModel):
    """The loop's own figures. Once it has stalled they are withheld, since they are out of date."""

    app: str
    state: LoopState
    last_run_at: TimeOut | None = Field(description="Of its last run that succeeded")
    failure: str | None = Field(description="Why its last try failed, in its own words")
    insulin_units: float | None
    carbs_g: float | None
    predictions: list[LoopPrediction]


class PumpReport(FromValue):
    time: TimeOut
    reservoir_units: float | None
    reservoir_text: str | None = Field(description='To show in place of the number, as "50+ U"')
    battery_percent: float | None
    battery_volts: float | None
    is_suspended: bool = Field(serialization_alias="suspended")


class LastChange(BaseModel):
    kind: EventKind
    time: TimeOut


class Adjustment(BaseModel):
    kind: EventKind
    time: TimeOut
    end: TimeOut | None = Field(description="Null if it runs until it is turned off")
    text: str | None
    target_low: float | None
    target_high: float | None


class LoopStatus(BaseModel):
    loop: LoopReport | None
    pump: PumpReport | None
    phone_battery_percent: float | None
    changes: list[LastChange] = Field(description="Of sensor, site, insulin and pump battery")
    adjustments: list[Adjustment] = Field(description="The temporary target and override in force")


@router.get("/loop")
def get_loop_status(patient: ReadablePatient, db: Db, unit: GlucoseUnit = Unit.MG_DL) -> LoopStatus:
    """What Loop, Trio or AAPS last said. A part is null after three days of silence."""
    status = loop_status.current(db, patient)
    return LoopStatus(
        loop=_loop_report(status.loop, unit) if status.loop else None,
        pump=PumpReport.model_validate(status.pump) if status.pump else None,
        phone_battery_percent=status.phone_battery_percent,
        changes=[LastChange(kind=kind, time=time) for kind, time in status.changed_at.items()],
        adjustments=[_adjustment(event, unit) for event in status.adjustments],
    )


def _loop_report(loop: Loop, unit: Unit) -> LoopReport:
    run = loop.current
    return LoopReport(
        app=loop.latest.app,
        state=loop.state,
        last_run_at=loop.last_run_at,
        failure=loop.latest.failure,
        insulin_units=run.insulin_units if run else None,
        carbs_g=run.carbs_g if run else None,
        predictions=[_prediction(one, unit) for one in run.predictions] if run else [],
    )


def _prediction(prediction: Prediction, unit: Unit) -> LoopPrediction:
    values = [unit.from_mg_dl(mg_dl) for mg_dl in prediction.mg_dl]
    return LoopPrediction(name=prediction.name, start=prediction.start, values=values)


def _adjustment(event: Event, unit: Unit) -> Adjustment:
    minutes, low, high = event.duration_minutes, event.target_low_mg_dl, event.target_high_mg_dl
    return Adjustment(
        kind=event.kind,
        time=event.time,
        end=None if minutes is None else event.time + round(minutes * MINUTE),
        text=event.text,
        target_low=low and unit.from_mg_dl(low),
        target_high=high and unit.from_mg_dl(high),
    )
