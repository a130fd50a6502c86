import json

import pytest
from sqlalchemy import func, select

from glycast.domain.jobs import Queue
from glycast.domain.time import HOUR, now
from glycast.services.imports import import_batches, imports
from glycast.services.jobs import job_runner
from glycast.storage.imports import import_files
from tests.support.imports import finished, imported, stored, upload
from tests.support.in_process import ME
from tests.support.vendor_files import CLARITY, plain, zipped

EXPORT = CLARITY + (
    "1,2026-06-22T12:00:00,EGV,,,,G6,Low,,,,,300,A\n"
    "2,2026-06-22T12:05:00,EGV,,,,G6,120,,,,,600,A\n"
    "3,2026-06-22T12:10:00,EGV,,,,G6,9,,,,,900,A\n"
    "4,2026-06-22T12:15:00,EGV,,,,G6,130,,,,,1200,A\n"
    "5,2026-06-22T12:01:00,Insulin,Fast-Acting,,,G6,,4.00\n"
    "6,2026-06-22T12:01:00,Insulin,Fast-Acting,,,G6,,4.00\n"
    "7,2026-06-22T12:02:00,Carbs,,,,G6,,,40\n"
)
SAME_BOLUS = json.dumps(
    [{"type": "bolus", "time": "2026-06-22T12:01:20Z", "normal": 4, "uploadId": "a"}]
)


class Killed(BaseException):
    pass


def pieces_kept(glycast):
    with glycast.db.read() as connection:
        return connection.scalar(select(func.count()).select_from(import_files.import_files))


def test_an_import_reaches_the_timeline_in_the_patient_s_zone_and_its_file_is_deleted(glycast):
    patient = glycast.add_user(timezone="Europe/Berlin")
    answer = upload(patient, EXPORT)
    assert pieces_kept(glycast) == 1
    job = finished(glycast, patient, answer)

    assert [(r["time"], r["value"]) for r in stored(patient, "readings")] == [
        ("2026-06-22T10:00:00Z", 40),
        ("2026-06-22T10:05:00Z", 120),
        ("2026-06-22T10:15:00Z", 130),
    ]
    assert [dose["units"] for dose in stored(patient, "doses")] == [4]
    assert [meal["carbs_g"] for meal in stored(patient, "meals")] == [40]
    result = job["result"]
    assert (job["progress"], result["format"], result["accepted"]) == (1, "Dexcom Clarity CSV", 3)
    assert result["doses"] == {"accepted": 1, "duplicates": 1}
    assert [(row["file"], row["row"]) for row in result["rejected"]] == [("export.csv", 4)]
    assert (result["unit"], result["timezone"]) == ("mg/dL", "Europe/Berlin")
    assert pieces_kept(glycast) == 0
    [listed] = patient.get(f"{ME}/imports").json()["imports"]
    assert (listed["status"], listed["summary"]["accepted"]) == ("done", 3)


def test_importing_twice_adds_nothing(glycast, patient):
    imported(glycast, patient, EXPORT)
    again = imported(glycast, patient, zipped({"a.csv": EXPORT}))
    assert (again["accepted"], again["duplicates"]) == (0, 3)
    assert again["doses"]["accepted"] == again["meals"]["accepted"] == 0
    assert [len(stored(patient, kind)) for kind in ("readings", "doses", "meals")] == [3, 1, 1]


@pytest.mark.slow
def test_a_bolus_in_two_vendors_files_counts_once_and_is_undone_with_them(glycast, patient):
    result = imported(glycast, patient, zipped({"a.csv": EXPORT, "b.json": SAME_BOLUS}))
    assert len(stored(patient, "doses")) == 1
    finished(glycast, patient, patient.delete(f"{ME}/imports/{result['id']}"))
    assert stored(patient, "doses") == []


