"""A window's motion in the wearer's own axes, which are the same however the phone is turned.

Up is the mean acceleration. Sideways is the axis about which the leg swings.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from glycast.domain.motion import MOTION_COLUMNS
from glycast.models.motion.inputs import WINDOW_SAMPLES

CHANNELS = 15
POSTURE_WIDTH = 5
# Sensors differ in their noise, which must not stand in for what the wearer does.
_NOISE_FLOOR = 0.01


class Vector(NamedTuple):
    x: Tensor
    y: Tensor
    z: Tensor

    def dot(self, other: "Vector") -> Tensor:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def cross(self, other: "Vector") -> "Vector":
        return Vector(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )

    def times(self, factor: Tensor) -> "Vector":
        return Vector(*(part * factor for part in self))

    def minus(self, other: "Vector") -> "Vector":
        return Vector(*(mine - theirs for mine, theirs in zip(self, other, strict=True)))

    def length(self) -> Tensor:
        return torch.sqrt(self.dot(self))

    def unit(self) -> "Vector":
        """Fades to zero where there is no direction to speak of, so that rounding picks none."""
        return self.times(1 / (self.length() + 1e-4))


class BodyFrame(nn.Module):
    averaging: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("averaging", torch.full((1, WINDOW_SAMPLES), 1 / WINDOW_SAMPLES))

    def forward(self, inputs: dict[str, Tensor]) -> tuple[list[Tensor], Tensor]:
        """The channels, sample by sample, and the window's posture."""
        series = [inputs[name] for name in MOTION_COLUMNS]
        acceleration, rotation = Vector(*series[:3]), Vector(*series[3:])
        gravity = self._mean(acceleration)
        # Taking the mean away removes the gyroscope's bias too.
        shake, turn = acceleration.minus(gravity), rotation.minus(self._mean(rotation))
        up = gravity.unit()
        side = self._swing_axis(turn.minus(up.times(turn.dot(up))))
        axes = (up, side, up.cross(side))
        channels = [acceleration.length()]
        for vector in (shake, turn):
            parts, power = [vector.dot(axis) for axis in axes], vector.dot(vector)
            # A sway is a hundredth of a stride: it gets channels of its own, which a stride mutes.
            size = torch.sqrt(nn.functional.linear(power, self.averaging))
            gain = 1 / (3 * _NOISE_FLOOR + size + 10 * size * size)
            sways = [part * gain for part in parts]
            channels += [*parts, *sways, torch.log(torch.sqrt(power) + _NOISE_FLOOR)]
        return channels, _posture(up, inputs["upright"])

    def _mean(self, vector: Vector) -> Vector:
        return Vector(*(nn.functional.linear(part, self.averaging) for part in vector))

    def _swing_axis(self, tilting: Vector) -> Vector:
        """The main axis of rotation. A leg swings forward faster than back, which gives a sign."""
        axis = self._mean(tilting.times(tilting.dot(tilting))).unit()
        for _ in range(2):
            axis = self._mean(tilting.times(tilting.dot(axis))).unit()
        if self.training:
            # Not everyone's does, so the network must not lean on it.
            return axis.times(torch.where(torch.rand_like(axis.x) < 0.3, -1.0, 1.0))
        return axis


def _posture(up: Vector, upright: Tensor) -> Tensor:
    """Without signs, since a phone goes into a pocket either way up and either way round."""
    walking_up = Vector(*(upright[:, axis : axis + 1] for axis in range(3)))
    tilts = [torch.abs(part) for part in (*up, up.dot(walking_up))]
    return torch.cat([*tilts, walking_up.dot(walking_up)], 1)
