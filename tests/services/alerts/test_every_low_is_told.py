"""Random sensors, clocks, delays, restarts and acknowledgements, against an independent model."""

import os
import random
from collections import defaultdict

import pytest

from glycast.domain.jobs import Queue
from glycast.domain.time import HOUR, MINUTE, format_time, now, parse_time
from glycast.services.alerts import raising
from glycast.services.jobs import job_runner
from glycast.services.startup import open_database
from tests.services.alerts.who_must_be_told import LOW, URGENT, Model
from tests.support.in_process import ME
from tests.support.notification_mock import notification_mock

# Midnight passes on the way.
START = parse_time("2026-03-01T23:20:00Z")
SEEDS = range(int(os.environ.get("GLYCAST_TEST_SEEDS", 1)))
SKEWS_MINUTES = (0, 0, 0, 2, 6, 20, 60, -3, -20, -55)
LEVELS = ((40, 53), (54, 69), (70, 79), (80, 140), (80, 140))


class Sensor:
    def __init__(self, name, chance):
        self.name, self._chance = name, chance
        self._every, self._second = chance.choice((1, 5, 5, 5, 15)), chance.randrange(50)
        self._phase = chance.randrange(self._every)
        self._skew, self._level = chance.choice(SKEWS_MINUTES) * MINUTE, chance.choice(LEVELS)
        self._unsent, self._offline_until, self._last_sent = [], 0, 100
        self._stamp, self._mg_dl = 0, chance.randint(*self._level)
        self._is_set_back = self.mixed_its_clocks = False

    def upload(self, minute):
        """What its phone sends in this minute, as (stamp, mg/dL), the truly newest last."""
        chance = self._chance
        if minute % self._every == self._phase:
            if chance.random() < 0.05 * min(self._every, 5):
                self._level = chance.choice(LEVELS)
            if self._skew and chance.random() < 0.02 * self._every:
                self._is_set_back, self._skew = self._skew > 0, 0
                self.mixed_its_clocks |= bool(self._unsent)
            # A jump that no body makes in the time between two stamps is taken for a second sensor.
            stamp = now() - self._second + self._skew
            is_in_step = stamp - self._stamp >= 5 * MINUTE or not self._stamp
            most = 400 if is_in_step else 12
            self._mg_dl += max(-most, min(most, chance.randint(*self._level) - self._mg_dl))
            self._stamp = stamp
            self._unsent.append((stamp, self._mg_dl))
            if minute >= self._offline_until and chance.random() < 0.02 * self._every:
                self._offline_until = minute + chance.randint(1, 25)
        if minute < self._offline_until or not self._unsent:
            return []
        sent, self._unsent = self._unsent, []
        if self._is_set_back and self._last_sent < 80:
            # One better reading with an earlier stamp could be a backfill, so nothing is promised.
            sent[-1] = (sent[-1][0], min(sent[-1][1], self._last_sent))
        self._is_set_back, self._last_sent = False, sent[-1][1]
        return sent


class Family:
    def __init__(self, glycast, number, chance, phone):
        self.number, self._chance, self.model = number, chance, Model()
        self.sensors = [Sensor(name, chance) for name in "ABC"[: chance.randint(1, 3)]]
        self.people = {"patient": glycast.add_user()}
        for who, scope in (("guardian", "manage"), ("follower", "glucose")):
            self.people[who] = glycast.add_user("follower")
            share = {"email": self.people[who].user.email, "scope": scope, "alerts": True}
            assert self.people["patient"].post(f"{ME}/shares", json=share).status_code == 201
        for who, person in self.people.items():
            person.post("/v1/channels", json={"url": f"{phone.url}?:to={number}-{who}"})
        self._path = f"/v1/patients/{self.people['patient'].user.id}"
        self.unjudged, self.story = [], []

    def upload(self, minute):
        chance = self._chance
        for sensor in chance.sample(self.sensors, len(self.sensors)):
            if sent := sensor.upload(minute):
                old_lows = [(now() - 30 * HOUR, 40)] if chance.random() < 0.1 else []
                for _ in range(1 if chance.random() < 0.9 else 2):
                    self._post(sensor.name, chance.sample(sent + old_lows, len(sent + old_lows)))
                self.story.append((minute, sensor.name, [((t - now()) // 60, v) for t, v in sent]))
                if abs(sent[-1][0] - now()) < 65 * MINUTE:
                    self.unjudged.append((sensor.name, sent[-1][1]))

    def perhaps_acknowledge(self, minute):
        if self._chance.random() < 0.04:
            person = self._chance.choice(list(self.people.values()))
            for alert in self.alerts():
                if not alert["acknowledged_at"] and alert["comes_again"]:
                    person.post(f"{self._path}/alerts/{alert['id']}/acknowledge").raise_for_status()
            self.model.acknowledge(now())
            self.story.append((minute, "acknowledged"))

    def alerts(self):
        return self.people["patient"].get(f"{ME}/alerts").json()["alerts"]

    def _post(self, name, readings):
        items = [{"time": format_time(time), "value": value} for time, value in readings]
        batch = {"unit": "mg/dL", "sensor": name, "readings": items}
        self.people["patient"].post(f"{ME}/readings", json=batch).raise_for_status()


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_everyone_hears_of_every_low_in_time_and_no_oftener(glycast, settings, set_clock, seed):
    set_clock(START)
    chance = random.Random(f"{seed} {settings.database_url is None}")
    heard, duties_checked, down_until = defaultdict(list), 0, 0
    with notification_mock() as phone:
        families = [Family(glycast, number, chance, phone) for number in range(6)]
        for minute in range(80):
            set_clock(START + minute * MINUTE)
            for family in families:
                family.upload(minute)
            if minute >= down_until and chance.random() < 0.04:
                # The workers die with jobs in hand, and stay down until their leases have run out.
                job_runner.claim_due(glycast.db, Queue.ALERTS, 100)
                down_until = minute + chance.randint(2, 20)
            if minute < down_until:
                continue
            work(settings)
            while phone.received:
                message = phone.received.pop()
                heard[message["to"]].append((now(), message["title"]))
            for family in families:
                duties_checked += check_duties(family, heard)
                family.perhaps_acknowledge(minute)
    assert duties_checked > 50
    for family in families:
        check_nothing_extra(family)


def work(settings):
    """As a worker that has just started, and so knows only what the database holds."""
    db = open_database(settings)
    for queue in (Queue.ALERTS, Queue.NOTIFICATIONS):
        while due := job_runner.claim_due(db, queue, 100):
            job_runner.attempt_all(db, settings, due)
        raising.check_clock(db)
    db.close()


def check_duties(family, heard):
    while family.unjudged:
        family.model.hear(*family.unjudged.pop(0), now())
    duties = list(family.model.duties(now()))
    for who, titles, since in duties:
        got = heard[f"{family.number}-{who}"]
        is_told = any(time >= since and title in titles for time, title in got)
        assert is_told, f"{who} at {(now() - START) // MINUTE}: {titles} {got} {family.story}"
    return len(duties)


def check_nothing_extra(family):
    """A low is raised once, however many sensors show it, and is over when they have recovered."""
    if any(sensor.mixed_its_clocks for sensor in family.sensors) or family.unjudged:
        return
    model, alerts = family.model, family.alerts()
    urgent = [alert for alert in alerts if alert["title"].startswith(URGENT)]
    assert len(urgent) <= model.urgent.times_raised, str(family.story)
    going_on = {alert["title"] for alert in alerts if not alert["ended_at"]}
    assert model.urgent.sensors or URGENT not in going_on, str(family.story)
    assert model.low.sensors or LOW not in going_on, str(family.story)
