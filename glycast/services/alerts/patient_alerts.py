"""One patient's alerts, within a transaction that has locked them."""

from dataclasses import replace
from functools import cached_property

from sqlalchemy import Connection

from glycast.analysis import alert_conditions, alert_devices, alert_episodes, alert_sensors
from glycast.analysis.alert_conditions import Condition
from glycast.domain.alerts import (
    DEVICE_KINDS,
    Alert,
    AlertKind,
    Finding,
    Heard,
    Outlook,
    Rule,
    SensorState,
)
from glycast.domain.entries import Reading
from glycast.domain.forecast import Forecast
from glycast.domain.glucose import LOW_MG_DL
from glycast.domain.loop import LoopStatus
from glycast.domain.time import DAY, END_OF_TIME, MINUTE, Instant, now
from glycast.domain.users import Patient
from glycast.notifications import wording
from glycast.services.alerts import activity_alert, notices, telling
from glycast.services.alerts.arrivals import LIVE_SECONDS
from glycast.storage.accounts import users
from glycast.storage.alerts import alerts
from glycast.storage.alerts.alert_state import AlertState
from glycast.storage.timeline import readings

_READING_KINDS = (
    AlertKind.URGENT_LOW,
    AlertKind.LOW,
    AlertKind.FAST_FALL,
    AlertKind.HIGH,
    AlertKind.FAST_RISE,
)
# Two apps stamp one reading up to this far apart.
_SAME_READING_SECONDS = 150
# A phone whose readings all arrive old is not silent while they keep arriving.
_SILENCE_AFTER_ARRIVAL_SECONDS = 20 * MINUTE
_DEVICES_CHECKED_EVERY_SECONDS = 2 * MINUTE


