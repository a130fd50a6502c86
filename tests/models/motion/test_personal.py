from itertools import groupby

import numpy as np
import pytest

from glycast.domain.motion import Activity, Motion
from glycast.domain.time import HOUR
from glycast.formats.motion_folder import read_recordings
from glycast.models.forecast.sense import VerificationError
from glycast.models.motion import export, personal
from glycast.models.motion.examples import Labelled
from glycast.models.motion.inputs import CLASSES, build_inputs
from glycast.models.motion.memory import read_memory
from glycast.models.motion.recogniser import GENERAL_MODEL_FOLDER, general_model, recognise
from glycast.models.tflite.runtime import Runtime
from tests.support.movements import still, wobble

SEATED = (1, 3, 9.3)
# Two occasions of each, with the phone a little differently in the pocket.
AT_REST = {
    "sitting": [still(40, SEATED, seed=1), still(40, (2, 4, 8.7), seed=2)],
    "standing": [still(40, seed=3), still(40, (0.5, 9.7, 1.2), seed=4)],
}


def teach(in_service=None, **occasions):
    labelled = [
        Labelled(n * HOUR, Activity(label), Motion(20, rows))
        for label, own in occasions.items()
        for n, rows in enumerate(own if isinstance(own, list) else [own])
    ]
    general, memory = general_model(), read_memory(GENERAL_MODEL_FOLDER)
    return personal.personalise(labelled, in_service or general, general, memory)


def names(model, samples):
    labels = recognise(Runtime(model.tflite).run, Motion(20, samples)).labels
    return {CLASSES[label] for label in labels}


def seated_jiggle(seconds, seed):
    jiggle = np.outer(np.sin(2 * np.pi * 4 * np.arange(seconds * 20) / 20), [0.4, 0, 0, 0, 0.1, 0])
    return np.float32(still(seconds, SEATED, seed=seed) + jiggle)


def in_climate(samples, humidity, temperature):
    return np.hstack([samples, np.float32([[humidity, temperature]] * len(samples))])


def test_too_short_a_recording_teaches_nothing():
    outcome = teach(itching=wobble(30))
    assert (outcome.model, outcome.figures) == (None, {"too_short": ["itching"]})


@pytest.mark.slow
def test_a_candidate_must_beat_the_model_in_service():
    first = teach(itching=wobble(60))
    assert first.figures["candidate"] == {"itching": 1}
    assert teach(first.model, itching=wobble(60)).reason == "The candidate is no better."


@pytest.mark.slow
def test_a_class_that_fails_on_the_held_out_motion_is_not_claimed():
    outcome = teach(itching=wobble(60), toilet=[seated_jiggle(40, 0), still(30)], **AT_REST)
    assert outcome.figures["candidate"] == {"itching": 1, "toilet": 0, "sitting": 1, "standing": 1}
    assert "toilet" not in outcome.model.manifest["trained_classes"]


@pytest.mark.slow
def test_a_failed_lesson_that_cannot_be_ruled_out_stops_the_candidate():
    outcome = teach(itching=wobble(60), drinking=[seated_jiggle(40, 0), still(30)], **AT_REST)
    assert (outcome.model, outcome.figures["candidate"]["itching"]) == (None, 1)
    assert "does not find drinking" in outcome.reason


@pytest.mark.parametrize("label", ["eating", "drinking", "toilet", "lying"])
def test_a_quiet_activity_is_not_taught_without_the_patients_own_sitting_and_standing(label):
    outcome = teach(**{label: seated_jiggle(60, 0)})
    assert (outcome.model, outcome.figures["needs"]) == (None, {label: ["sitting", "standing"]})
    assert "record sitting and standing on two occasions" in outcome.reason


def test_one_long_sitting_is_no_evidence():
    outcome = teach(toilet=seated_jiggle(60, 0), **AT_REST | {"sitting": still(600, SEATED)})
    assert (outcome.model, outcome.figures["needs"]) == (None, {"toilet": ["sitting"]})


@pytest.mark.slow
def test_a_seated_activity_is_learnt_and_leaves_sitting_in_the_same_chair_alone():
    model = teach(toilet=seated_jiggle(60, 0), **AT_REST).model
    assert names(model, seated_jiggle(30, 7)) == {"toilet"}
    assert names(model, still(60, SEATED, seed=8)) == {"sitting"}


@pytest.mark.slow
@pytest.mark.parametrize("label", ["eating", "toilet"])
def test_what_differs_from_sitting_by_the_chair_alone_is_not_promoted(label):
    outcome = teach(**{label: still(60, (-5, 2, 8.2), seed=5)}, **AT_REST)
    assert outcome.model is None
    assert "Add another recording" in outcome.reason


@pytest.mark.slow
def test_the_gate_sees_sitting_lost_to_a_lesson_that_took_the_chair_for_the_activity(monkeypatch):
    monkeypatch.setattr(personal.teaching, "_DECOYS_A_CLASS", 2)
    monkeypatch.setattr(personal.teaching, "_WEIGHT_A_CLASS", 5)
    outcome = teach(toilet=still(60, (-7, 1, 6.8), seed=5), **AT_REST)
    assert outcome.figures["candidate"] == {"toilet": 1, "sitting": 1, "standing": 1}
    assert (outcome.model, outcome.figures["needs"]["toilet"][0]) == (None, "sitting")


@pytest.mark.slow
def test_brushing_teeth_costs_real_people_none_of_their_sitting(shared_data, tmp_path):
    learnt = 0
    for name in ("1604.csv.gz", "1611.csv.gz"):
        (tmp_path / name).symlink_to(shared_data / "motion" / "wisdm" / name)
    for _, recordings in groupby(read_recordings(tmp_path), lambda each: each.person):
        own = {each.original_label: each.motion.samples for each in recordings}
        assert teach(itching=own["teeth"]).model is None
        sitting, standing = [own["typing"], own["writing"]], np.array_split(own["standing"], 2)
        model = teach(itching=own["teeth"], sitting=sitting, standing=standing).model
        assert names(model or general_model(), own["sitting"]) == {"sitting"}
        learnt += model is not None
    assert learnt


@pytest.mark.slow
def test_humidity_and_temperature_can_tell_apart_what_motion_cannot():
    outcome = teach(toilet=in_climate(wobble(60), 90, 70), itching=in_climate(wobble(60), 35, 90))
    assert outcome.figures["candidate"] == {"itching": 1, "toilet": 1}


@pytest.mark.slow
def test_a_candidate_that_forgets_an_activity_is_turned_down(monkeypatch):
    monkeypatch.setattr(personal.teaching, "_WEIGHT_A_CLASS", 1e9)
    outcome = teach(itching=wobble(60))
    assert (outcome.model, outcome.reason.startswith("The candidate is worse at")) == (None, True)


@pytest.mark.parametrize("damage", ["cut short", "other weights"])
def test_a_file_that_is_not_the_network_fails_verification(damage):
    network, tflite = export.network_of(general_model()), general_model().tflite
    inputs = build_inputs(np.stack([still(6), wobble(6)]), np.zeros((2, 3), np.float32))
    export.verify(tflite, network, inputs)
    network.scores.bias.data[0] += 20 * (damage == "other weights")
    with pytest.raises(VerificationError):
        export.verify(tflite[:9000] if damage == "cut short" else tflite, network, inputs)
