"""Reading, acknowledging and testing alerts."""

from pydantic import BaseModel, Field

from glycast.access import access
from glycast.api.http.dependencies import (
    Caller,
    Db,
    GlucoseReadablePatient,
    OwnPatient,
    patient_router,
)
from glycast.api.native.shared.fields import Change, FromValue, TimeOut
from glycast.api.native.shared.paging import PageQuery, UnitQuery
from glycast.domain import alerts
from glycast.domain.alerts import LONGEST_SNOOZE_MINUTES, AlertKind
from glycast.domain.glucose import Unit
from glycast.domain.time import now
from glycast.domain.users import Patient
from glycast.notifications import wording
from glycast.services.alerts import live, reach, responding
from glycast.storage.engine.database import Database

router = patient_router("alerts")


class Alert(BaseModel):
    id: str
    kind: AlertKind
    time: TimeOut = Field(description="When it was raised")
    title: str
    text: str
    value: float | None = Field(description="The reading that raised it, or else the newest then")
    unit: Unit
    reading_time: TimeOut | None
    times_sent: int
    snoozed_until: TimeOut
    acknowledged_at: TimeOut | None
    acknowledged_by: str | None
    escalated_at: TimeOut | None
    ended_at: TimeOut | None
    repeat_at: TimeOut | None = Field(description="When it is sent again, even with no reading")
    comes_again: str | None = Field(description="When it is next sent, in words; null if never")


class AlertPage(BaseModel):
    alerts: list[Alert]
    next: str | None
    warning: str | None = Field(description="Set while the patient has no working channel")
    clock_warning: str | None = Field(description="Set while a phone's clock is wrong")


class Acknowledgement(Change):
    snooze_minutes: int | None = Field(
        None, ge=1, le=LONGEST_SNOOZE_MINUTES, description="The rule's own, if unset"
    )


class AlertTest(Change):
    followers: bool = Field(False, description="Send it to them too. Guardians always get it")


class ChannelReach(FromValue):
    name: str
    outcome: reach.Outcome = Field(description="`delivered` means that its service took it")
    delivered_at: TimeOut | None
    error: str | None


class Recipient(BaseModel):
    id: str
    name: str
    relation: reach.Relation
    channels: list[ChannelReach]


class Recipients(BaseModel):
    recipients: list[Recipient]


class SentTest(Alert, Recipients):
    warning: str | None = Field(description="Set while the patient has no working channel")


def shown(
    alert: alerts.Alert, patient: Patient, unit: Unit, tells_of_entries: bool = False
) -> Alert:
    """`tells_of_entries` is for a reader who may see meals and doses."""
    message = wording.message(alert, patient, unit, now(), tells_of_entries=tells_of_entries)
    fields = {name: getattr(alert, name) for name in alert.__slots__}
    if alert.acknowledged_by == patient.email and not patient.has_login:
        fields["acknowledged_by"] = wording.name_of(patient)
    return Alert(
        **fields,
        time=alert.raised_at,
        title=message.title,
        text=message.body,
        value=alert.mg_dl and unit.from_mg_dl(alert.mg_dl),
        unit=unit,
        comes_again=wording.comes_again(alert, patient, now()),
    )


def _recipients(db: Database, patient: Patient, alert_id: str) -> list[Recipient]:
    return [
        Recipient(
            id=one.user.id,
            name=wording.name_of(one.user),
            relation=one.relation,
            channels=[ChannelReach.model_validate(channel) for channel in one.channels],
        )
        for one in reach.of_alert(db, patient, alert_id)
    ]


@router.get("/alerts")
def list_alerts(
    page: PageQuery,
    patient: GlucoseReadablePatient,
    caller: Caller,
    db: Db,
    unit: UnitQuery = Unit.MG_DL,
) -> AlertPage:
    """Oldest first."""
    fetched = responding.page(db, patient, page.first, page.end, page.fetch_limit)
    found, cursor = page.cut(fetched, lambda alert: (alert.raised_at, alert.id))
    sees_entries = responding.sees_entries(db, caller, patient)
    return AlertPage(
        alerts=[shown(alert, patient, unit, sees_entries) for alert in found],
        next=cursor,
        warning=reach.warning(db, patient, caller),
        clock_warning=live.clock_warning(db, patient),
    )


@router.post("/alerts/test", status_code=201)
def send_test_alert(
    patient: OwnPatient, caller: Caller, db: Db, test: AlertTest | None = None
) -> SentTest:
    """It takes a real alert's way, as loudly as an urgent low. Its recipients show how far."""
    alert = responding.send_test(db, patient, bool(test and test.followers))
    return SentTest(
        **dict(shown(alert, patient, Unit.MG_DL)),
        recipients=_recipients(db, patient, alert.id),
        warning=reach.warning(db, patient, caller),
    )


@router.get("/alerts/{alert_id}/recipients")
def list_recipients(alert_id: str, patient: OwnPatient, db: Db) -> Recipients:
    """Everyone who gets the patient's alerts, and what became of this one on their channels."""
    return Recipients(recipients=_recipients(db, patient, alert_id))


@router.post("/alerts/{alert_id}/acknowledge")
def acknowledge_alert(
    alert_id: str,
    patient: GlucoseReadablePatient,
    caller: Caller,
    db: Db,
    acknowledgement: Acknowledgement | None = None,
    unit: UnitQuery = Unit.MG_DL,
) -> Alert:
    """Stops its repeats and escalation, and snoozes it. For the patient or a follower."""
    access.require_may_acknowledge(db, caller, patient)
    minutes = acknowledgement.snooze_minutes if acknowledgement else None
    alert = responding.acknowledge(db, patient, caller, alert_id, minutes)
    return shown(alert, patient, unit, responding.sees_entries(db, caller, patient))
