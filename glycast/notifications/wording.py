"""What an alert says. It states facts, and never advises."""

from datetime import datetime
from typing import NamedTuple

from glycast.domain.alerts import (
    DEVICE_KINDS,
    FAST_CLOCK_SECONDS,
    URGENT_REPEAT_MINUTES,
    Alert,
    AlertKind,
    SensorState,
)
from glycast.domain.glucose import LOW_MG_DL, Unit
from glycast.domain.limits import CLOCK_SKEW_SECONDS
from glycast.domain.time import DAY, MINUTE, Instant
from glycast.domain.users import Patient, User

_TITLES = {
    AlertKind.URGENT_LOW: "Urgent low",
    AlertKind.LOW: "Low glucose",
    AlertKind.PREDICTED_LOW: "Low predicted",
    AlertKind.INSULIN: "Insulin warning",
    AlertKind.FAST_FALL: "Falling fast",
    AlertKind.UNUSUAL_ACTIVITY: "Unusual activity",
    AlertKind.HIGH: "High glucose",
    AlertKind.FAST_RISE: "Rising fast",
    AlertKind.NO_DATA: "No glucose data",
    AlertKind.MISSED_LONG_ACTING: "Long-acting dose not logged",
    AlertKind.LOOP_STALLED: "Loop not running",
    AlertKind.RESERVOIR_LOW: "Reservoir low",
    AlertKind.OLD_SITE: "Site is old",
    AlertKind.TEST: "Test alert",
}
# What follows the reading. `low` is the level of a low, in the reader's unit.
_EXPLANATIONS = {
    AlertKind.PREDICTED_LOW: "Glucose may fall under {low} within 30 minutes.",
    AlertKind.INSULIN: "The insulin that is still acting may take glucose under {low}.",
    AlertKind.UNUSUAL_ACTIVITY: "Activity is well above usual, and glucose is forecast to fall.",
    AlertKind.MISSED_LONG_ACTING: "It may have been taken and not logged.",
    AlertKind.LOOP_STALLED: "It may have stopped, or only stopped uploading.",
    AlertKind.RESERVOIR_LOW: "The reservoir is under the limit set for this alert.",
    AlertKind.OLD_SITE: "It may have been changed and not logged.",
    AlertKind.TEST: "Glycast's alerts will arrive here.",
}
WRONG_CLOCK_TITLE = "Check the phone's clock"
DEVICE_GONE_TITLE = "A device no longer gets alerts"
# A reading that is older than this when it raises an alert has its age stated.
_OLD_SECONDS = 5 * MINUTE


class Message(NamedTuple):
    title: str
    body: str
    # It is sent at a service's loudest, or at its quietest.
    urgent: bool = False
    quiet: bool = False
    # A later message about the same thing takes this one's place on a phone.
    tag: str | None = None
    # Where a tap leads, and where a POST acknowledges it.
    page_url: str | None = None
    acknowledge_url: str | None = None


GREETING = Message(_TITLES[AlertKind.TEST], _EXPLANATIONS[AlertKind.TEST])


def message(
    alert: Alert,
    patient: Patient,
    unit: Unit,
    now: Instant,
    latest: SensorState | None = None,
    tells_of_entries: bool = False,
) -> Message:
    """Every value comes with its time, because a message may be read long after it was sent.

    Unless `tells_of_entries`, it says nothing of meals and doses, which a reader may not be shown.
    """
    sentences = [
        alert.seen if tells_of_entries else None,
        *_about_reading(alert, patient, unit, now),
        _EXPLANATIONS.get(alert.kind, "").format(low=_glucose(LOW_MG_DL, unit)),
    ]
    if latest and alert.reading_time and latest.taken_at > alert.reading_time:
        when = _time(latest.taken_at, patient, now)
        sentences.append(f"Latest: {_glucose(latest.reading.mg_dl, unit)} at {when}.")
    title, body = _TITLES[alert.kind], " ".join(filter(None, sentences))
    if alert.ended_at and alert.kind is not AlertKind.TEST:
        return Message(f"{title} earlier", body)
    # A test is as loud as an urgent low, so that it shows what the phone will do with one.
    return Message(title, body, urgent=alert.kind in (AlertKind.URGENT_LOW, AlertKind.TEST))


def comes_again(alert: Alert, patient: Patient, now: Instant) -> str | None:
    """When the alert will next be sent, as a sentence. None if it never will."""
    if alert.repeat_at and alert.ended_at:
        when = _time(alert.repeat_at, patient, now)
        return f"It is over. Until it is acknowledged, a reminder comes hourly, next at {when}."
    if alert.repeat_at:
        return f"It comes again every {URGENT_REPEAT_MINUTES} minutes until it is acknowledged."
    if alert.ended_at:
        return None
    if alert.kind is AlertKind.NO_DATA:
        return "It does not come again during this silence."
    if alert.kind in DEVICE_KINDS:
        return f"It comes again at {_time(alert.snoozed_until, patient, now)}, if it still holds."
    if alert.snoozed_until <= now:
        return "You will be told again if the next reading still shows it."
    when = _time(alert.snoozed_until, patient, now)
    return f"You will be told again if a reading after {when} still shows it."


def wrong_clock(sensor: SensorState) -> str:
    sender = " ".join((sensor.device or "the phone").split())
    minutes = round(abs(sensor.lateness_seconds) / MINUTE)
    if sensor.lateness_seconds > 0:
        return (
            f"Readings from {sender} keep arriving {minutes} minutes old. Its clock or time zone "
            "may be wrong, or it passes them on late."
        )
    told = f"The clock of {sender} is {minutes} minutes fast. Set its time automatically."
    if -sensor.lateness_seconds > CLOCK_SKEW_SECONDS:
        told += " Until then its readings raise alerts, but are not kept or shown."
    return told


def device_gone(channel_name: str) -> str:
    return f"Alerts no longer reach {channel_name}. Open Glycast there to turn them on again."


def name_of(user: User) -> str:
    return " ".join((user.name or user.email).split())


def naming(told: Message, patient: Patient) -> Message:
    # The name is the patient's own text: in the body it cannot become a header.
    return told._replace(body=f"{name_of(patient)}: {told.body}")


def _about_reading(alert: Alert, patient: Patient, unit: Unit, now: Instant) -> list[str]:
    if alert.reading_time is None or alert.mg_dl is None:
        return []
    reading = f"{_glucose(alert.mg_dl, unit)} at {_time(alert.reading_time, patient, now)}."
    if alert.kind is AlertKind.NO_DATA:
        return [f"No reading since {reading}"]
    sentences = [reading]
    if (age := alert.raised_at - alert.reading_time) > _OLD_SECONDS:
        sentences.append(f"That reading was already {round(age / MINUTE)} minutes old.")
    if alert.clock_fast_seconds >= FAST_CLOCK_SECONDS:
        minutes = round(alert.clock_fast_seconds / MINUTE)
        sentences.append(f"The clock of the phone that sent it is {minutes} minutes fast.")
    return sentences


def _time(time: Instant, patient: Patient, now: Instant) -> str:
    layout = "%H:%M %Z" if now - time < DAY / 2 else "%d %b %H:%M %Z"
    return datetime.fromtimestamp(time, patient.zone).strftime(layout)


def _glucose(mg_dl: float, unit: Unit) -> str:
    return f"{mg_dl / unit.mg_dl_each:.{0 if unit is Unit.MG_DL else 1}f} {unit}"
