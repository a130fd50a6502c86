"""An import knows what has been seen in any zone, and can be moved to another."""

from datetime import datetime, timedelta

import pytest

from glycast.domain.jobs import Queue
from glycast.domain.time import HOUR, now, parse_time
from glycast.services.imports import import_batches, seen_rows
from glycast.services.jobs import job_runner
from glycast.storage.imports import imports
from tests.support.imports import finished, imported, stored
from tests.support.in_process import ME
from tests.support.vendor_files import plain

pytestmark = pytest.mark.slow

TOKYO_AHEAD = 9 * HOUR


def diary(first_hour, last_hour):
    """A reading every 20 minutes, and every six hours a meal with its bolus."""

    def row(n):
        time = datetime(2026, 2, 2) + timedelta(minutes=20 * n)  # noqa: DTZ001
        return f"{time},{90 + n * 37 % 101}," + (
            f"{20 + n // 6},{1 + n // 18}" if n % 18 == 0 else ","
        )

    rows = map(row, range(3 * first_hour, 3 * last_hour))
    return plain(*rows, header="time,glucose (mg/dL),carbs,bolus")


def record(patient):
    fields = {"readings": "value", "meals": "carbs_g", "doses": "units"}
    return {
        kind: [(parse_time(each["time"]), each[field]) for each in stored(patient, kind)]
        for kind, field in fields.items()
    }


def earlier(kinds, seconds):
    return {kind: [(time - seconds, value) for time, value in each] for kind, each in kinds.items()}


def move(glycast, patient, result, zone):
    answer = patient.patch(f"{ME}/imports/{result['id']}", json={"timezone": zone})
    return finished(glycast, patient, answer)


def test_a_file_adds_nothing_after_the_zone_has_changed_and_outlives_its_twin(glycast, patient):
    first = imported(glycast, patient, diary(0, 24))
    before = record(patient)
    patient.patch(ME, json={"timezone": "Asia/Tokyo"})

    again = imported(glycast, patient, diary(0, 24))
    assert (again["accepted"], again["doses"]["accepted"], record(patient)) == (0, 0, before)
    assert "UTC time" in again["notes"][0]

    finished(glycast, patient, patient.delete(f"{ME}/imports/{first['id']}"))
    assert record(patient) == before


def test_an_import_that_kept_no_rows_is_known_by_its_timeline(glycast, patient):
    old = imported(glycast, patient, diary(0, 24), timezone="Europe/Berlin")
    # As 0.1.0 left it.
    seen_rows.forget(glycast.db, old["id"])
    with glycast.db.write() as connection:
        imports.change(connection, old["id"], timezone=None, as_read=None)
    before = record(patient)

    again = imported(glycast, patient, diary(0, 24), timezone="Asia/Tokyo")

    assert record(patient) == before
    refused = patient.patch(f"{ME}/imports/{again['id']}", json={"timezone": "Asia/Tokyo"})
    assert "Undo that import first" in refused.json()["detail"]


def test_only_the_new_rows_of_a_later_file_take_the_new_zone(glycast, patient):
    imported(glycast, patient, diary(0, 24))
    before, alone = record(patient), glycast.add_user(timezone="America/New_York")
    imported(glycast, alone, diary(24, 48))

    imported(glycast, patient, diary(12, 48), timezone="America/New_York")

    assert record(patient) == {kind: before[kind] + new for kind, new in record(alone).items()}


def test_a_move_shifts_everything_and_can_be_taken_back(glycast, patient):
    result = imported(glycast, patient, diary(0, 24))
    before = record(patient)

    moved = move(glycast, patient, result, "Asia/Tokyo")["result"]
    assert (moved["timezone"], moved["accepted"]) == ("Asia/Tokyo", 72)
    assert record(patient) == earlier(before, TOKYO_AHEAD)
    assert imported(glycast, patient, diary(0, 24))["accepted"] == 0

    move(glycast, patient, result, "UTC")
    assert record(patient) == before


def test_corrections_and_deletions_move_with_their_rows(glycast, patient):
    result = imported(glycast, patient, diary(0, 24))
    dose, meal = stored(patient, "doses")[1], stored(patient, "meals")[2]
    wrong, false = stored(patient, "readings")[5:7]
    assert patient.patch(f"{ME}/doses/{dose['id']}", json={"units": 9}).is_success
    assert patient.delete(f"{ME}/meals/{meal['id']}").is_success
    body = {"value": 222, "unit": "mg/dL"}
    assert patient.patch(f"{ME}/readings/{wrong['id']}", json=body).is_success
    assert patient.delete(f"{ME}/readings/{false['id']}").is_success
    before = record(patient)

    move(glycast, patient, result, "Asia/Tokyo")

    assert record(patient) == earlier(before, TOKYO_AHEAD)


def test_a_move_that_is_killed_ends_right(glycast, patient, monkeypatch, set_clock):
    result = imported(glycast, patient, diary(0, 24))
    before, store = record(patient), import_batches.store

    def die_at_the_doses(connection, patient, batch, sender):
        if batch.name == "doses":
            raise KeyboardInterrupt
        return store(connection, patient, batch, sender)

    patient.patch(f"{ME}/imports/{result['id']}", json={"timezone": "Asia/Tokyo"})
    monkeypatch.setattr(import_batches, "store", die_at_the_doses)
    with pytest.raises(KeyboardInterrupt):
        job_runner.attempt(
            glycast.db, glycast.settings, *job_runner.claim_due(glycast.db, Queue.IMPORTS, 1)
        )
    monkeypatch.undo()
    set_clock(now() + HOUR)
    glycast.run_jobs([Queue.IMPORTS])

    assert record(patient) == earlier(before, TOKYO_AHEAD)
    assert patient.get(f"{ME}/imports/{result['id']}").json()["status"] == "done"


def test_a_move_says_why_it_cannot_be_made(glycast, patient):
    def refusal(result, zone="Asia/Tokyo"):
        return patient.patch(f"{ME}/imports/{result['id']}", json={"timezone": zone}).json()[
            "detail"
        ]

    assert "its own zone" in refusal(imported(glycast, patient, plain("2026-01-01T10:00Z,99")))
    local = imported(glycast, patient, diary(0, 1))
    assert refusal(local, "Mars").startswith("timezone")
    finished(glycast, patient, patient.delete(f"{ME}/imports/{local['id']}"))
    assert "nothing to move" in refusal(local)
