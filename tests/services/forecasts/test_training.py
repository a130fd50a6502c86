import hashlib
import shutil

import pytest
from sqlalchemy import update

from examples import phone_client
from glycast.domain.jobs import JobKind
from glycast.domain.time import DAY, HOUR, MINUTE, format_time, now, parse_time
from glycast.models.forecast import forecaster
from glycast.models.forecast.forecaster import general_model
from glycast.services.accounts import logins
from glycast.services.forecasts import models, training
from glycast.services.jobs import schedule
from glycast.services.privacy import archive
from glycast.storage.forecasts import model_versions as stored_versions
from glycast.storage.forecasts.model_versions import model_versions
from tests.migrations.keep_release import RELEASES
from tests.migrations.test_stored_by_releases import kept
from tests.support.in_process import ME
from tests.support.uploads import simulated_days, upload

MIDNIGHT = parse_time("2026-03-02T00:00:00Z")


def train(glycast, client):
    job = client.post(f"{ME}/trainings").json()["job"]
    glycast.run_jobs()
    return client.get(f"/v1/jobs/{job}").json()["result"]


@pytest.fixture
def trained(glycast, patient):
    upload(patient, simulated_days(30, end=MIDNIGHT))
    result = train(glycast, patient)
    assert result["promoted"], result
    return patient


@pytest.fixture
def nightly_at(glycast, set_clock):
    """Runs the scheduler, twice over, at a time; gives the keys of the patients trained."""

    def run(time):
        set_clock(time)
        schedule.queue_due_work(glycast.db)
        schedule.queue_due_work(glycast.db)
        return [job.patient_key for job in glycast.run_jobs() if job.kind is JobKind.TRAIN]

    return run


@pytest.mark.training
def test_the_promoted_model_is_served_and_can_be_rolled_back(trained):
    manifest, file = trained.get(f"{ME}/model").json(), trained.get(f"{ME}/model.tflite")
    assert (manifest["kind"], manifest["version"]) == ("personal", 1)
    assert hashlib.sha256(file.content).hexdigest() == manifest["sha256"]
    unchanged = {"If-None-Match": file.headers["ETag"]}
    assert trained.get(f"{ME}/model.tflite", headers=unchanged).status_code == 304

    assert trained.put(f"{ME}/model", json={"kind": "general"}).json()["kind"] == "general"
    assert trained.get(f"{ME}/model.tflite", headers=unchanged).status_code == 200
    assert trained.put(f"{ME}/model", json={"version": 2}).status_code == 404
    assert trained.put(f"{ME}/model", json={"version": 1}).json() == manifest


@pytest.mark.training
def test_training_again_on_the_same_data_promotes_nothing(glycast, trained):
    assert train(glycast, trained)["promoted"] is False
    assert [one["version"] for one in trained.get(f"{ME}/models").json()["models"]] == [1]


@pytest.mark.training
def test_a_damaged_stored_model_is_never_served(glycast, trained):
    with glycast.db.write() as connection:
        connection.execute(update(model_versions).values(tflite=b"damaged"))
    models._loaded.clear()
    assert trained.get(f"{ME}/model.tflite").content == general_model().tflite
    at = {"at": format_time(MIDNIGHT)}
    assert trained.get(f"{ME}/forecast", params=at).json()["model"]["kind"] == "general"


def test_a_night_trains_once_those_whose_data_came_before_it(glycast, nightly_at, set_clock):
    early, late, _idle = (glycast.add_user() for _ in range(3))
    set_clock(MIDNIGHT - HOUR)
    upload(early, [(MIDNIGHT - DAY, 100)])
    assert nightly_at(MIDNIGHT - 1) == []
    set_clock(MIDNIGHT + HOUR)
    upload(late, [(MIDNIGHT - DAY, 100)])
    # The scheduler was down at midnight.
    assert nightly_at(MIDNIGHT + 9 * HOUR) == [early.user.key]
    assert nightly_at(MIDNIGHT + 10 * HOUR) == []
    upload(early, [(MIDNIGHT - DAY, 100)])  # A resend is no new data.
    assert nightly_at(MIDNIGHT + DAY) == [late.user.key]