class PatientAlerts:
    """While nothing is raised, and the rules are the default ones, it runs no statement."""

    def __init__(
        self,
        connection: Connection,
        patient_key: int,
        state: AlertState,
        active: dict[AlertKind, Alert],
    ) -> None:
        self._connection, self._key, self._now = connection, patient_key, now()
        self._state, self._active = state, active
        # Whether `state` must be stored, and whether an open stream has something to look at.
        self.state_changed = self.has_news = False

    def on_reading(self, heard: Heard, arrived_at: Instant) -> None:
        """However long it waited to be judged, it counts if it is its sensor's newest."""
        sensors, before = self._state.sensors, self._state.sensors.get(heard.sensor)
        low_mg_dl = max(self._rule(AlertKind.LOW).threshold or 0, LOW_MG_DL)
        sensor, is_newest = alert_sensors.hear(before, heard, arrived_at, low_mg_dl)
        if sensor == before:
            return
        self.state_changed = True
        self._state.sensors = alert_sensors.worn(sensors | {heard.sensor: sensor})
        if not is_newest or heard.sensor not in self._state.sensors:
            return
        rules = {kind: self._rule(kind) for kind in _READING_KINDS}
        recent = [sensor.reading]
        if any(alert_conditions.needs_history(*kind_and_rule) for kind_and_rule in rules.items()):
            recent = self._history(heard.sensor, sensor)
        for kind, rule in rules.items():
            self._advance(kind, alert_conditions.of_readings(kind, rule, recent), heard.sensor)
        if silence := self._active.get(AlertKind.NO_DATA):
            self._save(alert_episodes.ended(silence, self._now))
        self._check_silence()
        self._name_a_wrong_clock(sensor)

    def on_outlook(self, outlook: Outlook) -> None:
        if outlook.forecast:
            self._on_forecast(outlook.forecast)
            self.has_news = True
        for finding in outlook.findings:
            self._on_finding(finding)

    def on_clock(self) -> None:
        for alert in list(self._active.values()):
            if alert.repeat_at is not None and alert.repeat_at <= self._now:
                alert = alert_episodes.sent_again(alert, self._rule(alert.kind), self._now)
            self._save(alert)
        if (due_at := self._state.silence_due_at) is not None and due_at <= self._now:
            self._check_silence()

    def on_devices(self, status: LoopStatus) -> None:
        rules = {kind: self._rule(kind) for kind in DEVICE_KINDS}
        for finding in alert_devices.findings(rules, status, self._now):
            self._on_finding(finding)
        stored = [self._state.rules[kind] for kind in DEVICE_KINDS]
        is_wanted = any(rule.enabled or any(p.enabled for p in rule.periods) for rule in stored)
        again_at = self._now + _DEVICES_CHECKED_EVERY_SECONDS
        self._state.devices_due_at, self.state_changed = again_at if is_wanted else None, True

    def end_those_switched_off(self) -> None:
        """A rule that is off may never be judged again, and its alert would stay for ever."""
        for kind, alert in list(self._active.items()):
            if not self._rule(kind).enabled:
                self._save(alert_episodes.ended(alert, self._now))

    @cached_property
    def _patient(self) -> Patient:
        return users.get(self._connection, self._key)

    def _rule(self, kind: AlertKind) -> Rule:
        rule = self._state.rules[kind]
        return (
            alert_conditions.rule_at(rule, self._now, self._patient.zone) if rule.periods else rule
        )

    def _history(self, sensor_id: str, sensor: SensorState) -> list[Reading]:
        """The sensor's readings up to its newest, with those that the record refused."""
        end = sensor.reading.time
        start = end - alert_conditions.READINGS_NEEDED_SECONDS
        stored = readings.of_sensor(self._connection, self._key, sensor_id, start, end)
        return [*sorted({*stored, *(r for r in sensor.refused if r.time < end)}), sensor.reading]

    def _on_forecast(self, forecast: Forecast) -> None:
        """It counts only while the reading that it was made from is a sensor's newest."""
        sensors = self._state.sensors
        distances = {id_: abs(one.reading.time - forecast.based_on) for id_, one in sensors.items()}
        distance, sensor_id = min(((d, id_) for id_, d in distances.items()), default=(DAY, ""))
        if distance > _SAME_READING_SECONDS or self._now - forecast.based_on >= LIVE_SECONDS:
            return
        mg_dl = sensors[sensor_id].reading.mg_dl
        rule = self._rule(AlertKind.PREDICTED_LOW)
        condition = alert_conditions.of_forecast(rule, forecast, mg_dl)
        self._advance(AlertKind.PREDICTED_LOW, condition, sensor_id)
        rule = self._rule(AlertKind.UNUSUAL_ACTIVITY)
        condition = activity_alert.condition(self._connection, self._key, rule, forecast, mg_dl)
        self._advance(AlertKind.UNUSUAL_ACTIVITY, condition, sensor_id)

    def _on_finding(self, finding: Finding) -> None:
        rule, last = self._rule(finding.kind), self._active.get(finding.kind)
        if last is None and finding.seen and rule.enabled:
            last = alerts.last_of_kind(self._connection, self._key, finding.kind, self._now - DAY)
            if last:
                self._active[last.kind] = last
        newest = alert_sensors.newest(self._state.sensors.values())
        current = newest if newest and self._now - newest.taken_at < LIVE_SECONDS else None
        for alert in alert_episodes.advance_finding(finding, rule, last, current, self._now):
            self._save(alert)

    def _check_silence(self) -> None:
        """Raises no data once: someone who has taken their sensor off should not be nagged."""
        self.state_changed = True
        newest = alert_sensors.newest(self._state.sensors.values()) or self._newest_stored()
        rule = self._rule(AlertKind.NO_DATA)
        silence = self._active.get(AlertKind.NO_DATA)
        is_raised = silence is not None and silence.ended_at is None
        if newest and rule.enabled and not is_raised and self._now >= _silent_at(newest, rule):
            self._save(alert_episodes.raised(AlertKind.NO_DATA, rule, newest, self._now))
            is_raised = True
        if newest is None or self._now >= newest.arrived_at + DAY:
            self._state.sensors, self._state.silence_due_at = {}, None
        elif rule.periods and not is_raised:
            # The rule may change with the time of day while the silence lasts.
            self._state.silence_due_at = max(newest.taken_at + LIVE_SECONDS, self._now + MINUTE)
        elif rule.enabled and not is_raised:
            self._state.silence_due_at = _silent_at(newest, rule)
        else:
            self._state.silence_due_at = newest.arrived_at + DAY

    def _newest_stored(self) -> SensorState | None:
        """For a silence that began under 0.1.0, which kept nothing of each sensor."""
        reading = readings.newest(self._connection, self._key, END_OF_TIME)
        return SensorState(reading, reading.time) if reading else None

    def _name_a_wrong_clock(self, sensor: SensorState) -> None:
        named_at = self._state.clock_named_at
        if alert_sensors.has_wrong_clock(sensor) and (not named_at or self._now - named_at > DAY):
            self._state.clock_named_at = self._now
            title, body = wording.WRONG_CLOCK_TITLE, wording.wrong_clock(sensor)
            notices.queue(self._connection, self._key, title, body, guardians=True)

    def _advance(self, kind: AlertKind, condition: Condition, sensor_id: str) -> None:
        if condition is Condition.HOLDS or kind in self._active:
            rule, sensors = self._rule(kind), self._state.sensors
            for alert in alert_episodes.advance(
                kind, rule, condition, self._active, sensor_id, sensors, self._now
            ):
                self._save(alert)

    def _save(self, alert: Alert) -> None:
        """Stores what changed, and notifies whoever is due to hear of it."""
        before = self._active.get(alert.kind)
        is_sent = before is None or before.id != alert.id or before.times_sent < alert.times_sent
        escalates = alert.escalate_at is not None and alert.escalate_at <= self._now
        if escalates:
            alert = replace(alert, escalate_at=None, escalated_at=self._now)
        if alert != before:
            alerts.save(self._connection, self._key, alert)
            self._active[alert.kind], self.has_news = alert, True
        if is_sent:
            telling.tell_patient_and_guardians(self._connection, self._patient, alert)
        if escalates or (is_sent and alert.escalated_at and not alert.ended_at):
            telling.tell_followers(self._connection, self._patient, alert)


def _silent_at(newest: SensorState, rule: Rule) -> Instant:
    wait = rule.for_minutes * MINUTE
    after_arrival = min(wait, _SILENCE_AFTER_ARRIVAL_SECONDS)
    return max(newest.taken_at + wait, newest.arrived_at + after_arrival)
