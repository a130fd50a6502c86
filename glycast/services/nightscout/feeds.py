"""What one socket has been told, and what is new to it."""

import time
from collections.abc import Sequence
from typing import Any, TypeAlias

from glycast.domain.alerts import (
    LONGEST_SNOOZE_MINUTES,
    URGENT_LOW_LONGEST_SNOOZE_MINUTES,
    Alert,
    AlertKind,
)
from glycast.domain.entries import Reading
from glycast.domain.nightscout import Access, Collection
from glycast.domain.time import END_OF_TIME, MINUTE, now
from glycast.formats.nightscout.documents import for_v3
from glycast.notifications import wording
from glycast.services.alerts import responding
from glycast.services.nightscout import reading
from glycast.storage.alerts import alerts
from glycast.storage.engine.database import Database
from glycast.storage.timeline import readings

Event: TypeAlias = tuple[str, dict[str, Any]]

_CHANGES_AT_A_TIME = 200
# An app's backfill can hold years of readings, and a phone's queue is held in our memory.
_OLDEST_PUSHED_MS = 7 * 24 * 60 * MINUTE * 1000
# AAPS dismisses its alarms on receiving any reading that is this fresh.
_FRESH_SECONDS = 15 * MINUTE
# Readings go to it on another socket. By then it has had the one that an alarm must follow.
_AFTER_READING_SECONDS = 2.0
_CLEAR = {"clear": True, "title": "All Clear", "message": ""}
_EVENT_NAMES = {
    AlertKind.URGENT_LOW: "low",
    AlertKind.LOW: "low",
    AlertKind.PREDICTED_LOW: "low",
    AlertKind.HIGH: "high",
    AlertKind.NO_DATA: "timeago",
}


class StorageFeed:
    seconds_to_wait: float | None = None

    def __init__(self, db: Database, access: Access, collections: Sequence[Collection]) -> None:
        key = access.patient.key
        self._db = db
        self._cursors = dict.fromkeys(collections, reading.latest_stamps(db, [key]).get(key, 0))

    def news(self, access: Access) -> list[Event]:
        """Empty only once there is no more."""
        events: list[Event] = []
        for collection in self._cursors:
            events += self._news_of(access, collection)
        return events

    def _news_of(self, access: Access, collection: Collection) -> list[Event]:
        events: list[Event] = []
        while not events and (
            rows := reading.changed_since(
                self._db, access, collection, self._cursors[collection], _CHANGES_AT_A_TIME
            )
        ):
            self._cursors[collection] = rows[-1][1]
            is_bulky = collection is Collection.ENTRIES
            recent = [r for r in rows if not is_bulky or r[0] > now() * 1000 - _OLDEST_PUSHED_MS]
            events = [_storage_event(collection, for_v3(collection, row)) for row in recent]
        return events


def _storage_event(collection: Collection, document: dict[str, Any]) -> Event:
    if document.get("isValid") is False:
        return "delete", {"colName": collection.value, "identifier": document["identifier"]}
    name = "update" if "modifiedBy" in document else "create"
    return name, {"colName": collection.value, "doc": document}


class AlarmFeed:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._sounding: dict[AlertKind, Alert] = {}
        self._fresh: set[Reading] = set()
        self._again_at: float | None = None

    @property
    def seconds_to_wait(self) -> float | None:
        """Until it has news even if nothing changes."""
        return self._again_at and max(0, self._again_at - time.monotonic())

    def news(self, access: Access) -> list[Event]:
        key = access.patient.key
        with self._db.read() as connection:
            active = alerts.active(connection, key).values()
            series = readings.by_sensor(connection, key, now() - _FRESH_SECONDS, END_OF_TIME)
        is_due_again = self._follows_a_reading({r for one in series for r in one.readings})
        before = self._sounding
        self._sounding = {a.kind: a for a in active if not (a.ended_at or a.acknowledged_at)}
        cleared = before.keys() - self._sounding.keys()
        told = {(alert.id, alert.times_sent) for alert in before.values()}
        events: list[Event] = [("clear_alarm", _CLEAR | {"group": kind.value}) for kind in cleared]
        # AAPS dismisses every alarm on a clearance, so those that go on are sent again.
        return events + [
            _alarm(access, alert)
            for alert in self._sounding.values()
            if cleared or is_due_again or (alert.id, alert.times_sent) not in told
        ]

    def _follows_a_reading(self, fresh: set[Reading]) -> bool:
        """True once, a moment after each new reading, which has dismissed the alarms."""
        is_due = self.seconds_to_wait == 0
        if is_due:
            self._again_at = None
        if fresh - self._fresh:
            self._again_at = time.monotonic() + _AFTER_READING_SECONDS
        self._fresh = fresh
        return is_due

    def acknowledge(self, access: Access, group: Any, snooze_ms: Any) -> None:
        alert = next((alert for alert in self._sounding.values() if alert.kind == group), None)
        if alert is None or access.uploader.read_only:
            return
        is_urgent = alert.kind is AlertKind.URGENT_LOW
        longest = URGENT_LOW_LONGEST_SNOOZE_MINUTES if is_urgent else LONGEST_SNOOZE_MINUTES
        asked = snooze_ms // (MINUTE * 1000) if type(snooze_ms) is int else 0
        minutes = min(asked, longest) if asked > 0 else None
        responding.acknowledge(self._db, access.patient, access.patient, alert.id, minutes)


def _alarm(access: Access, alert: Alert) -> Event:
    message = wording.message(alert, access.patient, access.patient.unit, now())
    is_urgent = alert.kind is AlertKind.URGENT_LOW
    return "urgent_alarm" if is_urgent else "alarm", {
        "level": 2 if is_urgent else 1,
        "title": message.title,
        "message": message.body,
        "eventName": _EVENT_NAMES.get(alert.kind, alert.kind.value),
        "group": alert.kind.value,
        "key": alert.id,
    }
