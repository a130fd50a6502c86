"""A run of text as it lies in a photo."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple


class Printed(NamedTuple):
    text: str
    # Of its centre, from the top left.
    x: float
    y: float
    width: float
    height: float
    # Clockwise, in radians.
    tilt: float = 0
    confidence: float = 1

    def x_at(self, character: float) -> float:
        return self.x + self.width * (character / max(len(self.text), 1) - 0.5)


def tilt_of(runs: Sequence[Printed]) -> float:
    """Short runs are boxed upright whatever their tilt, so only long ones tell."""
    return median([run.tilt for run in runs if run.width > 3 * run.height] or [0])


def levelled(runs: Sequence[Printed], tilt: float) -> list[Printed]:
    """As if the photo had been turned back by the tilt, from top to bottom."""
    cos, sin = math.cos(tilt), math.sin(tilt)
    turned = (r._replace(x=r.x * cos + r.y * sin, y=r.y * cos - r.x * sin) for r in runs)
    return sorted(turned, key=lambda run: run.y)
