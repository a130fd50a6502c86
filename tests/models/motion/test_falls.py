import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from glycast.formats.motion_folder import read_recordings
from glycast.models.motion.falls import impacts
from glycast.models.motion.inputs import resampled
from tests.support.movements import fall, still, wobble


def test_a_fall_is_found_at_its_blow_however_the_phone_is_turned():
    turn = Rotation.random(rng=0).as_matrix()
    assert impacts(fall()) == impacts((fall().reshape(-1, 2, 3) @ turn).reshape(-1, 6)) == [110]


@pytest.mark.parametrize(
    "samples",
    [
        pytest.param(fall(turns=False), id="a jump"),
        pytest.param(fall(impact_g=1.8), id="sitting down heavily"),
        pytest.param(np.vstack([fall()[:126], 3 * wobble(4) - 2 * still(4)]), id="moving on"),
        pytest.param(fall()[105:], id="nothing before"),
        pytest.param(still(0.2), id="a moment"),
    ],
)
def test_what_is_not_a_fall(samples):
    assert impacts(samples) == []


@pytest.mark.slow
def test_acted_falls_are_found_and_daily_life_seldom_is(shared_data):
    recordings = read_recordings(shared_data / "motion" / "umafall")
    fell = np.array([(each.labels == "falling").any() for each in recordings])
    found = np.array([bool(impacts(resampled(each.motion))) for each in recordings])
    assert found[fell].mean() >= 0.95
    assert found[~fell].mean() < 0.02
