"""Readings and a spoken meal in, a verified personal model out, over HTTP on real processes."""

import hashlib

import pytest
from sqlalchemy import update

from examples import phone_client
from glycast.domain.entries import DoseKind
from glycast.domain.time import DAY, format_time, now
from glycast.formats.record_folder import read_record
from glycast.storage.accounts.users import users
from tests.nlp.speech.voices import speak
from tests.support.deployments import finished_job
from tests.support.in_process import ME
from tests.support.servers import wait_for
from tests.support.uploads import upload

# The general model never saw this person.
PERSON = "cgm/azt1d/02"


def replay(client, record):
    """The person's whole record, moved so that it ends now."""
    shift = now() - int(record.reading_times[-1])
    times, values = (record.reading_times + shift).tolist(), record.reading_mg_dl.tolist()
    upload(client, list(zip(times, values, strict=True)))

    def timed(entries):
        return [(format_time(e.time + shift), e) for e in entries if e.time + shift <= times[-1]]

    meals = [{"time": time, "carbs_g": meal.carbs_g} for time, meal in timed(record.meals)]
    doses = [
        {"time": time, "kind": dose.kind}
        | (
            {"units_per_hour": dose.units_per_hour}
            if dose.kind is DoseKind.BASAL_RATE
            else {"units": dose.units}
        )
        for time, dose in timed(record.doses)
    ]
    for kind, items in (("meals", meals), ("doses", doses)):
        assert client.post(f"{ME}/{kind}", json={kind: items}).json()["rejected"] == []


def recent(client, kind):
    return client.get(f"{ME}/{kind}", params={"from": format_time(now() - 2 * DAY)}).json()[kind]


def log_spoken_meal(client):
    audio = speak("two slices of toast and four units of insulin", container="m4a")
    receipt = client.post(f"{ME}/logs", files={"audio": ("meal.m4a", audio)}).json()
    assert finished_job(client, receipt["job"])["status"] == "done"
    draft = client.get(f"{ME}/logs/{receipt['id']}").json()
    assert 20 <= draft["meal"]["carbs_g"] <= 40
    assert [dose["units"] for dose in draft["doses"]] == [4]

    meals_before = recent(client, "meals")
    assert all(meal["carbs_g"] != draft["meal"]["carbs_g"] for meal in meals_before)
    assert client.post(f"{ME}/logs/{receipt['id']}/confirm", json={}).status_code == 200
    assert recent(client, "meals")[-1]["carbs_g"] == draft["meal"]["carbs_g"]


def let_a_midnight_pass(service):
    """The data now seems to have arrived yesterday, so the scheduler has a night to catch up."""
    with service.database() as db, db.write() as connection:
        connection.execute(update(users).values(new_data_since=users.c.new_data_since - DAY))


def check_main_job(service, client, shared_data):
    replay(client, read_record(shared_data / PERSON))
    log_spoken_meal(client)

    let_a_midnight_pass(service)
    [nightly] = wait_for(lambda: client.get(f"{ME}/trainings").json()["trainings"])
    result = finished_job(client, nightly["id"])["result"]
    assert result["promoted"], result

    manifest, file = client.get(f"{ME}/model").json(), client.get(f"{ME}/model.tflite").content
    assert (manifest["kind"], manifest["sha256"]) == ("personal", hashlib.sha256(file).hexdigest())
    at = format_time(now())
    series = [recent(client, kind) for kind in ("readings", "meals", "doses")]
    on_phone = phone_client.forecast(manifest, file, *series, "UTC", at)
    on_server = client.get(f"{ME}/forecast", params={"at": at}).json()
    assert on_server["model"] == {"kind": "personal", "version": 1}
    for ours, theirs in zip(on_phone["points"], on_server["points"], strict=True):
        assert ours == pytest.approx(theirs, abs=0.011)
    assert on_phone["low_probability"] == pytest.approx(on_server["low_probability"], abs=1e-4)

    live = format_time(now() + 60)
    reading = {"time": live, "value": series[0][-1]["value"] + 2}
    client.post(f"{ME}/readings", json={"unit": "mg/dL", "readings": [reading]})
    both = wait_for(
        lambda: client.get(f"{ME}/forecasts", params={"from": live}).json()["forecasts"]
    )
    assert [(one["model"]["kind"], len(one["points"])) for one in both] == [
        ("general", 24),
        ("personal", 24),
    ]


def test_the_main_job(service, shared_data):
    check_main_job(service, service.add_user(), shared_data)
