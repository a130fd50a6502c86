"""An app that follows `changes` holds what the server holds."""

import random
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from glycast.domain.entries import Meal
from glycast.domain.ingest import Sent, Source
from glycast.domain.time import MINUTE, format_time
from glycast.services.timeline.ingest.entries import store_entries
from tests.api.nightscout.apps import NOW, T
from tests.support.in_process import ME

LISTS = {"readings": "readings", "meals": "meals", "doses": "doses", "events": "events"}


def on_server(patient):
    return {
        (kind, item["id"]): item
        for kind, key in LISTS.items()
        for item in patient.get(f"{ME}/{kind}").json()[key]
    }


class Phone:
    """Queues its writes while offline, and sends each again until it has had an answer."""

    def __init__(self, patient):
        self.patient, self.items, self.cursor, self.outbox = patient, {}, None, []

    def pull(self, limit=1000, is_lost=lambda: False):
        while True:
            query = {"limit": limit} | ({"cursor": self.cursor} if self.cursor else {})
            page = self.patient.get(f"{ME}/changes", params=query).json()
            if is_lost():
                continue
            for change in page["changes"]:
                self.items.pop((change["type"], change["id"]), None)
                if change["item"]:
                    self.items[change["type"], change["id"]] = change["item"]
            self.cursor = page["next"]
            if not page["changes"]:
                return self.items

    def push(self, is_lost):
        """Gives each write with its last status."""
        answered = []
        while self.outbox:
            method, path, body, version = self.outbox[0]
            headers = {"If-Match": f'"{version}"'} if version else {}
            answer = self.patient.request(method, f"{ME}/{path}", json=body, headers=headers)
            if not is_lost():
                answered.append((self.outbox.pop(0), answer.status_code))
        return answered


def random_write(dice, phone, name):
    time = format_time(T - dice.randrange(120) * MINUTE)
    if not phone.items or dice.random() < 0.5:
        kind, item = dice.choice(
            [
                ("meals", {"id": name, "time": time, "carbs_g": dice.choice([15, 40])}),
                ("doses", {"id": name, "time": time, "kind": "bolus", "units": 4}),
                ("events", {"id": name, "time": time, "kind": "note", "text": name}),
                ("readings", {"time": time, "value": dice.randrange(90, 200)}),
            ]
        )
        return "POST", kind, {kind: [item]} | ({"unit": "mg/dL"} if "value" in item else {}), None
    (kind, id_), item = dice.choice(sorted(phone.items.items(), key=lambda pair: pair[0]))
    if dice.random() < 0.3:
        return "DELETE", f"{kind}/{id_}", None, item["version"]
    change = {
        "meals": {"carbs_g": dice.randrange(10, 90)},
        "doses": {"time": time},
        "events": {"text": name},
        "readings": {"value": dice.randrange(90, 200), "unit": "mg/dL"},
    }
    return "PATCH", f"{kind}/{id_}", change[kind], item["version"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_two_offline_phones_and_the_server_end_up_equal(routes, seed):
    dice, imports, statuses = random.Random(seed), [], set()
    phones = [Phone(routes.patient), Phone(routes.patient)]

    def is_lost():
        return dice.random() < 0.25

    for step in range(120):
        phone, roll = dice.choice(phones), dice.random()
        kind, time = dice.choice(["meals", "doses"]), T - dice.randrange(120) * MINUTE
        amount = 15 if kind == "meals" else 4
        if roll < 0.55:
            phone.outbox.append(random_write(dice, phone, f"entry-{step}"))
        elif roll < 0.65:
            routes.by_app(kind, time, amount)
        elif roll < 0.7:
            readings = [
                {"type": "sgv", "date": (time - 300 * n) * 1000, "sgv": 99} for n in range(9)
            ]
            imports.append(routes.by_file([*readings, routes.treatment(kind, time, amount)]))
        elif roll < 0.73 and imports:
            routes.undo(imports.pop(0))
        elif roll < 0.8 and (links := routes.links()):
            routes.decide(dice.choice(links), dice.random() < 0.5)
        else:
            statuses |= {status for _, status in phone.push(is_lost)}
            assert phone.pull(dice.choice([2, 7, 1000]), is_lost) == on_server(routes.patient)
    for phone in phones:
        statuses |= {status for _, status in phone.push(is_lost)}
    assert [phone.pull(5) for phone in phones] == [on_server(routes.patient)] * 2
    assert {200, 204} <= statuses <= {200, 204, 404, 412}
    assert Phone(routes.patient).pull(3) == on_server(routes.patient)


@pytest.mark.slow
def test_no_change_is_skipped_while_several_write_at_once(routes):
    def write(writer):
        for n in range(15):
            time = T - 3600 * (writer * 15 + n)
            routes.by_number("meals", time, 20)
            body = {"unit": "mg/dL", "readings": [{"time": format_time(time), "value": 100}]}
            routes.patient.post(f"{ME}/readings", json=body)

    phone = Phone(routes.patient)
    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, writer) for writer in range(4)]
        while not all(writer.done() for writer in writers):
            phone.pull(3)
    assert [writer.result() for writer in writers] == [None] * 4
    assert len(phone.pull()) == 120
    assert phone.items == on_server(routes.patient)


