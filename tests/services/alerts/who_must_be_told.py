"""Who must have heard of a low, and by when. It knows true times, and none of Glycast's code."""

from dataclasses import dataclass, field

MINUTE = 60
SNOOZE = 30 * MINUTE
URGENT, LOW = "Urgent low", "Low glucose"


@dataclass
class Episode:
    begins_under: int
    ends_at: int
    sensors: set = field(default_factory=set)
    began: int | None = None
    # Since when it has waited for an answer, and when it last got one.
    ringing_since: int | None = None
    answered: int | None = None
    raised: int | None = None
    times_raised: int = 0

    def hear(self, sensor, mg_dl, time):
        if mg_dl >= self.ends_at:
            self.sensors.discard(sensor)
            if not self.sensors:
                self.began = self.ringing_since = self.answered = None
        elif mg_dl < self.begins_under:
            self.sensors.add(sensor)
            self.began = self.began or time
            if not self.ringing_since and not self.is_snoozed(time):
                self.ringing_since = self.raised = time
                self.times_raised += 1

    def is_snoozed(self, time):
        return self.answered is not None and time < self.answered + SNOOZE

    def answer(self, time):
        if self.ringing_since:
            self.ringing_since, self.answered = None, time


class Model:
    def __init__(self):
        self.urgent, self.low = Episode(54, 70), Episode(70, 80)
        self._last_low = {}
        self._last_urgent = self._last_answer = 0
        self._guardian_owed = None

    def hear(self, sensor, mg_dl, time):
        """A sensor's newest reading, at the time when a worker could first judge it."""
        self.urgent.hear(sensor, mg_dl, time)
        self.low.hear(sensor, mg_dl, time)
        self._last_low[sensor] = time if mg_dl < 70 else None
        self._last_urgent = time if mg_dl < 54 else self._last_urgent
        if self.low.began == time:
            self._guardian_owed = time

    def acknowledge(self, time):
        self.urgent.answer(time)
        self.low.answer(time)
        self._last_answer = time

    def duties(self, time):
        """Each is (who, the titles that will do, since when they must have had one)."""
        if self._guardian_owed == time:
            yield "guardian", (URGENT, LOW, f"{URGENT} earlier", f"{LOW} earlier"), time
        if self.urgent.raised == time:
            # Even one that came and went while nothing was running.
            yield "patient", (URGENT, f"{URGENT} earlier"), time
        if since := self.urgent.ringing_since:
            followers = ["follower"] if time - since >= 5 * MINUTE else []
            for who in ("patient", "guardian", *followers):
                yield who, (URGENT,), max(since, time - 5 * MINUTE + 1)
        if not (began := self.low.began):
            return
        if time in self._last_low.values() and self._last_answer < max(began, time - SNOOZE + 1):
            for who in ("patient", "guardian"):
                yield who, (URGENT, LOW), max(began, time - SNOOZE + 1)
        if time - began >= 15 * MINUTE and max(self._last_answer, self._last_urgent) < began:
            yield "follower", (LOW,), began
