import numpy as np
import pytest

from glycast.domain.motion import Activity, Motion
from glycast.models.motion import export, personal
from glycast.models.motion.inputs import build_inputs
from glycast.models.motion.memory import read_memory
from glycast.models.motion.recogniser import GENERAL_MODEL_FOLDER, general_model
from glycast.models.verification import VerificationError
from tests.movements import still, wobble


def teach(in_service=None, **samples):
    labelled = [(Activity(label), Motion(20, rows)) for label, rows in samples.items()]
    general, memory = general_model(), read_memory(GENERAL_MODEL_FOLDER)
    return personal.personalise(labelled, in_service or general, general, memory)


def in_climate(samples, humidity, temperature):
    return np.hstack([samples, np.float32([[humidity, temperature]] * len(samples))])


def test_too_short_a_recording_teaches_nothing():
    outcome = teach(itching=wobble(30))
    assert (outcome.model, outcome.figures) == (None, {"too_short": ["itching"]})


def test_a_candidate_must_beat_the_model_in_service():
    first = teach(itching=wobble(60))
    assert first.figures["candidate"] == {"itching": 1}
    assert teach(first.model, itching=wobble(60)).reason == "The candidate is no better."


def test_a_class_that_fails_on_the_held_out_motion_is_not_claimed():
    table = still(40, (0, 0, 9.8), sway=0.001)
    outcome = teach(itching=wobble(60), toilet=np.vstack([table, still(20)]))
    assert outcome.figures["candidate"] == {"itching": 1, "toilet": 0}
    assert "toilet" not in outcome.model.manifest["trained_classes"]


def test_humidity_and_temperature_can_tell_apart_what_motion_cannot():
    outcome = teach(toilet=in_climate(wobble(60), 90, 70), itching=in_climate(wobble(60), 35, 90))
    assert outcome.figures["candidate"] == {"itching": 1, "toilet": 1}


def test_a_candidate_that_forgets_an_activity_is_turned_down(monkeypatch):
    monkeypatch.setattr(personal.teaching, "_WEIGHT_A_CLASS", 1e9)
    outcome = teach(toilet=still(60))
    assert (outcome.model, outcome.reason.startswith("The candidate confuses")) == (None, True)


@pytest.mark.parametrize("damage", ["cut short", "other weights"])
def test_a_file_that_is_not_the_network_fails_verification(damage):
    network, tflite = export.network_of(general_model()), general_model().tflite
    inputs = build_inputs(np.stack([still(6), wobble(6)]), np.zeros((2, 3), np.float32))
    export.verify(tflite, network, inputs)
    network.scores.bias.data[0] += 20 * (damage == "other weights")
    with pytest.raises(VerificationError):
        export.verify(tflite[:9000] if damage == "cut short" else tflite, network, inputs)
