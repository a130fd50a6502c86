"""A gait as a belt or a jacket would feel it, made from one at the thigh: the data has no other.

The trunk moves much as the mean of the two legs, and the other leg is this one's mirror image,
half a stride later.
"""

import numpy as np

from glycast.domain.motion import GRAVITY_M_S2, Activity
from glycast.models.motion.inputs import HZ, Samples, direction

# The standard deviation of the trunk's vertical acceleration, in m/s². What marks stairs at the
# thigh is the leg's own swing, which the mean loses.
BOUNCE = {Activity.WALKING: (1.0, 2.8), Activity.JOGGING: (5.0, 9.0)}
_TURNING_RAD_S = (0.4, 1.2)
_HALF_STRIDE_SAMPLES = np.arange(round(0.3 * HZ), round(0.9 * HZ) + 1)


def at_the_waist(samples: Samples, gait: Activity, rng: np.random.Generator) -> Samples:
    up, motion = (
        direction(samples[:, :3].mean(axis=0)),
        samples[:, :6] - samples[:, :6].mean(axis=0),
    )
    side = np.linalg.eigh(motion[:, 3:].T @ motion[:, 3:])[1][:, -1]
    swing = motion[:, 3:] @ side
    lag = min(_HALF_STRIDE_SAMPLES, key=lambda lag: np.mean(swing[lag:] * swing[:-lag]))
    mirror = np.eye(3) - 2 * np.outer(side, side)
    other_leg = np.hstack([motion[lag:, :3] @ mirror, -motion[lag:, 3:] @ mirror])
    # A phone on a belt sits nearer one hip.
    share = rng.uniform(0.5, 0.7)
    shake, turn = np.hsplit(share * motion[:-lag] + (1 - share) * other_leg, 2)
    vertical = np.outer(shake @ up, up)
    level = _sized(shake - vertical, rng.uniform(0.5, 1.2))
    shake = (_sized(vertical, 1) + level) * rng.uniform(*BOUNCE[gait])
    # The trunk twists with each stride, but does not swing as a leg does.
    twist = np.outer(swing[:-lag], up) * rng.uniform(-1, 1) / swing.std()
    turn = _sized(
        _sized(turn, 1) @ rng.normal(0, 0.6, (3, 3)) + twist, rng.uniform(*_TURNING_RAD_S)
    )
    return np.hstack([GRAVITY_M_S2 * up + shake, turn], dtype=np.float32)


def _sized(vectors: Samples, size: float) -> Samples:
    return np.asarray(vectors * size / (np.sqrt(np.mean(np.sum(vectors**2, axis=1))) + 1e-6))
