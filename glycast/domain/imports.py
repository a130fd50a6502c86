"""The zones in which an import's local times are read."""

from typing import NamedTuple


class Stretch(NamedTuple):
    """From one face of a device's clock to another, both included, it kept this zone's time.

    A face is what the clock showed, as seconds since 1970.
    """

    first: int
    last: int
    zone: str