def test_two_equal_treatments_with_their_own_ids_stay_two(glycast, patient):
    meal = {"eventType": "Carb Correction", "created_at": "2026-06-22T07:40:00Z", "carbs": 10}
    content = json.dumps([meal | {"syncIdentifier": name} for name in "ABA"])
    for _ in range(2):
        imported(glycast, patient, content)
        assert len(stored(patient, "meals")) == 2


@pytest.mark.slow
def test_undo_removes_what_the_import_added_and_nothing_else(glycast, patient):
    live = {"unit": "mg/dL", "readings": [{"time": "2026-06-22T12:05:00Z", "value": 120}]}
    patient.post(f"{ME}/readings", json=live)
    import_id = imported(glycast, patient, EXPORT)["id"]
    imported(glycast, patient, SAME_BOLUS)

    job = finished(glycast, patient, patient.delete(f"{ME}/imports/{import_id}"))

    assert job["result"] == {"id": import_id, "removed": 3}
    assert [reading["value"] for reading in stored(patient, "readings")] == [120]
    assert (len(stored(patient, "doses")), stored(patient, "meals")) == (1, [])
    assert patient.get(f"{ME}/imports/{import_id}").json()["status"] == "undone"
    assert imported(glycast, patient, EXPORT)["accepted"] == 2


def test_a_file_without_readings_counts_its_entries(glycast, patient):
    assert imported(glycast, patient, SAME_BOLUS)["accepted"] == 1


