import pytest

from glycast.domain.motion import Activity, Motion
from glycast.models.motion.examples import Labelled, examples_of
from tests.support.movements import still


@pytest.mark.parametrize(
    ("recordings", "training", "held_out", "is_apart"),
    [
        pytest.param([(0, 90)], [60], [30], False, id="one recording"),
        pytest.param([(0, 45), (45, 45)], [45, 15], [30], False, id="one, sent in pieces"),
        pytest.param([(0, 45), (10, 45)], [45, 15], [30], False, id="overlapping"),
        pytest.param([(200, 30), (0, 90)], [90], [30], True, id="two occasions"),
        pytest.param([(0, 80), (200, 10)], [60], [20, 10], False, id="the second too short"),
        pytest.param([(0, 40), (200, 40), (400, 40)], [40, 40], [40], True, id="three"),
    ],
)
def test_the_newest_motion_is_held_out_from_a_break(recordings, training, held_out, is_apart):
    labelled = [Labelled(at, Activity.SITTING, Motion(20, still(s))) for at, s in recordings]
    split = examples_of(labelled)[Activity.SITTING]
    seconds = [[len(samples) / 20 for samples in part] for part in split[:2]]
    assert (seconds, split.is_apart) == ([training, held_out], is_apart)