def test_several_missed_nights_are_one_training(patient, nightly_at, set_clock):
    set_clock(MIDNIGHT - HOUR)
    upload(patient, [(MIDNIGHT - DAY, 100)])
    assert nightly_at(MIDNIGHT + 5 * DAY) == [patient.user.key]


@pytest.mark.slow
def test_one_patients_failure_touches_no_other(glycast, monkeypatch, set_clock):
    unlucky, other = glycast.add_user(), glycast.add_user()
    personalise = training._personalise
    monkeypatch.setattr(
        training, "_personalise", lambda db, p: 1 / 0 if p == unlucky.user else personalise(db, p)
    )
    for client in (unlucky, other):
        client.post(f"{ME}/trainings")
    while glycast.run_jobs():
        set_clock(now() + 2 * MINUTE)
    statuses = [c.get(f"{ME}/trainings").json()["trainings"][0]["status"] for c in (unlucky, other)]
    assert statuses == ["failed", "done"]


def test_a_request_sent_again_with_its_key_is_one_job(patient):
    key = {"Idempotency-Key": "once"}
    first, again = (patient.post(f"{ME}/trainings", headers=key).json() for _ in range(2))
    assert first == again != patient.post(f"{ME}/trainings").json()


def test_only_the_newest_models_and_the_one_in_service_are_kept(glycast, patient):
    with glycast.db.write() as connection:
        for _ in range(6):
            stored_versions.insert(connection, patient.user.key, general_model(), {})
    patient.put(f"{ME}/model", json={"version": 2}).raise_for_status()
    train(glycast, patient)
    assert [one["version"] for one in patient.get(f"{ME}/models").json()["models"]] == [2, 4, 5, 6]


@pytest.mark.training
def test_a_model_from_the_first_release_gains_the_insulin_warning(glycast, tmp_path, set_clock):
    folder = RELEASES / "0.1.0"
    set_clock(kept(folder)["time"])
    user = archive.adopt(glycast.db, folder / "export.zip", tmp_path)
    client = glycast.anonymous()
    client.headers["Authorization"] = f"Bearer {logins.issue_token(glycast.db, user, 'test')[1]}"
    dose = {"time": format_time(now()), "kind": "bolus", "units": 68}
    client.post(f"{ME}/doses", json={"doses": [dose]})
    forecast = client.get(f"{ME}/forecast").json()
    assert (forecast["model"]["kind"], forecast["insulin_warning"]) == ("personal", True)
    assert "if_nothing_eaten" not in client.get(f"{ME}/model").json()["outputs"]
    assert train(glycast, client)["in_service_model"] == {"kind": "personal", "version": 1}
    manifest = client.put(f"{ME}/model", json={"version": 1}).json()
    assert "if_nothing_eaten" in manifest["outputs"]
    phone_client.check_model(manifest, client.get(f"{ME}/model.tflite").content)


def test_a_truncated_general_model_is_never_served(patient, tmp_path, monkeypatch):
    folder = shutil.copytree(forecaster.GENERAL_MODEL_FOLDER, tmp_path / "model")
    (folder / "model.tflite").write_bytes(general_model().tflite[:100_000])
    monkeypatch.setattr(models, "general_model", lambda: forecaster.read_model(folder))
    for route in ("model", "model.tflite"):
        answer = patient.get(f"{ME}/{route}")
        assert (answer.status_code, "damaged" in answer.text) == (503, True)


@pytest.mark.slow
def test_generated_clients_get_a_typed_manifest_and_a_binary_file(glycast):
    api = glycast.app.openapi()
    answer = api["paths"]["/v1/patients/{patient_id}/model.tflite"]["get"]["responses"]["200"]
    assert answer["content"]["application/octet-stream"]["schema"]["format"] == "binary"
    typed = api["components"]["schemas"]["ForecasterManifest"]["properties"]
    assert set(typed) == {*general_model().manifest, "kind", "sha256", "general_version"}
