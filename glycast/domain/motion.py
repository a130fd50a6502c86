"""What a phone's motion sensors record, and the activities recognised in it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glycast.domain.errors import InvalidInputError
from glycast.domain.time import Instant

GRAVITY_M_S2 = 9.80665
MOTION_COLUMNS = ("ax", "ay", "az", "gx", "gy", "gz")
CLIMATE_COLUMNS = ("humidity", "temperature")

# Past the widest range of any phone's sensors: 32 g, 4,000 degrees a second, percent, Fahrenheit.
_LOWEST = np.array([-320] * 3 + [-70] * 3 + [0, -60])
_HIGHEST = np.array([320] * 3 + [70] * 3 + [100, 190])
# Gravity dominates whatever the wearer does, so the usual magnitude gives the unit away.
_USUAL_MAGNITUDE_M_S2 = (5, 25)
# A sprinter's thigh turns at under 10 rad/s most of the time; a stroll in degrees reads 50.
_FASTEST_USUAL_TURN_RAD_S = 15


class Activity(StrEnum):
    WALKING = "walking"
    WALKING_UPSTAIRS = "walking_upstairs"
    WALKING_DOWNSTAIRS = "walking_downstairs"
    JOGGING = "jogging"
    CYCLING = "cycling"
    DRINKING = "drinking"
    EATING = "eating"
    TOILET = "toilet"
    FALLING = "falling"
    LYING = "lying"
    SITTING = "sitting"
    STANDING = "standing"
    ITCHING = "itching"
    # The phone is put down, charging or in use.
    IRRELEVANT = "irrelevant"
    # None of those that the model knows, or it is unsure which.
    UNKNOWN = "unknown"


class ActivitySpan(NamedTuple):
    start: Instant
    end: Instant
    label: Activity


@dataclass(frozen=True)
class Motion:
    """Evenly spaced rows of `MOTION_COLUMNS`, which `CLIMATE_COLUMNS` may follow."""

    hz: float
    samples: NDArray[np.float32]

    @property
    def seconds(self) -> int:
        return max(round(len(self.samples) / self.hz), 1)


@dataclass(frozen=True)
class Recording:
    """One unbroken stretch of a research data set."""

    dataset: str
    person: str
    motion: Motion
    # For each sample an `Activity`, or "" where none fits.
    labels: NDArray[np.str_]
    original_label: str


def check_motion(motion: Motion) -> None:
    samples = motion.samples
    width = samples.shape[1]
    is_outside = ~((samples >= _LOWEST[:width]) & (samples <= _HIGHEST[:width]))
    if is_outside.any():
        row, column = np.argwhere(is_outside)[0]
        raise InvalidInputError(
            f"samples[{row}]: {(MOTION_COLUMNS + CLIMATE_COLUMNS)[column]} must be between "
            f"{_LOWEST[column]} and {_HIGHEST[column]}; the units are m/s², rad/s, % and °F"
        )
    magnitude = np.median(np.linalg.norm(samples[:, :3], axis=1))
    if not _USUAL_MAGNITUDE_M_S2[0] <= magnitude <= _USUAL_MAGNITUDE_M_S2[1]:
        raise InvalidInputError(
            f"samples: acceleration is usually {magnitude:.1f} here; "
            "give it in m/s² with gravity, which reads 9.8 at rest"
        )
    if np.median(np.linalg.norm(samples[:, 3:6], axis=1)) > _FASTEST_USUAL_TURN_RAD_S:
        raise InvalidInputError("samples: rotation is too fast to be in rad/s; is it in degrees?")