@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
def test_a_slow_commit_is_not_overtaken(db, routes):
    phone = Phone(routes.patient)
    with ThreadPoolExecutor(1) as pool:
        with db.write() as slow:
            store_entries(slow, routes.patient.user, Meal, [Sent(Meal(T, 10))], Source.API)
            later = pool.submit(routes.by_number, "doses", T, 4)
            assert not wait([later], timeout=0.2).done
            assert phone.pull() == {}
        later.result()
    assert [kind for kind, _ in phone.pull()] == ["meals", "doses"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["meals", "readings"])
def test_a_stale_version_is_refused_but_a_lost_answer_is_not(routes, kind):
    patient, field = routes.patient, {"meals": "carbs_g", "readings": "value"}[kind]
    unit = {"unit": "mg/dL"} if kind == "readings" else {}
    patient.post(f"{ME}/{kind}", json={kind: [{"time": format_time(T), field: 50}], **unit})
    [item] = routes.listed(kind)
    path, stale = f"{ME}/{kind}/{item['id']}", {"If-Match": f'"{item["version"]}"'}
    first, again = (patient.patch(path, json={field: 60, **unit}, headers=stale) for _ in range(2))
    assert (first.status_code, again.json()) == (200, first.json())
    assert patient.patch(path, json={field: 70, **unit}, headers=stale).status_code == 412
    assert patient.delete(path, headers=stale).status_code == 412
    assert routes.listed(kind)[0][field] == 60
    assert patient.delete(path, headers={"If-Match": first.headers["ETag"]}).status_code == 204
    assert patient.delete(path, headers=stale).status_code == 204


@pytest.mark.parametrize("cursor", ["x", "MSAy", "OTk5OTk5OTk5OTk5OTk5OTk5OTk5IDAgMCA="])
def test_a_cursor_that_we_never_gave_is_refused(patient, cursor):
    assert patient.get(f"{ME}/changes", params={"cursor": cursor}).status_code == 422


def test_the_latest_reading_has_its_trend_and_age(routes, set_clock):
    patient = routes.patient
    assert patient.get(f"{ME}/readings/latest").status_code == 404
    readings = [{"time": format_time(NOW - 60 * n), "value": 100 + 2.4 * n} for n in range(7)]
    patient.post(f"{ME}/readings", json={"unit": "mg/dL", "readings": readings})
    latest = patient.get(f"{ME}/readings/latest").json()
    assert latest.items() >= {"value": 100, "change": -12, "trend": "falling"}.items()
    assert (latest["age_seconds"], latest["is_stale"]) == (0, False)
    set_clock(NOW + 16 * MINUTE)
    latest = patient.get(f"{ME}/readings/latest?unit=mmol/L").json()
    assert (latest["value"], latest["age_seconds"], latest["is_stale"]) == (5.55, 960, True)