def test_a_doubtful_file_stores_nothing_until_the_option_is_given(glycast, patient):
    content = plain("2026-01-01 10:00,99", "03/04/2026 10:00,99")
    job = finished(glycast, patient, upload(patient, content, date_order="", unit=""))
    assert (job["status"], job["error"][:11]) == ("failed", "date_order:")
    assert (stored(patient, "readings"), pieces_kept(glycast)) == ([], 0)

    imported(glycast, patient, content, date_order="dmy", timezone="Asia/Tokyo")
    assert stored(patient, "readings")[1]["time"] == "2026-04-03T01:00:00Z"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "fields", "field"),
    [
        ("", {}, "file"),
        (EXPORT, {"timezone": "Mars"}, "timezone"),
        (EXPORT, {"date_order": "DYM"}, "date_order"),
        (EXPORT, {"dateorder": "DMY"}, "dateorder"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_request_is_refused_at_once(glycast, patient, content, fields, field):
    answer = upload(patient, content, **fields)
    assert (answer.status_code, answer.json()["detail"].split(":")[0]) == (422, field)


def test_a_resent_upload_is_the_same_import(glycast, patient):
    first = upload(patient, EXPORT).json()
    assert upload(patient, EXPORT).json() == first
    assert patient.delete(f"{ME}/imports/{first['id']}").status_code == 409
    assert pieces_kept(glycast) == 1

    key = {"Idempotency-Key": "k"}
    keyed = upload(patient, SAME_BOLUS, key).json()
    glycast.run_jobs([Queue.IMPORTS])
    assert upload(patient, SAME_BOLUS, key).json() == keyed


def test_an_import_is_its_patient_s_alone(glycast, patient):
    import_id, other = imported(glycast, patient, EXPORT)["id"], glycast.add_user()
    assert other.get(f"{ME}/imports").json() == {"imports": []}
    assert other.delete(f"{ME}/imports/{import_id}").status_code == 404
    assert other.get(f"/v1/patients/{patient.user.id}/imports/{import_id}").status_code == 404


@pytest.mark.slow
@pytest.mark.parametrize("batches_done", [0, 1, 2, 3])
def test_an_import_killed_after_any_batch_ends_with_the_right_counts(
    glycast, patient, monkeypatch, set_clock, batches_done
):
    monkeypatch.setattr(import_batches, "READINGS_PER_BATCH", 3)
    monkeypatch.setattr(import_files, "PIECE_BYTES", 100)
    answer, store, calls = upload(patient, zipped({"a.csv": EXPORT})), import_batches.store, []

    def store_then_die(*arguments):
        calls.append(store(*arguments))
        if len(calls) == batches_done + 1:
            raise Killed
        return calls[-1]

    monkeypatch.setattr(import_batches, "store", store_then_die)
    with pytest.raises(Killed):
        glycast.run_jobs([Queue.IMPORTS])
    set_clock(now() + 60)
    result = finished(glycast, patient, answer)["result"]

    assert (result["accepted"], result["duplicates"], result["rejected_count"]) == (3, 0, 1)
    assert (result["meals"]["accepted"], result["doses"]) == (1, {"accepted": 1, "duplicates": 1})
    assert (len(calls), len(stored(patient, "readings")), pieces_kept(glycast)) == (5, 3, 0)


def test_an_attempt_that_was_taken_over_stores_nothing(glycast, patient, set_clock):
    job_id = upload(patient, EXPORT).json()["job"]
    stale = job_runner.claim(glycast.db, job_id)
    set_clock(now() + 60)
    job_runner.take_due(glycast.db, Queue.IMPORTS, 1)
    job_runner.claim(glycast.db, job_id)
    job_runner.attempt(glycast.db, glycast.settings, stale)
    assert stored(patient, "readings") == []


def test_a_file_that_was_half_stored_when_the_server_died_is_cleared(
    glycast, patient, monkeypatch, set_clock
):
    def die(*_):
        raise SystemError

    monkeypatch.setattr(imports, "_queue", die)
    monkeypatch.setattr(imports, "_discard", die)
    with pytest.raises(SystemError):
        upload(patient, EXPORT)
    monkeypatch.undo()
    imports.discard_abandoned(glycast.db)
    assert (pieces_kept(glycast), patient.get(f"{ME}/imports").json()["imports"]) == (1, [])
    set_clock(now() + 2 * HOUR)
    imports.discard_abandoned(glycast.db)
    assert pieces_kept(glycast) == 0


@pytest.mark.slow
def test_every_real_export_is_stored_whole(glycast, shared_data):
    folder = shared_data / "exports"
    for name, expected in json.loads((folder / "expected.json").read_text())["files"].items():
        patient = glycast.add_user()
        result = imported(glycast, patient, (folder / name).read_bytes())
        values = [reading["value"] for reading in stored(patient, "readings")]
        assert result["accepted"] == len(values) == expected["cgm_readings"], name
        mean = expected.get("mean_mgdl_with_low_40_high_400", expected["mean_mgdl"])
        assert sum(values) / len(values) == pytest.approx(mean, abs=0.02), name
        assert result["rejected"] == [], name


@pytest.mark.slow
def test_the_files_that_once_went_wrong_give_their_right_results(glycast, shared_data):
    def totals(name, unit="mg/dL"):
        patient = glycast.add_user()
        patient.patch(ME, json={"unit": unit})
        imported(glycast, patient, (shared_data / "reported" / name).read_bytes())
        return (
            [round(reading["value"]) for reading in stored(patient, "readings")],
            round(sum(dose["units"] or 0 for dose in stored(patient, "doses")), 2),
            sum(meal["carbs_g"] for meal in stored(patient, "meals")),
            [round(event["value"]) for event in stored(patient, "events")],
        )

    assert totals("meter-without-unit.json", "mmol/L") == ([], 0, 0, [108, 133, 405])
    assert totals("carelink-paradigm.csv") == ([], 2, 30, [])
    assert totals("two-tables.csv") == ([120, 130, 140], 2.8, 30, [])
    assert totals("clarity-swedish.csv") == ([72, 40, 40, 40, 90, 400], 0, 0, [])
    assert totals("tandem-source.zip") == ([100, 110, 120], 3.25, 30, [])
    assert totals("mysugr.csv") == ([], 23, 40, [96, 150])
    assert totals("wizard-twice.json") == ([], 2.4, 24, [])
