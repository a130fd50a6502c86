"""What an alert says. It states facts, and never advises."""

from datetime import datetime
from typing import NamedTuple

from glycast.domain.alerts import Alert, AlertKind
from glycast.domain.entries import Reading
from glycast.domain.glucose import LOW_MG_DL, Unit
from glycast.domain.time import DAY, Instant
from glycast.domain.users import Patient

_TITLES = {
    AlertKind.URGENT_LOW: "Urgent low",
    AlertKind.LOW: "Low glucose",
    AlertKind.PREDICTED_LOW: "Low predicted",
    AlertKind.FAST_FALL: "Falling fast",
    AlertKind.UNUSUAL_ACTIVITY: "Unusual activity",
    AlertKind.HIGH: "High glucose",
    AlertKind.FAST_RISE: "Rising fast",
    AlertKind.NO_DATA: "No glucose data",
    AlertKind.TEST: "Test alert",
}


class Message(NamedTuple):
    title: str
    body: str
    urgent: bool = False


TEST_MESSAGE = Message(_TITLES[AlertKind.TEST], "Glycast's alerts will arrive here.")


def message(
    alert: Alert, patient: Patient, unit: Unit, now: Instant, newest: Reading | None = None
) -> Message:
    """Every value comes with its time, because a message may be read long after it was sent."""
    if alert.reading_time is None or alert.mg_dl is None:
        return TEST_MESSAGE

    def at(time: Instant) -> str:
        layout = "%H:%M %Z" if now - time < DAY / 2 else "%d %b %H:%M %Z"
        return datetime.fromtimestamp(time, patient.zone).strftime(layout)

    body = f"{_glucose(alert.mg_dl, unit)} at {at(alert.reading_time)}."
    if alert.kind is AlertKind.NO_DATA:
        body = f"No reading since {body}"
    elif alert.kind is AlertKind.PREDICTED_LOW:
        body += f" Glucose may fall under {_glucose(LOW_MG_DL, unit)} within 30 minutes."
    elif alert.kind is AlertKind.UNUSUAL_ACTIVITY:
        body += " Activity is well above the usual, and glucose is forecast to fall."
    if newest and newest.time > alert.reading_time:
        body += f" Latest: {_glucose(newest.mg_dl, unit)} at {at(newest.time)}."
    if alert.ended_at:
        return Message(f"{_TITLES[alert.kind]} earlier", body)
    return Message(_TITLES[alert.kind], body, urgent=alert.kind is AlertKind.URGENT_LOW)


def for_follower(told: Message, patient: Patient) -> Message:
    # The name is the patient's own text: in the body it cannot become a header.
    name = " ".join((patient.name or patient.email).split())
    return told._replace(body=f"{name}: {told.body} Not yet acknowledged.")


def _glucose(mg_dl: float, unit: Unit) -> str:
    return f"{mg_dl / unit.mg_dl_each:.{0 if unit is Unit.MG_DL else 1}f} {unit}"
