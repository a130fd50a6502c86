"""Falls, by a physical rule: a drop, a blow, and a body that has turned over and stays so."""

from typing import NamedTuple

import numpy as np

from glycast.domain.motion import GRAVITY_M_S2
from glycast.models.motion.inputs import HZ, Samples, direction

_FEWEST_SAMPLES = HZ // 5


class FallRule(NamedTuple):
    """Spans are seconds from the blow."""

    # Someone who drops weighs less for a moment.
    drop_g: float = 0.8
    drop_seconds: tuple[float, float] = (-1.0, 0.0)
    # Sitting down heavily gives a soft blow too, but without toppling.
    hard_blow_g: float = 2.5
    soft_blow_g: float = 1.6
    toppling_rad_s: float = 3.0
    # Lying down turns the body as far, but takes longer.
    turn_degrees: float = 55
    before_seconds: tuple[float, float] = (-2.0, -1.0)
    landed_seconds: tuple[float, float] = (0.25, 0.75)
    after_seconds: tuple[float, float] = (1.0, 2.5)
    # The standard deviation of the acceleration's magnitude afterwards.
    still_g: float = 0.2


RULE = FallRule()


def impacts(samples: Samples) -> list[int]:
    """The sample at which each fall ends."""
    g = _magnitudes_g(samples)
    blows = np.flatnonzero(g >= RULE.soft_blow_g)
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(g, HZ), 2 * HZ + 1)[blows]
    return [blow for blow in blows[g[blows] == nearby.max(axis=1)].tolist() if _fell(samples, blow)]


def _fell(samples: Samples, blow: int) -> bool:
    def during(seconds: tuple[float, float]) -> Samples:
        return samples[slice(*(max(blow + round(edge * HZ), 0) for edge in seconds))]

    before, after = during(RULE.before_seconds), during(RULE.after_seconds)
    if min(len(before), len(after)) < _FEWEST_SAMPLES or _magnitudes_g(after).std() > RULE.still_g:
        return False
    drop, landed = during(RULE.drop_seconds), during(RULE.landed_seconds)
    toppled = np.linalg.norm(drop[:, 3:6], axis=1).max() >= RULE.toppling_rad_s
    is_hard = _magnitudes_g(samples[blow : blow + 1])[0] >= RULE.hard_blow_g
    dropped = _magnitudes_g(drop).min() <= RULE.drop_g
    turned = min(_degrees_between(before, later) for later in (landed, after)) >= RULE.turn_degrees
    return bool(dropped and (is_hard or toppled) and turned)


def _magnitudes_g(samples: Samples) -> Samples:
    return np.asarray(np.linalg.norm(samples[:, :3], axis=1) / GRAVITY_M_S2)


def _degrees_between(first: Samples, second: Samples) -> float:
    alike = direction(first[:, :3].mean(axis=0)) @ direction(second[:, :3].mean(axis=0))
    return float(np.degrees(np.arccos(np.clip(alike, -1, 1))))
