"""Phones that send until they are answered, and remember what they were promised."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx

from glycast.domain.time import DAY, HOUR, MINUTE, format_time, now
from glycast.domain.users import Role
from tests.support.in_process import ME
from tests.support.servers import wait_for

STEP_SECONDS = 2
# Older than any training looks.
LONG_AGO = now() // DAY * DAY - 400 * DAY


def glucose_at(instant):
    """Readings under 30 seconds apart must differ, or they are taken for one."""
    return 110 + 2 * (instant // STEP_SECONDS % 16)


class Phone:
    def __init__(self, site, name, role=Role.PATIENT):
        self.user, token = site.add_account(name, role)
        self._clock, self._urls = site.clock, itertools.cycle(site.urls)
        headers = {"Authorization": f"Bearer {token}"}
        self._http = site.enter_context(httpx.Client(headers=headers, timeout=60))
        self._past = itertools.count(LONG_AGO, -10 * MINUTE)
        self._newest = 0
        self.sent, self.acknowledged, self.live = set(), set(), set()
        self.entry_times = {"meals": [], "doses": []}
        self.jobs = {"imports": [], "logs": [], "trainings": []}

    def ask_once(self, method, path, **options):
        """None if nothing answered. Any answer but success or 503 fails the test."""
        with suppress(httpx.TransportError):
            answer = self._http.request(method, next(self._urls) + path, **options)
            assert answer.is_success or answer.status_code == 503, (path, answer.text)
            return answer

    def ask(self, method, path, **options):
        def success():
            answer = self.ask_once(method, path, **options)
            return answer if answer and answer.is_success else None

        return wait_for(success)

    def listed(self, kind):
        items, query = [], {"from": format_time(LONG_AGO - 3000 * DAY)}
        while True:
            page = self.ask("GET", f"{ME}/{kind}", params=query).json()
            items += page[kind]
            if not page["next"]:
                return items
            query = {"cursor": page["next"]}

    def send_live(self):
        jumps, at = self._clock.jumps, self._clock.now() // STEP_SECONDS * STEP_SECONDS
        if at in self.sent:
            return
        # After a gap a sensor hands over what it has kept.
        kept = range(at - HOUR, at, 5 * MINUTE) if abs(at - self._newest) > MINUTE else []
        answer = self.ask("POST", f"{ME}/readings", json=self._batch([*kept, at])).json()
        # Sent again after the clock has jumped, a reading may be old or in the future.
        if self._clock.jumps == jumps and not jumps % 2:
            assert answer["rejected"] == []
            self.live.add(at)
            self._newest = at
        refused = {rejection["index"] for rejection in answer["rejected"]}
        self.acknowledged |= {t for index, t in enumerate([*kept, at]) if index not in refused}

    def send_low(self):
        low = {"time": format_time(self._clock.now()), "value": 45}
        self.ask("POST", f"{ME}/readings", json={"unit": "mg/dL", "readings": [low]})

    def try_history(self, count):
        """Gives the status."""
        times = list(itertools.islice(self._past, count))
        if answer := self.ask_once("POST", f"{ME}/readings", json=self._batch(times)):
            if answer.is_success:
                assert answer.json()["accepted"] == count
                self.acknowledged.update(times)
            return answer.status_code

    def send_entries(self):
        """A dose with an id and a meal with none: neither may be doubled by a second try."""
        at = format_time(next(self._past))
        dose = {"id": f"dose-{len(self.entry_times['doses'])}", "kind": "bolus", "units": 2}
        for kind, entry in (("doses", dose), ("meals", {"carbs_g": 20})):
            answer = self.ask("POST", f"{ME}/{kind}", json={kind: [entry | {"time": at}]})
            assert answer.json()["rejected"] == []
            self.entry_times[kind].append(at)

    def start_job(self, kind, **options):
        key = {"Idempotency-Key": f"{kind}-{len(self.jobs[kind])}"}
        self.jobs[kind].append(
            self.ask("POST", f"{ME}/{kind}", headers=key, **options).json()["job"]
        )
        return self.jobs[kind][-1]

    def start_import(self, count):
        times = sorted(itertools.islice(self._past, count))
        rows = "".join(f"{format_time(t)},{glucose_at(t)}\n" for t in times)
        self.sent.update(times)
        files = {"file": ("export.csv", f"time,glucose (mg/dL)\n{rows}")}
        job_id = self.start_job("imports", files=files)
        self.acknowledged.update(times)
        return job_id

    def _batch(self, times):
        self.sent.update(times)
        readings = [{"time": format_time(t), "value": glucose_at(t)} for t in times]
        return {"unit": "mg/dL", "sensor": "arm", "readings": readings}


def wait_until_heard(channel, title):
    wait_for(lambda: title in [message["title"] for message in channel.received])


@contextmanager
def uploading(phones):
    """Each phone sends a live reading every two seconds, and history and entries in between."""
    ending = threading.Event()

    def keep_sending(phone):
        for turn in range(2000):
            phone.send_live()
            phone.send_entries() if turn % 4 == 0 else phone.try_history(5)
            if ending.wait(0.5):
                return

    with ThreadPoolExecutor(len(phones)) as pool:
        sending = [pool.submit(keep_sending, phone) for phone in phones]
        try:
            yield
        finally:
            ending.set()
    for one in sending:
        one.result()
