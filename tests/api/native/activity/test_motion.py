import hashlib

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from sqlalchemy import func, select

from glycast.domain.time import format_time, now
from glycast.models.motion import recogniser
from glycast.storage.activity import motion
from tests.support.in_process import ME
from tests.support.movements import START, fall, still, wobble

DAY_ASKED = {"from": "2025-05-05T00:00:00Z", "to": "2025-05-06T00:00:00Z"}


@pytest.fixture
def send(glycast, patient):
    def run(samples, at=0, hz=20, **more):
        body = {"start": format_time(START + at), "hz": hz, "samples": samples.tolist(), **more}
        return finished(glycast, patient, patient.post(f"{ME}/motion", json=body))

    return run


def finished(glycast, client, answer):
    assert answer.status_code == 202, answer.text
    glycast.run_jobs()
    return client.get(f"/v1/jobs/{answer.json()['job']}").json()["result"]


def listed(client, **query):
    found = client.get(f"{ME}/activities", params=query).json()["activities"]
    return [(span["start"][14:19], span["end"][14:19], span["label"]) for span in found]


def raw_rows(glycast):
    with glycast.db.read() as connection:
        tables = (motion.uploads, motion.recordings)
        return [connection.scalar(select(func.count()).select_from(table)) for table in tables]


@pytest.mark.slow
def test_motion_becomes_activities_everywhere_and_its_samples_are_not_kept(glycast, patient, send):
    assert send(still(60, hz=50), hz=50)["seconds"] == {"standing": 60}
    send(still(30), at=60)
    assert listed(patient) == [("00:00", "01:30", "standing")]
    [span] = patient.get(f"{ME}/timeline", params=DAY_ASKED).json()["activities"]
    assert span == {"start": DAY_ASKED["from"], "end": "2025-05-05T00:01:30Z", "label": "standing"}
    profile = patient.get(f"{ME}/activity-profile", params=DAY_ASKED).json()
    assert profile["minutes_a_day"] == {"standing": 1.5}
    assert raw_rows(glycast) == [0, 0]


@pytest.mark.slow
def test_motion_sent_again_counts_once_and_a_label_overrules_the_model(glycast, patient, send):
    send(still(60))
    send(still(60))
    first, again = (send(still(20), at=20, label=label) for label in ("eating", "toilet"))
    assert first["recording"] == again["recording"]
    assert [label for *_, label in listed(patient)] == ["standing", "toilet", "standing"]
    assert listed(patient, **{"from": format_time(START + 30)})[0] == ("00:30", "00:40", "toilet")
    [recording] = patient.get(f"{ME}/motion/recordings").json()["recordings"]
    assert (recording["label"], raw_rows(glycast)) == ("toilet", [0, 1])
    patient.delete(f"{ME}/motion/recordings/{recording['id']}")
    assert raw_rows(glycast) == [0, 0]


def test_activities_page_and_can_be_deleted(patient, send):
    for n, label in enumerate(("walking", "eating", "cycling")):
        send(still(10), at=10 * n, label=label)
    first = patient.get(f"{ME}/activities", params={"limit": 2}).json()
    assert listed(patient, cursor=first["next"]) == [("00:20", "00:30", "cycling")]
    assert patient.delete(f"{ME}/activities").status_code == 422
    patient.delete(
        f"{ME}/activities", params={"from": format_time(START + 5), "to": format_time(START + 25)}
    )
    assert listed(patient) == [("00:00", "00:05", "walking"), ("00:25", "00:30", "cycling")]


def test_a_fall_is_listed(patient, send):
    send(fall())
    assert ("00:04", "00:07", "falling") in listed(patient)


def test_samples_are_not_kept_when_recognition_fails(glycast, patient, set_clock, monkeypatch):
    monkeypatch.setattr(recogniser, "recognise", lambda *_: 1 / 0)
    body = {"start": format_time(START), "hz": 20, "samples": still(10).tolist()}
    job = patient.post(f"{ME}/motion", json=body).json()["job"]
    while glycast.run_jobs():
        set_clock(now() + 100)
    assert patient.get(f"/v1/jobs/{job}").json()["status"] == "failed"
    assert raw_rows(glycast) == [0, 0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"samples": [[0, 1, 0, 0, 0, 0]]}, "m/s² with gravity"),
        ({"samples": [[0, 9.8, 0, 40, 20, 5]]}, "degrees"),
        ({"samples": [[0, 9.8, 0, 0, 0, 0], [0, 9.8, 0]]}, "samples[1]"),
        ({"samples": [[0, 9.8, 0, 0, 0, 0, 140, 70]]}, "humidity"),
        ({"samples": [[0, 1e300, 0, 0, 0, 0]]}, "ay must be"),
        ({"samples": [[0, "9.8", 0, 0, 0, 0]]}, "samples"),
        ({"samples": []}, "samples"),
        ({"hz": 0}, "hz"),
        ({"start": "2099-01-01T00:00:00Z"}, "future"),
        ({"label": "unknown"}, "label"),
        ({"lable": "walking"}, "lable"),
    ],
)
def test_motion_that_cannot_be_right_is_refused_with_its_cause(patient, change, cause):
    body = {"start": format_time(START), "hz": 20, "samples": [[0, 9.8, 0, 0, 0, 0]]} | change
    answer = patient.post(f"{ME}/motion", json=body)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


def test_teaching_says_which_recordings_to_add(glycast, patient, send):
    send(still(60, (1, 3, 9.3)), label="eating")
    for at in (100, 300):
        send(still(30), at=at, label="standing")
    outcome = finished(glycast, patient, patient.post(f"{ME}/motion/trainings"))
    assert (outcome["promoted"], outcome["needs"]) == (False, {"eating": ["sitting"]})
    assert patient.get(f"{ME}/motion/model").json()["kind"] == "general"


@pytest.mark.slow
def test_a_taught_activity_is_recognised_and_its_file_runs_as_the_manifest_says(
    glycast, patient, send
):
    assert "itching" not in send(wobble(30))["seconds"]
    send(wobble(60, hz=50, seed=1), at=100, hz=50, label="itching")
    outcome = finished(glycast, patient, patient.post(f"{ME}/motion/trainings"))
    assert (outcome["promoted"], outcome["in_service"]) == (True, {"itching": 0})
    assert send(wobble(30, seed=2), at=200)["seconds"] == {"itching": 30}
    assert send(still(30), at=300)["seconds"] == {"standing": 30}

    manifest = patient.get(f"{ME}/motion/model").json()
    tflite = patient.get(f"{ME}/motion/model.tflite").content
    assert (manifest["kind"], manifest["sha256"]) == (
        "personal",
        hashlib.sha256(tflite).hexdigest(),
    )
    assert {"itching", "toilet"} & set(manifest["trained_classes"]) == {"itching"}
    example, phone = manifest["example"], Interpreter(model_content=tflite)
    given = {name: np.float32(values) for name, values in example["inputs"].items()}
    scores = phone.get_signature_runner(manifest["signature"])(**given)["scores"]
    assert scores == pytest.approx(np.array(example["outputs"]["scores"]), abs=example["tolerance"])

    assert glycast.add_user().get(f"{ME}/motion/model").json()["kind"] == "general"
    patient.delete(f"{ME}/motion/model")
    assert "itching" not in send(wobble(30), at=400)["seconds"]
