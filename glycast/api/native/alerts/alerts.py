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
from glycast.api.native.shared.fields import Change, TimeOut
from glycast.api.native.shared.paging import PageQuery, UnitQuery
from glycast.domain import alerts
from glycast.domain.alerts import LONGEST_SNOOZE_MINUTES, AlertKind
from glycast.domain.glucose import Unit
from glycast.domain.time import now
from glycast.domain.users import Patient
from glycast.notifications import wording
from glycast.services.alerts import channels, responding

router = patient_router("alerts")


class Alert(BaseModel):
    id: str
    kind: AlertKind
    time: TimeOut = Field(description="When it was raised")
    title: str
    text: str
    value: float | None = Field(description="The newest reading then")
    unit: Unit
    reading_time: TimeOut | None
    times_sent: int
    snoozed_until: TimeOut
    acknowledged_at: TimeOut | None
    acknowledged_by: str | None
    escalated_at: TimeOut | None
    ended_at: TimeOut | None


class AlertPage(BaseModel):
    alerts: list[Alert]
    next: str | None
    warning: str | None = Field(description="Set while the patient has no working channel")


class Acknowledgement(Change):
    snooze_minutes: int | None = Field(
        None, ge=1, le=LONGEST_SNOOZE_MINUTES, description="The rule's own, if unset"
    )


class AlertTest(Change):
    followers: bool = Field(False, description="Send it to them too")


class SentTest(Alert):
    warning: str | None = Field(description="Set while the patient has no working channel")


def shown(alert: alerts.Alert, patient: Patient, unit: Unit) -> Alert:
    message = wording.message(alert, patient, unit, now())
    return Alert(
        **{name: getattr(alert, name) for name in alert.__slots__},
        time=alert.raised_at,
        title=message.title,
        text=message.body,
        value=alert.mg_dl and unit.from_mg_dl(alert.mg_dl),
        unit=unit,
    )


@router.get("/alerts")
def list_alerts(
    page: PageQuery, patient: GlucoseReadablePatient, db: Db, unit: UnitQuery = Unit.MG_DL
) -> AlertPage:
    """Oldest first."""
    fetched = responding.page(db, patient, page.first, page.end, page.fetch_limit)
    found, cursor = page.cut(fetched, lambda alert: (alert.raised_at, alert.id))
    warning = channels.delivery_warning(db, patient)
    return AlertPage(alerts=[shown(a, patient, unit) for a in found], next=cursor, warning=warning)


@router.post("/alerts/test", status_code=201)
def send_test_alert(patient: OwnPatient, db: Db, test: AlertTest | None = None) -> SentTest:
    """To open streams and every channel. The channels then show whether it arrived."""
    alert = responding.send_test(db, patient, bool(test and test.followers))
    warning = channels.delivery_warning(db, patient)
    return SentTest(**dict(shown(alert, patient, Unit.MG_DL)), warning=warning)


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
    return shown(responding.acknowledge(db, patient, caller, alert_id, minutes), patient, unit)
