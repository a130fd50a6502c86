"""Readings by the sensor that gave them."""

import re
from typing import NamedTuple

from glycast.domain.entries import Reading
from glycast.domain.time import Instant

# Nobody wears more, and the limit bounds the work of telling them apart.
MOST_SENSORS_AT_ONCE = 4
READING_ID_PATTERN = r"^(-?[0-9]{1,11})(?:-([1-3]))?$"


class ReadingId(NamedTuple):
    time: Instant
    # Tells apart the readings of one second. The first to arrive has 0.
    slot: int = 0

    def __str__(self) -> str:
        return f"{self.time}-{self.slot}" if self.slot else str(self.time)

    @classmethod
    def parse(cls, text: str) -> "ReadingId":
        if not (parts := re.match(READING_ID_PATTERN, text)):
            raise ValueError("is not a reading's id")
        return cls(int(parts[1]), int(parts[2] or 0))


class NamedReading(NamedTuple):
    """A reading whose sender says which device it is from."""

    time: Instant
    mg_dl: float
    device: str


class ListedReading(NamedTuple):
    time: Instant
    slot: int
    mg_dl: float
    device: int
    lane: int
    # Whether reports, forecasts and training use it.
    followed: bool
    changed_ms: int


class Series(NamedTuple):
    """One sensor's readings, oldest first."""

    sensor: str
    # As its app or file calls it. Empty if it has no name.
    name: str
    readings: list[Reading]
    followed: list[bool]


def sensor_id(device: int, lane: int) -> str:
    """Sensors that upload under one device's name, or under none, each have a lane of it."""
    return f"{device}.{lane}"


def device_and_lane(sensor: str) -> tuple[int, int]:
    device, _, lane = sensor.partition(".")
    return int(device), int(lane)
