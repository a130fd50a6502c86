from collections import Counter

import numpy as np
import pytest
from scipy.signal import resample_poly
from scipy.spatial.transform import Rotation

from glycast.domain.motion import Motion
from glycast.formats.motion_folder import read_recordings
from glycast.models.motion.inputs import CLASSES, resampled
from glycast.models.motion.recogniser import general_model, recognise
from glycast.models.tflite.runtime import Runtime
from tests.support.movements import still, wobble

RNG = np.random.default_rng(0)


@pytest.fixture(scope="module")
def person(shared_data, tmp_path_factory):
    """The shipped model has learnt from them: these are checks of the plumbing, not of accuracy."""
    folder = tmp_path_factory.mktemp("motion")
    (folder / "02.csv.gz").symlink_to(shared_data / "motion" / "motionsense" / "02.csv.gz")
    return {each.labels[0]: each.motion.samples[:600] for each in read_recordings(folder)}


def seconds_of(samples, hz=20):
    found = recognise(Runtime(general_model().tflite).run, Motion(hz, np.float32(samples)))
    return [CLASSES[label] for label in found.labels]


def turned(samples, seed):
    return (samples.reshape(-1, 2, 3) @ Rotation.random(rng=seed).as_matrix()).reshape(-1, 6)


@pytest.mark.parametrize("hz", [10, 20, 25, 50, 104])
def test_any_usual_rate_and_way_round_gives_the_same_activity(person, hz):
    for label, samples in person.items():
        upside_down = resample_poly(samples, hz, 20, padtype="line") * ([1, -1, -1] * 2)
        assert Counter(seconds_of(upside_down, hz)).most_common(1)[0][0] == label


@pytest.mark.parametrize("seed", range(4))
def test_a_walk_tells_sitting_from_standing_however_the_phone_is_turned(person, seed):
    labels = ["walking", "sitting", "standing", "jogging"]
    found = seconds_of(turned(np.vstack([person[label] for label in labels]), seed))
    assert found[15::30] == labels


@pytest.mark.parametrize(
    "samples",
    [
        pytest.param(RNG.normal([0.05, -0.1, 9.8, 0, 0, 0], 0.002, (600, 6)), id="a table"),
        pytest.param(RNG.normal(0, 5, (600, 6)), id="noise"),
        pytest.param(wobble(30), id="a shiver"),
        pytest.param(still(2), id="two seconds"),
    ],
)
def test_what_is_no_activity_is_unknown(samples):
    assert set(seconds_of(samples)) == {"unknown"}


def test_a_gait_from_a_phone_without_a_gyroscope_is_never_taken_for_rest(person):
    for label in ("walking", "jogging"):
        assert set(seconds_of(person[label] * [1, 1, 1, 0, 0, 0])) <= {label, "unknown"}


@pytest.mark.slow
def test_a_walk_sensed_at_the_waist_is_mostly_walking_and_seldom_anything_else(
    shared_data, tmp_path
):
    (tmp_path / "18.csv.gz").symlink_to(shared_data / "motion" / "umafall" / "18.csv.gz")
    walks = [each for each in read_recordings(tmp_path) if each.original_label == "Walking"]
    said = Counter(label for each in walks for label in seconds_of(each.motion.samples))
    assert said["walking"] > 0.5 * said.total()
    assert said["walking"] + said["unknown"] > 0.9 * said.total()


def test_five_seconds_are_enough():
    assert seconds_of(still(5)) == ["standing"] * 5


def test_a_vibration_too_fast_for_20_hz_does_not_come_back_as_a_gait():
    buzz = np.sin(2 * np.pi * 42 * np.arange(2000) / 200)[:, None] * np.ones(6, np.float32)
    samples = resampled(Motion(200, buzz))
    assert samples.shape == (200, 6)
    assert np.abs(samples[10:-10]).max() < 0.01


def test_the_shipped_model_claims_only_what_open_data_covers_and_credits_it():
    manifest = general_model().manifest
    untrained = set(manifest["classes"]) - set(manifest["trained_classes"])
    assert untrained == {"toilet", "itching", "falling", "irrelevant", "unknown"}
    assert len(manifest["attribution"]) == 3
